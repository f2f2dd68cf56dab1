"""Case frames, as CRYSTAL learns them: one rule fills several slots from one clause.

Examples whose arguments have the same governors ("be bombed", "bombed by") are generalised
together: their heads rise through WordNet for as long as that makes the rule better.
"""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from rapier.arrays import Ints
from rapier.learning.beam import beam_search
from rapier.learning.lgg import generalize_elements, specific_element
from rapier.results import Counts
from rapier.rules import ANY, REST, SOME, Constraint, Element, Pattern, Rule, Target, item
from rapier.text import Corpus
from slots.relations.candidates import Candidates
from slots.relations.judging import judge
from slots.relations.labels import nearest
from slots.relations.lessons import Course, Lesson, tally, with_tally
from slots.relations.proposals import Order

_WIDTH = 3
_PARTNERS = 12
_GOVERNORS = ("subject_of", "object_of")
_NEAR, _FAR = 6, 20  # The most tokens between two arguments.
_SAME_SENTENCE = Element((Constraint("ends", ("sentence",), True),))
_EVENTS_PER_DOUBT = 100
_TERMS, _TERM_DOCUMENTS = 20, 5  # An argument's usual heads, and the documents that each needs.
_LEAST_CONFIDENCE = 0.15

_Heads = tuple[Element, ...]


class _Frame(NamedTuple):
    """The arguments in order, the governor of each (or none), and the longest gap."""

    order: Order
    governors: tuple[tuple[Constraint, ...], ...]
    gap: int

    def rule(self, heads: _Heads | None = None) -> Rule:
        patterns: list[Pattern] = []
        for index, governor in enumerate(self.governors):
            asked = governor + (heads[index].constraints if heads else ())
            patterns.append((_SAME_SENTENCE.repeated(0, self.gap),) if index else ())
            patterns.append((REST, Element(asked)) if asked else (SOME,))
        return Rule((*patterns, ()), (), self.order)


def learn(course: Course) -> tuple[list[Target], dict[str, Counts]]:
    return [_frames(course, name) for name in course.each(list(course.events))], {}


def _head(corpus: Corpus, position: int) -> Element:
    """Describe a head by its senses as a noun, its users' classes and its kind of entity."""
    constraints = specific_element(corpus, position, ("class", "entity")).constraints
    return Element(c for c in constraints if ".v." not in c.values[0])


def _grouped(examples: Candidates) -> dict[_Frame, list[_Heads]]:
    corpus, groups = examples.scene.corpus, defaultdict(list)
    for places in map(examples.places, range(len(examples))):
        order = tuple(sorted(places, key=places.__getitem__))
        lasts = [places[name][1] - 1 for name in order]
        heads = tuple(_head(corpus, at) for at in lasts)
        widest = max((places[b][0] - places[a][1] for a, b in itertools.pairwise(order)), default=0)
        options = (
            [*((Constraint(a, (v,)),) for a, v in corpus.symbols_at(at) if a in _GOVERNORS), ()]
            for at in lasts
        )
        for governors in itertools.islice(itertools.product(*options), 64):
            # One argument may stand free, as "rebels" does in "rebels, in an attack on the town".
            if any(governors) and governors.count(()) <= 1:
                for gap in (_FAR, _NEAR)[: 1 + (widest <= _NEAR)]:
                    groups[_Frame(order, governors, gap)].append(heads)
    return groups


def _lesson(course: Course, name: str) -> Lesson:
    """Besides pairs, take the candidates that have the frame of an event with more arguments."""
    target = course.targets[name]
    target = attrs.evolve(target, settings={**target.settings, "distance": range(1, _FAR + 2)})
    larger = [places for event in course.events[name] if len(places := nearest(event)) > 2]
    spans = [[places.get(role, (-1, -1)) for role in target.arguments] for places in larger]
    frames = _grouped(Candidates(course.scene, target.arguments, np.array(spans, np.int64)))
    rules = [frame.rule() for frame in frames if all(frame.governors) and frame.gap == _FAR]
    wider = attrs.evolve(target, rules=(*target.rules, *rules[: course.max_rules]))
    return attrs.evolve(attrs.evolve(course, targets={name: wider}).lesson(name), target=target)


@functools.lru_cache(1 << 12)
def _lifted(head: Element, other: Element) -> list[Element]:
    """Generalise two heads to their nearest common class, and to no class."""
    return list(dict.fromkeys([generalize_elements(head, other)[0], ANY]))


def _terms(lesson: Lesson, role: str) -> list[Element]:
    """Describe what WordNet cannot: an argument that is a name, or one of its usual words."""
    candidates, corpus = lesson.candidates, lesson.candidates.scene.corpus
    stops = candidates.spans[lesson.right, candidates.arguments.index(role), 1]
    lasts = stops[stops > 0] - 1
    heads = sorted({(corpus.documents[at], dict(corpus.symbols_at(at))["word"]) for at in lasts})
    counts = Counter(word for _, word in heads).most_common(_TERMS)
    usual = [word for word, count in counts if count >= _TERM_DOCUMENTS]
    return [item("known", "no", "name"), item("word", *usual)] if usual else []


def _generalised(
    lesson: Lesson,
    frame: _Frame,
    examples: Sequence[_Heads],
    terms: Mapping[str, Sequence[Element]],
    doubt: float,
) -> Iterator[Rule]:
    """Cover a frame's examples, each time with the best rule that grows from one that is left."""
    every = lesson.candidates
    rows = every.matched(frame.rule())
    within = Candidates(every.scene, every.arguments, every.spans[rows])
    right, wrong = lesson.right[rows], lesson.wrong[rows]

    @functools.cache
    def matched(heads: _Heads) -> Ints:
        return within.matched(frame.rule(heads))

    def cost(heads: _Heads) -> float:
        correct, errors = (int(flags[matched(heads)].sum()) for flags in (right, wrong))
        # Of rules that do equally well, the least general wins.
        return 1e-9 * heads.count(ANY) - correct / (correct + errors + doubt)

    def expand(heads: _Heads, step: int) -> Iterator[_Heads]:
        for other in seeds[:_PARTNERS]:
            yield from itertools.islice(itertools.product(*map(_lifted, heads, other)), 16)
        for at, role in enumerate(frame.order):
            yield from ((*heads[:at], term, *heads[at + 1 :]) for term in terms[role])

    # One example cannot say how far its heads should rise, so its governors must do alone.
    seeds = list(dict.fromkeys(examples)) if len(examples) > 1 else [(ANY,) * len(frame.order)]
    covered = ~right
    for seed in seeds:
        if not covered[matched(seed)].all():
            best = beam_search([seed], expand, cost, width=_WIDTH)[0]
            covered[found := matched(best)] = True
            yield with_tally(frame.rule(best), int(right[found].sum()), int(wrong[found].sum()))


def _needed(lesson: Lesson, frames: Mapping[Rule, _Frame], doubt: float) -> Iterator[Rule]:
    """Yield the best rules first, if they find something new or are a whole frame's best."""

    def rank(rule: Rule) -> tuple[float, bool]:
        return -tally(rule)[0] / (sum(tally(rule)) + doubt), not all(frames[rule].governors)

    covered, used = ~lesson.right, set()
    for rule in sorted(frames, key=rank):
        rows, frame = lesson.candidates.matched(rule), frames[rule]
        if (all(frame.governors) and frame[:2] not in used) or not covered[rows].all():
            covered[rows] = True
            used.add(frame[:2])
            yield rule


def _frames(course: Course, name: str) -> Target:
    lesson = _lesson(course, name)
    # The more examples there are, the more rules look good by chance, so the more support it takes.
    doubt = 1 + len(course.events[name]) / _EVENTS_PER_DOUBT
    least = min(3, int(doubt))  # The documents in which a rule must be right.
    seeds = attrs.evolve(lesson.candidates, spans=lesson.candidates.spans[lesson.right])
    terms = {role: _terms(lesson, role) for role in lesson.target.arguments}
    frames: dict[Rule, _Frame] = {}
    for frame, examples in _grouped(seeds).items():
        if len(examples) >= (least if all(frame.governors) else least + 1):
            for rule in _generalised(lesson, frame, examples, terms, doubt):
                if len(set(seeds.documents[seeds.matched(rule)].tolist())) >= least:
                    frames[rule] = frame
    kept = itertools.islice(_needed(lesson, frames, doubt), course.max_rules)
    sound = (rule for rule in kept if rule.confidence >= _LEAST_CONFIDENCE)
    ranked = sorted(sound, key=lambda rule: -rule.confidence)
    target = attrs.evolve(lesson.target, rules=(*lesson.target.rules, *ranked))
    confidences = judge(target, lesson.candidates).confidences

    def f1(threshold: float) -> float:
        taken = confidences >= threshold
        right, wrong = int(lesson.right[taken].sum()), int(lesson.wrong[taken].sum())
        return Counts(right, wrong, max(0, lesson.wanted - right)).f1

    # F1 is highest at a threshold of half its value, and is lower on new texts than on these.
    threshold = round(max(map(f1, (0.1, 0.2, 0.3, 0.4, 0.5))) * 0.4, 2)
    threshold = max(threshold, _LEAST_CONFIDENCE)
    return attrs.evolve(target, settings={**target.settings, "threshold": threshold})
