"""Growing longer contexts for the examples that cross-validation still missed.

Two missed examples are generalised, and a beam search chooses which of the constraints that they
share to keep. A rule's support counts only outside its parents' documents, where it is no surer
than it will be on new text.
"""

import functools
from typing import Any

import attrs
import numpy as np

from rapier.arrays import Flags, Floats, Ints
from rapier.learning.beam import beam_search
from rapier.learning.lgg import generalize_elements, specific_element
from rapier.learning.task import TrainingSet
from rapier.learning.weighted.descent import EXAMPLE, Gold
from rapier.matching.bits import unpack
from rapier.matching.choice import compete
from rapier.rules import ANY, REST, SOME, Constraint, Element, Rule

_CONTEXT, _PAIRS, _WIDTH, _MOST_CONSTRAINTS = 4, 8, 4, 5
_ATTRIBUTES = frozenset({"word", "tag", "shape", "class", "before"})
_CAUTION = 2.0  # Added to the curvature, so that a few examples do not buy a large weight.
_LEAST_GAIN, _CONSTRAINT_COST, _LEAST_SUPPORT = 1.5, 0.4, 2
# The final scorecard has seen the missed examples, and has already made up part of the gap.
_SHARE = 0.5

Place = tuple[int, int]  # An edge of the filler (0 its first token, 1 its last) and an offset.
Atom = tuple[Place, Constraint]
_PLACES = [(0, n) for n in range(-_CONTEXT, 1)] + [(1, n) for n in range(_CONTEXT + 1)]


def grow_rules(data: TrainingSet, gold: Gold, found: Any, most: int) -> list[Rule]:
    """Return up to `most` weighted rules, from candidates scored without their own labels."""
    grower, rules = _Grower(data, gold, found), list[Rule]()
    for first, second in grower.pairs():
        if len(rules) < most and (rule := grower.grow(first, second)):
            rules.append(rule)
    return rules


class _Grower:
    def __init__(self, data: TrainingSet, gold: Gold, found: Any) -> None:
        self.data = data
        chances = np.empty(len(found))
        compete(found, 0, len(found), chances, np.empty((3, len(data.corpus) + 1)))
        examples = np.flatnonzero(found["sure"] == EXAMPLE)
        # A value's likeliest occurrence stands for it, and its others count neither way.
        order = np.lexsort((-chances[examples], gold.values))
        best = examples[order[np.diff(gold.values[order], prepend=-1) > 0]]
        wrong = np.flatnonzero((found["sure"] != EXAMPLE) & (chances > 0.002))
        rows = np.concatenate((best, wrong))
        self.right: Flags = np.arange(len(rows)) < len(best)
        self.chances: Floats = chances[rows].clip(1e-4, 1 - 1e-4)
        self.spans: Ints = np.column_stack((found["start"][rows], found["stop"][rows]))
        self.documents = data.corpus.documents[self.spans[:, 0]]
        edges: Ints = self.spans - np.array([0, 1], np.int64)
        self.positions = {(edge, offset): edges[:, edge] + offset for edge, offset in _PLACES}
        self.meets = functools.cache(self._meets)

    def pairs(self) -> list[tuple[int, int]]:
        """Pair missed examples of different documents, those with the most words alike first."""
        missed = np.flatnonzero(self.right & (self.chances < 0.5))[:500]
        if len(missed) < 2 + _LEAST_SUPPORT:
            return []
        spellings = self.data.corpus.layers["words"]
        words = np.array(
            [spellings.take(at[missed], mode="clip") for at in self.positions.values()]
        )
        alike = np.triu((words[:, :, None] == words[:, None, :]).sum(0))
        alike *= self.documents[missed, None] != self.documents[missed]
        rows = np.argsort(-alike.max(1), kind="stable")[:_PAIRS]
        return [(missed[row], missed[alike[row].argmax()]) for row in rows if alike[row].any()]

    def _meets(self, atom: Atom) -> Flags:
        tokens = unpack(self.data.matcher.plane(Element(atom[1:])), len(self.data.corpus))
        return tokens.take(self.positions[atom[0]], mode="clip")

    def _atoms(self, *parents: int) -> list[Atom]:
        corpus, attributes, atoms = self.data.corpus, self.data.attributes & _ATTRIBUTES, []
        for place, positions in self.positions.items():
            if all(int(positions[row]) in corpus.positions(self.documents[row]) for row in parents):
                tokens = [specific_element(corpus, positions[row], attributes) for row in parents]
                constraints = generalize_elements(*tokens)[0].constraints
                atoms += [(place, c) for c in constraints if len(c.values) == 1]
        return atoms

    def grow(self, *parents: int) -> Rule | None:
        outside = ~np.isin(self.documents, self.documents[list(parents)])
        errors, doubts = self.right - self.chances, self.chances * (1 - self.chances)
        atoms = self._atoms(*parents)
        State = tuple[tuple[Atom, ...], Ints]  # Constraints, and the candidates that meet them.

        def expand(state: State, step: int) -> list[State]:
            held, rows = state
            return [((*held, a), rows[self.meets(a)[rows]]) for a in atoms if a not in held]

        def weight(rows: Ints) -> float:
            return max(0.0, float(errors[rows].sum() / (doubts[rows].sum() + _CAUTION)))

        def cost(state: State) -> float:
            gain = min(2, weight(state[1])) * float(errors[state[1]].sum()) / 2
            return _CONSTRAINT_COST * len(state[0]) - gain

        start = expand(((), np.flatnonzero(outside)), 0)
        beam = beam_search(
            start, expand, cost, width=_WIDTH, steps=_MOST_CONSTRAINTS - 1, identity=_constraints
        )
        # Single constraints have all been weighed already.
        best = next((state for state in beam if len(state[0]) > 1), None)
        if not best or -cost(best) < _LEAST_GAIN or self.right[best[1]].sum() < _LEAST_SUPPORT:
            return None
        rule, points = _rule(best[0]), min(2, weight(best[1]))
        matched = self.data.matcher.counts(rule, self.spans) > 0
        odds = np.exp(points * matched) * self.chances / (1 - self.chances)
        self.chances = odds / (1 + odds)
        return attrs.evolve(rule, weight=round(_SHARE * points, 2))


def _constraints(state: tuple[tuple[Atom, ...], Ints]) -> frozenset[Atom]:
    return frozenset(state[0])


def _rule(atoms: tuple[Atom, ...]) -> Rule:
    at = {place: Element([c for p, c in atoms if p == place]) for place in _PLACES}
    reach = [offset for (_, offset), _ in atoms]
    before = tuple(at[0, offset] for offset in range(min(reach), 0))
    after = tuple(at[1, offset] for offset in range(1, max(reach) + 1))
    first, last = ((at[edge, 0],) * (at[edge, 0] != ANY) for edge in (0, 1))
    return Rule((before, (*first, REST, *last) if first or last else (SOME,), after))
