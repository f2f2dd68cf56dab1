"""Case frames, as CRYSTAL learns them: one rule fills several slots from one clause.

Examples whose arguments have the same governors ("be bombed", "bombed by") are generalised
together: their heads rise through WordNet for as long as that makes the rule more confident.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from rapier.arrays import Ints
from rapier.learning.beam import beam_search
from rapier.learning.lgg import generalize_elements, specific_element
from rapier.results import Counts
from rapier.rules import REST, Constraint, Element, Rule, Target
from slots.relations.candidates import Candidates
from slots.relations.judging import judge
from slots.relations.labels import nearest
from slots.relations.lessons import Course, Lesson, tally, with_tally
from slots.relations.proposals import Order

_WIDTH = 3
_PARTNERS = 12
_GOVERNORS = ("subject_of", "object_of")
_CLAUSE_TOKENS = 20  # The most between two arguments.
_GAP = Element((Constraint("ends", ("sentence",), True),), 0, _CLAUSE_TOKENS)
_FEW_EVENTS = 100  # With more, one example is no longer enough for a rule.

_Heads = tuple[Element, ...]
_Frame = tuple[Order, tuple[tuple[Constraint, ...], ...]]  # Arguments, and the governor of each.


def learn(course: Course) -> tuple[list[Target], dict[str, Counts]]:
    return [_frames(course, name) for name in course.each(list(course.events))], {}


def _rule(frame: _Frame, heads: _Heads | None = None) -> Rule:
    order, governors = frame
    patterns: list[tuple[Element, ...]] = []
    for index, governor in enumerate(governors):
        senses = heads[index].constraints if heads else ()
        patterns += [(_GAP,) if index else (), (REST, Element(senses + governor))]
    return Rule((*patterns, ()), (), order)


def _examples(lesson: Lesson, spans: Ints) -> dict[_Frame, list[_Heads]]:
    """Group examples by frame. Each is described by the root and the senses of its heads."""
    examples = Candidates(lesson.candidates.scene, lesson.target.arguments, spans)
    corpus, groups = examples.scene.corpus, defaultdict(list)
    for places in map(examples.places, range(len(examples))):
        order = tuple(sorted(places, key=places.__getitem__))
        lasts = [places[name][1] - 1 for name in order]
        heads = tuple(specific_element(corpus, at, ("root", "class", "entity")) for at in lasts)
        governed = [
            [(Constraint(a, (v,)),) for a, v in corpus.symbols_at(at) if a in _GOVERNORS]
            for at in lasts
        ]
        for governors in itertools.islice(itertools.product(*([*g, ()] for g in governed)), 64):
            # One argument may stand free, as "rebels" does in "rebels, who were blamed for".
            if any(governors) and governors.count(()) <= 1:
                groups[order, governors].append(heads)
    return groups


def _with_larger(course: Course, lesson: Lesson) -> Lesson:
    """Add the candidates of three arguments or more that have the frame of such an event."""
    target, events = lesson.target, course.events[lesson.target.name]
    whole = [places for event in events if len(places := nearest(event)) > 2]
    spans = [[places.get(name, (-1, -1)) for name in target.arguments] for places in whole]
    if not spans:
        return lesson
    rules = [_rule(frame) for frame in _examples(lesson, np.array(spans)) if all(frame[1])]
    wider = attrs.evolve(target, rules=(*target.rules, *rules))
    found = attrs.evolve(course, targets={target.name: wider}).lesson(target.name)
    return attrs.evolve(found, target=target)


def _generalised(lesson: Lesson, frame: _Frame, examples: Sequence[_Heads]) -> Iterator[Rule]:
    """Cover a frame's examples, each time with the best rule that grows from one that is left."""
    every = lesson.candidates
    rows = every.matched(_rule(frame))
    within = Candidates(every.scene, every.arguments, every.spans[rows])
    right, wrong = lesson.right[rows], lesson.wrong[rows]
    matched = functools.cache(lambda heads: within.matched(_rule(frame, heads)))

    def cost(heads: _Heads) -> float:
        found = matched(heads)
        # Of rules that do equally well, the one without a word of its own reaches further.
        words = sum(c.attribute == "root" for head in heads for c in head.constraints)
        return 1e-6 * words - float(right[found].sum() / (len(found) + 1))

    def expand(heads: _Heads, step: int) -> Iterator[_Heads]:
        for other in examples[:_PARTNERS]:
            choices = map(_lifted, heads, other)
            yield from itertools.islice(itertools.product(*choices), 16)

    covered = np.zeros(len(rows), np.bool_)
    for seed in dict.fromkeys(examples):
        if not covered[matched(seed)].all():
            best = beam_search([seed], expand, cost, width=_WIDTH)[0]
            covered[found := matched(best)] = True
            yield with_tally(_rule(frame, best), int(right[found].sum()), int(wrong[found].sum()))


@functools.lru_cache(1 << 12)
def _lifted(head: Element, other: Element) -> list[Element]:
    """Generalise two heads to their common class, and to none; never to a list of words."""
    both = generalize_elements(head, other)[0].constraints
    classes = [c for c in both if c.attribute != "root"]
    return list(dict.fromkeys([Element(classes), Element()]))


def _frames(course: Course, name: str) -> Target:
    lesson = _with_larger(course, course.lesson(name))
    target, least = lesson.target, 1 if len(course.events[name]) < _FEW_EVENTS else 2
    rules: dict[Rule, None] = {}
    for frame, examples in _examples(lesson, lesson.candidates.spans[lesson.right]).items():
        if len(examples) >= (least if all(frame[1]) else 2):
            found = _generalised(lesson, frame, examples)
            rules |= {rule: None for rule in found if tally(rule)[0] >= least}
    ranked = sorted(rules, key=lambda rule: -rule.confidence)[: course.max_rules]
    target = attrs.evolve(target, rules=(*target.rules, *ranked))
    confidences = judge(target, lesson.candidates).confidences

    def f1(threshold: float) -> float:
        right, wrong = (
            int((f & (confidences >= threshold)).sum()) for f in (lesson.right, lesson.wrong)
        )
        return Counts(right, wrong, max(0, lesson.wanted - right)).f1

    threshold = max((0.1, 0.2, 0.3, 0.4, 0.5), key=f1)
    return attrs.evolve(target, settings={**target.settings, "threshold": threshold})
