"""Compiling the slots of a model to tables that the kernels run over a whole batch."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from rapier.arrays import Floats, Ints, offsets
from rapier.limits import SPAN_TOKENS
from rapier.matching.bits import EDGE_REGIONS, MODES
from rapier.matching.matcher import in_document
from rapier.rules import ANY, REST, SOME, Condition, Constraint, Element, Pattern, Rule, Target
from rapier.rules.values import NEVER
from rapier.text import Vocabulary

# The planes that every program has: all tokens, and the first position of each line. A spare
# plane comes first and another last, so that a read just past the end of a row is safe.
REAL, LINES = 1, 2
# How a plane is derived from earlier ones.
CONJOIN, INVERT, ADVANCE, RETREAT, REGION = range(5)
# What a rule's plane marks: the start of a filler of any length; its end; tokens that each count;
# the start of a whole match of one length; starts that fit each of some lengths; or starts from
# which the filler is still to be matched.
START, END, EACH, SIZED, FIXED, OPEN = range(6)
# What a match does: add points; add points and make the span a candidate; or extract it.
SCORES, ADMITS, EXTRACTS = range(3)

DEFAULTS: dict[str, Any] = {
    "length": range(1, 11),
    "bias": -3.0,
    "threshold": 0.5,
    "values": "many",
    "exclusive": "no",
}
DEFAULTS |= {"scale": 1.0, "shift": 0.0, "rivalry": 0.0, "ceiling": 1.0}

Term = tuple[int, int]  # A plane, read this many positions further on.

# Rules of an edge are added up in whole cents, as short integers. Other weights take a slower way.
CENT, MOST_CENTS = 0.01, 32_767
_SHORT_LIST = 24
_RIGID_TOKENS = 30  # No term is then read further than a word of bits away.

_INTEGERS = ("index", "kind", "effect", "plane", "shift", "least", "most", "stops", "low", "high")
RULE = np.dtype(
    [*((name, np.int32) for name in (*_INTEGERS, "tests", "cents")), ("worth", np.float32)],
    align=True,
)
_SLOT_INTEGERS = ("low", "sized", "whole", "high", "least", "most", "longest")
SLOT = np.dtype([*((name, np.int32) for name in _SLOT_INTEGERS), ("bias", np.float32)], align=True)


class _Row(NamedTuple):
    """A row of `RULE`."""

    number: int
    kind: int
    effect: int
    plane: int
    shift: int
    least: int
    most: int
    stops: int
    low: int
    high: int
    tests: int
    cents: int
    worth: float


class Program(NamedTuple):
    """The first `marked` planes come from symbols (`first_plane`, `planes`); `operations` follow.

    An operation is (what, plane made, two operands). The operands of CONJOIN, ADVANCE and RETREAT
    are a range of `steps`. A slot's rules are `rules[low:high]`, by kind, shift and length.
    The SIZED ones are `sized:whole`. Those after them need a filler to end on their plane of
    `stops`. An OPEN rule's filler is `steps[low:high]`, followed by its `tests`. `ranked[low:high]`
    has the same rules in order of the most points that they can give.
    """

    plane_count: int
    marked: int
    first_plane: Ints
    planes: Ints
    operations: Ints
    steps: Ints
    rules: Floats
    ranked: Floats
    slots: Floats


def _rigid(pattern: Pattern) -> bool:
    return _length(pattern) <= _RIGID_TOKENS and all(e.least == e.most for e in pattern)


def _length(pattern: Pattern) -> int:
    return min(SPAN_TOKENS, sum(element.most for element in pattern))


class _Compiler:
    def __init__(self, targets: Sequence[Target]) -> None:
        self.next_plane = itertools.count(LINES + 1).__next__
        conditions = (c for target in targets for rule in target.rules for c in rule.conditions)
        tokens = [in_document(condition).token for condition in conditions]
        elements = dict.fromkeys(itertools.chain(tokens, *(t.elements() for t in targets)))
        atoms = dict.fromkeys((c.attribute, c.values) for e in elements for c in e.constraints)
        self.atoms = {atom: self.next_plane() for atom in atoms}
        self.derived: dict[tuple[object, ...], int] = {}
        self.operations: list[tuple[int, int, int, int]] = []
        self.steps: list[tuple[int, int, int]] = []

    def derive(self, what: int, *operands: object) -> int:
        """Return the plane made by an operation on two numbers, or on some steps."""
        if (key := (what, *operands)) not in self.derived:
            self.derived[key] = self.next_plane()
            pair = operands if what in (INVERT, REGION) else self.add_steps(operands)
            self.operations.append((what, self.derived[key], *pair))  # type: ignore[arg-type]
        return self.derived[key]

    def add_steps(self, steps: Sequence[object]) -> tuple[int, int]:
        self.steps += steps  # type: ignore[arg-type]
        return len(self.steps) - len(steps), len(self.steps)

    def conjoin(self, terms: Sequence[Term]) -> Term:
        distinct = sorted(set(terms))
        if len(distinct) <= 1:
            return distinct[0] if distinct else (self.derive(CONJOIN), 0)
        return self.derive(CONJOIN, *((plane, shift, 0) for plane, shift in distinct)), 0

    def unshifted(self, terms: Sequence[Term]) -> int:
        plane, shift = self.conjoin(terms)
        return self.derive(CONJOIN, (plane, shift, 0)) if shift else plane

    def constraint(self, constraint: Constraint) -> int:
        plane = self.atoms[constraint.attribute, constraint.values]
        return self.derive(INVERT, plane, 0) if constraint.negated else plane

    def token(self, element: Element, shift: int = 0) -> list[Term]:
        terms = [(self.constraint(constraint), shift) for constraint in element.constraints]
        positive = any(not constraint.negated for constraint in element.constraints)
        return terms if positive else [*terms, (REAL, shift)]

    def plane(self, element: Element) -> int:
        return self.unshifted(self.token(element))

    def compiled(self, pattern: Pattern) -> list[tuple[int, int, int]]:
        return [(self.plane(element), element.least, element.most) for element in pattern]

    def run(self, pattern: Pattern, shift: int) -> list[Term]:
        """Return the terms of a rigid pattern that starts at `shift`."""
        items = [element for element in pattern for _ in range(element.most)]
        return [term for i, element in enumerate(items) for term in self.token(element, shift + i)]

    def conditions(self, conditions: Sequence[Condition], shift: int) -> list[Term]:
        terms = []
        for condition in conditions:
            plane = self.derive(REGION, self.plane(condition.token), EDGE_REGIONS[condition.region])
            terms.append(
                (plane if condition.mode == "has" else self.derive(INVERT, plane, 0), shift)
            )
        return terms

    def left(self, rule: Rule) -> list[Term]:
        """Return the terms that a filler's start must meet."""
        fixed = [c for c in rule.conditions if c.region not in ("after", "filler", "between")]
        terms = self.conditions([in_document(condition) for condition in fixed], 0)
        if _rigid(rule.prefiller):
            return terms + self.run(rule.prefiller, -_length(rule.prefiller))
        return [*terms, (self.derive(ADVANCE, *self.compiled(rule.prefiller)), 0)]

    def right(self, rule: Rule, shift: int) -> list[Term]:
        """Return the terms that a filler's end, `shift` positions on, must meet."""
        terms = self.conditions([c for c in rule.conditions if c.region == "after"], shift)
        if _rigid(rule.postfiller):
            return terms + self.run(rule.postfiller, shift)
        return [*terms, (self.derive(RETREAT, *self.compiled(rule.postfiller)), shift)]

    def rule(self, index: int, rule: Rule) -> _Row:
        """Return a row of the cheapest kind that is true to the rule."""
        effect, filler = _effect(rule), rule.filler
        worth = rule.confidence if rule.weight is None else rule.weight
        tests = [c for c in rule.conditions if c.region in ("filler", "between")]
        left, right = self.left(rule), self.right(rule, 0)
        edge = filler if filler != (SOME,) else (ANY, REST) if not right else (REST, ANY)
        cents = round(worth / CENT) if abs(worth) < CENT * MOST_CENTS else 0
        loose = effect == SCORES and len(edge) == 2 and abs(worth - cents * CENT) < 1e-9
        kind, terms, stops, steps = FIXED, left, list[Term](), (0, 0)
        if loose and not tests and not right and edge[0].is_item and edge[1] == REST:
            kind, terms = START, left + self.token(edge[0]) * bool(edge[0] != ANY or not left)
        elif loose and not tests and not left and edge[1].is_item and edge[0] == REST:
            kind, terms = END, right + self.token(edge[1], -1) * bool(edge[1] != ANY or not right)
        elif loose and filler == (SOME,) and not left + right and _counts_each(rule):
            kind, terms = EACH, self.token(tests[0].token)
        elif not tests and _rigid(filler):
            terms = left + self.run(filler, 0) + self.right(rule, _length(filler))
            if effect == SCORES and _length(filler):
                kind, terms = SIZED, [(self.unshifted(terms), 0)]
        elif not tests and (ends := _ends(filler)):
            terms = left + self.run(ends[0], 0)
            stops = right + self.run(ends[1], -_length(ends[1]))
        else:
            kind, terms, stops = OPEN, left + self.token(filler[0]) * bool(filler[0].least), right
            if len(filler) > 1 and all(element.most < SPAN_TOKENS for element in filler):
                # Most places fail this cheap test, and never have their lengths worked out.
                terms.append((self.derive(RETREAT, *self.compiled(filler + rule.postfiller)), 0))
            extra = [
                (self.plane(c.token), MODES.index(c.mode), int(c.region == "filler")) for c in tests
            ]
            low, high = self.add_steps(self.compiled(filler) + extra)
            steps = low, high - len(tests)
        lengths = max(1, sum(element.least for element in filler)), _length(filler)
        planes = *self.conjoin(terms), *lengths, self.unshifted(stops)
        return _Row(index, kind, effect, *planes, *steps, len(tests), cents, worth)

    def rows(self, index: int, rule: Rule, longest: int) -> list[_Row]:
        """Give a short list a row for each of its lengths, since those are quicker to add up."""
        only, *more = rule.filler
        lengths = range(max(1, only.least), min(only.most, longest) + 1)
        if more or rule.conditions or _effect(rule) != SCORES or only.most > _SHORT_LIST:
            return [self.rule(index, rule)]
        patterns = [(rule.prefiller, (only.repeated(n, n),), rule.postfiller) for n in lengths]
        return [self.rule(index, attrs.evolve(rule, patterns=each)) for each in patterns]

    def slot(self, target: Target, low: int) -> tuple[tuple[float, ...], list[_Row]]:
        settings = DEFAULTS | dict(target.settings)
        lengths: range = settings["length"]
        # Where no rule gives points, only the spans that rules extract are worth anything.
        most, bias = (lengths[-1], settings["bias"]) if gives_points(target) else (0, -100.0)
        rules = [(index, rule) for index, rule in enumerate(target.rules) if rule.enabled]
        longest = max([most, *(_length(r.filler) for _, r in rules if _effect(r) != SCORES)])
        rows = [row for index, rule in rules for row in self.rows(index, rule, longest)]
        sized, whole = (low + sum(row.kind < kind for row in rows) for kind in (SIZED, FIXED))
        return (low, sized, whole, low + len(rows), lengths[0], most, longest, bias), rows


def gives_points(target: Target) -> bool:
    """Say whether a slot scores spans, or has only rules that extract or forbid them outright."""
    return "bias" in target.settings or any(r.weight not in (None, NEVER) for r in target.rules)


def _ends(filler: Pattern) -> tuple[Pattern, Pattern] | None:
    """Split a filler round its one list, if that takes any token and the rest is rigid."""
    for at, element in enumerate(filler):
        if element.least != element.most:
            head, tail = filler[:at], filler[at + 1 :]
            return (head, tail) if not element.constraints and _rigid(head + tail) else None
    return None


def _counts_each(rule: Rule) -> bool:
    return [c.mode for c in rule.conditions] == ["each"]


def _effect(rule: Rule) -> int:
    if rule.weight is None:
        return EXTRACTS
    # What a person spells out is a candidate, even if training saw nothing so long.
    spelled_out = rule.by_hand and all(element.constraints for element in rule.filler)
    return ADMITS if spelled_out and rule.weight > 0 else SCORES


def compile_slots(targets: Sequence[Target], vocabulary: Vocabulary) -> Program:
    """Compile the targets for corpora that use this vocabulary."""
    compiler = _Compiler(targets)
    slots, rules, ranked = [], list[_Row](), list[_Row]()
    for target in targets:
        slot, rows = compiler.slot(target, len(rules))
        slots.append(slot)
        rules += sorted(rows, key=lambda row: (row.kind, row.shift, row.least))
        ranked += sorted(
            rows, key=lambda r: -np.inf if r.tests or r.effect == EXTRACTS else -r.worth
        )
    marks = [
        (symbol, plane)
        for (attribute, values), plane in compiler.atoms.items()
        for symbol in vocabulary.symbols(attribute, values)
    ]
    pairs = np.array(sorted(marks), np.int32).reshape(-1, 2)
    return Program(
        compiler.next_plane() + 1,
        LINES + 1 + len(compiler.atoms),
        offsets(np.bincount(pairs[:, 0])),
        pairs[:, 1].copy(),
        np.array(compiler.operations, np.int64).reshape(-1, 4),
        np.array(compiler.steps, np.int64).reshape(-1, 3),
        np.array(rules, RULE),
        np.array(ranked, RULE),
        np.array(slots, SLOT),
    )
