"""From the rules that match each candidate to the records that a relation gives."""

from collections.abc import Sequence

import attrs
import numpy as np

from rapier.arrays import Floats, Ints
from rapier.matching.program import DEFAULTS
from rapier.rules import Target
from slots.relations.assembly import Records, assemble
from slots.relations.candidates import Candidates, filled

_NO_ROWS: Ints = np.zeros(0, np.int64)


def is_weighted(target: Target) -> bool:
    return any(rule.weight is not None and rule.weight > 0 for rule in target.rules)


def threshold_of(target: Target) -> float:
    default = DEFAULTS["threshold"] if is_weighted(target) else 0
    return float(target.settings.get("threshold", default))


def chances(points: Floats, rivals: Ints) -> Floats:
    """Turn points into probabilities. Of the rows that share a number in `rivals`, one is right
    at most, so each takes from the others."""
    odds = np.exp(np.minimum(points, 600))
    shares: Floats = odds / (1 + np.bincount(rivals, odds)[rivals])
    return shares


def rivals_of(candidates: Candidates, once: Sequence[str]) -> Ints:
    """Number the candidates so that those which compete for one mention share a number."""
    if not once or len(candidates.arguments) != 2:
        return np.arange(len(candidates))
    starts = candidates.spans[:, candidates.arguments.index(once[0]), 0]
    keys = np.where(starts < 0, -1 - np.arange(len(starts)), starts)
    return np.unique(keys, return_inverse=True)[1]


@attrs.frozen(eq=False)
class Judgement:
    """For each rule, the candidates that it `matches`; for each candidate, what they come to."""

    target: Target
    candidates: Candidates
    matches: list[Ints]
    points: Floats
    confidences: Floats
    _records: dict[float, Records] = attrs.field(factory=dict, init=False)

    def records(self, least: float | None = None) -> Records:
        """Return the events that are confident enough, the surest first."""
        least = threshold_of(self.target) if least is None else least
        if least not in self._records:
            once, sizes = self.target.settings.get("once", ()), filled(self.target)
            found = assemble(self.candidates, self.confidences, least, once)
            self._records[least] = found.only(np.isin((found.spans[:, :, 0] >= 0).sum(1), sizes))
        return self._records[least]

    def rules_of(self, rows: Ints) -> Ints:
        """Say how often each rule (a column) counts for each of some distinct rows."""
        places = np.full(len(self.candidates), len(rows))
        places[rows] = np.arange(len(rows))
        counts = np.zeros((len(self.matches), len(rows)), np.int16)
        for index, matched in enumerate(self.matches):
            counts[index] = np.bincount(places[matched], minlength=len(rows))[: len(rows)]
        return counts.T


def judge(target: Target, candidates: Candidates, matches: list[Ints] | None = None) -> Judgement:
    """Add up the weighted rules. A rule without a weight vouches alone, unless `never` forbids."""
    if matches is None:
        matches = [candidates.matched(rule) if rule.enabled else _NO_ROWS for rule in target.rules]
    points = np.full(len(candidates), target.settings.get("bias", DEFAULTS["bias"]), np.float64)
    sure, supported = np.zeros(len(candidates)), np.zeros(len(candidates), np.bool_)
    for rule, rows in zip(target.rules, matches, strict=True):
        if rule.weight is None:
            sure[rows] = np.maximum(sure[rows], rule.confidence)
        else:
            np.add.at(points, rows, rule.weight)
            supported[rows] |= rule.weight > 0
    rivals = rivals_of(candidates, target.settings.get("once", ()))
    weighed = chances(np.where(supported, points, -np.inf), rivals)
    confidences = np.where(np.isneginf(points), 0, np.maximum(sure, weighed))
    return Judgement(target, candidates, matches, points, confidences)
