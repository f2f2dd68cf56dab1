"""Soderland's covering learner: a base rule for each seed, and a beam that drops constraints."""

import functools
from collections.abc import Collection, Iterator

import attrs
import numpy as np

from rapier.arrays import Flags
from rapier.learning.beam import beam_search
from rapier.results import Counts
from rapier.rules import REST, SOME, Condition, Constraint, Element, Rule, Target, item
from slots.relations.lessons import Course, Lesson, with_tally
from slots.relations.proposals import Order, bare

WIDTH = 5
THRESHOLD = 0.5

_CONTEXT = ("left", "right")
_TUPLES_PER_SEED = 3
_MOST_SEEDS = 1_000
_MOST_CONSTRAINTS = 30

# What can be dropped: a condition on a field, or which instance of its class an argument is.
_Part = Condition | tuple[int, Constraint]
_Parts = tuple[_Part, ...]
_Core = tuple[Order, tuple[Element, ...]]  # The arguments, each with its class and field.


def learn(course: Course) -> tuple[list[Target], dict[str, Counts]]:
    return [_cover(course, course.lesson(name)) for name in course.each(list(course.events))], {}


def _rule(core: _Core, parts: _Parts) -> Rule:
    order, tokens = core
    patterns = list(bare(order).patterns)
    for index, token in enumerate(tokens):
        nth = [part[1] for part in parts if isinstance(part, tuple) and part[0] == index]
        last = Element((*token.constraints, *nth))
        patterns[2 * index + 1] = (REST, last) if last.constraints else (SOME,)
    conditions = tuple(sorted(part for part in parts if isinstance(part, Condition)))
    return Rule(tuple(patterns), conditions, order)


class _Instances:
    """The pairs of a candidate and a tuple that a core matches, each one bit of a number.

    A spare bit follows each candidate's. Adding ones carries into it if any of them is set,
    which counts an extraction once however many tuples give it.
    """

    def __init__(self, lesson: Lesson, core: _Core) -> None:
        self._core, self._matcher = core, lesson.candidates.scene.tuples.matcher
        rows, edges = lesson.candidates.view(core[0], tuples=True)
        kept = self._matcher.counts(_rule(core, ()), edges) > 0
        rows, self._edges = rows[kept], edges[kept]
        distinct, groups, sizes = np.unique(rows, return_inverse=True, return_counts=True)
        self._bits = np.arange(len(rows)) + groups
        spares = np.cumsum(sizes + 1) - 1
        self._all = self._number(self._bits)
        self._right = self._number(spares[lesson.right[distinct]])
        self._wrong = self._number(spares[lesson.wrong[distinct]])
        self._meeting = functools.cache(self._match)

    @staticmethod
    def _number(bits: np.ndarray) -> int:
        flags: Flags = np.bincount(bits) > 0
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def _match(self, part: _Part) -> int:
        counts = self._matcher.counts(_rule(self._core, (part,)), self._edges)
        return self._number(self._bits[counts > 0])

    def counts(self, parts: _Parts) -> tuple[int, int]:
        matched = self._all
        for part in parts:
            matched &= self._meeting(part)
        carried = matched + self._all
        return (carried & self._right).bit_count(), (carried & self._wrong).bit_count()

    def cost(self, parts: _Parts) -> float:
        right, wrong = self.counts(parts)
        return 1e-6 * len(parts) - right / (right + wrong + 1)


def _drops(parts: _Parts, step: int) -> Iterator[_Parts]:
    return (parts[:at] + parts[at + 1 :] for at in range(len(parts)))


def _base_rules(lesson: Lesson, row: int, classes: Collection[str]) -> list[tuple[_Core, _Parts]]:
    """Return the most specific rules for a seed, from the tuples that hold most of it."""
    places, corpus = lesson.candidates.places(row), lesson.candidates.scene.tuples.corpus
    order = tuple(sorted(places, key=places.__getitem__))
    rows, edges = lesson.candidates.view(order, tuples=True)
    found = []
    for instance in edges[slice(*rows.searchsorted([row, row + 1]))].tolist():
        heads = [corpus.symbols_at(stop - 1) for stop in instance[1::2]]
        fields = [dict(head).get("field", "") for head in heads]
        if inside := all(fields) * sum(field not in _CONTEXT for field in fields):
            found.append((inside, heads, corpus.positions(corpus.documents[instance[0]])))
    bases = []
    for _, heads, positions in sorted(found, key=lambda each: -each[0])[:_TUPLES_PER_SEED]:
        tokens, parts = [], dict[_Part, None]()
        for index, head in enumerate(heads):
            own = [s for s in head if s[0] in ("field", "entity") or _is_class(s, classes)]
            tokens.append(Element(Constraint(name, (value,)) for name, value in dict(own).items()))
            parts |= {(index, Constraint(a, (v,))): None for a, v in head if a == "nth"}
        for symbols in map(corpus.symbols_at, positions):
            values = dict(symbols)
            asked = [s for s in symbols if s[0] == "entity" or _is_class(s, classes)]
            if values["tag"] in ("IN", "TO") and values.get("field") not in _CONTEXT:
                asked.append(("word", values["word"]))
            if "field" in values:
                parts |= {Condition(values["field"], "has", item(*s)): None for s in asked}
        bases.append(((order, tuple(tokens)), tuple(parts)[:_MOST_CONSTRAINTS]))
    return bases


def _is_class(symbol: tuple[str, str], classes: Collection[str]) -> bool:
    return symbol[0] == "class" and symbol[1] in classes


def _cover(course: Course, lesson: Lesson) -> Target:
    """Keep each seed's best rule first, then the rest of its beam for active learning to judge."""
    classes = {*course.given_classes, *course.learned_classes}
    seeds = np.random.default_rng(course.seed).permutation(np.flatnonzero(lesson.right))
    bases = (_base_rules(lesson, row, classes) for row in sorted(seeds[:_MOST_SEEDS].tolist()))
    instances = functools.cache(lambda core: _Instances(lesson, core))
    ranks: dict[Rule, tuple[int, float, int, int]] = {}
    for core, base in dict.fromkeys(base for listed in bases for base in listed):
        known = instances(core)
        beam = beam_search([base], _drops, known.cost, width=WIDTH)
        # With nothing left to drop, the core is the most general rule that covers the seed.
        for rank, parts in [(0, beam[0]), (1, ()), *enumerate(beam[1:], 2)]:
            rule, entry = _rule(core, parts), (rank, known.cost(parts), *known.counts(parts))
            ranks[rule] = min(entry, ranks.get(rule, entry))
    kept = sorted(ranks, key=ranks.__getitem__)[: course.max_rules]
    rules = [with_tally(rule, *ranks[rule][2:]) for rule in sorted(kept, key=lambda r: ranks[r][1])]
    target = lesson.target
    settings = {**target.settings, "threshold": THRESHOLD}
    return attrs.evolve(target, rules=(*target.rules, *rules), settings=settings)
