"""From the rules that match each candidate to the records that a relation gives."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from rapier.arrays import Floats, Ints
from rapier.matching.program import DEFAULTS
from rapier.rules import Target
from slots.relations.candidates import NO_SPANS, Candidates, filled
from slots.relations.labels import Place

_NO_ROWS: Ints = np.zeros(0, np.int64)


class Record(NamedTuple):
    """One event: where its arguments stand, and the candidates that it was joined from."""

    places: dict[str, Place]
    rows: list[int]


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
    _records: dict[float, list[Record]] = attrs.field(factory=dict, init=False)

    def records(self, least: float | None = None) -> list[Record]:
        """Return the events that are confident enough, the surest first."""
        least = threshold_of(self.target) if least is None else least
        if least not in self._records:
            once, sizes = self.target.settings.get("once", ()), filled(self.target)
            found = assemble(self.candidates, self.confidences, least, once)
            self._records[least] = [record for record in found if len(record.places) in sizes]
        return self._records[least]

    def rules_of(self, rows: Sequence[int]) -> Ints:
        """Say how often each rule (a column) counts for each of some distinct rows."""
        places = np.full(len(self.candidates), len(rows))
        places[list(rows)] = np.arange(len(rows))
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


def assemble(
    candidates: Candidates, confidences: Floats, least: float, once: Collection[str]
) -> list[Record]:
    """Take candidates from the surest down, joining those that share a mention and do not clash.

    A mention of an argument in `once` stands in one record only, unless a rule is certain.
    """
    rows = np.flatnonzero((confidences >= least) & (confidences > 0))
    rows = rows[np.lexsort((-np.diff(candidates.spans[rows]).sum((1, 2)), -confidences[rows]))]
    spans, names = candidates.spans[rows], candidates.arguments
    numbers, single = _mention_numbers(spans), [name in once for name in names]
    records: list[Record] = []
    held: list[list[int]] = []  # Each record's mentions.
    holders: dict[tuple[int, int], list[int]] = {}
    # Tuples of numbers, unlike lists, are soon left alone by the garbage collector.
    edges = zip(
        *(zip(*column.T.tolist(), strict=True) for column in spans.swapaxes(0, 1)), strict=True
    )
    columns = rows.tolist(), (confidences[rows] >= 1).tolist(), edges
    for row, sure, places, *mentions in zip(*columns, *numbers.T.tolist(), strict=True):
        keys = [key for key in enumerate(mentions) if key[1] >= 0]
        home = len(records)
        if near := [at for key in keys if key in holders for at in holders[key]]:
            home = next((at for at in near if _agree(held[at], mentions)), home)
            keys = [key for key in keys if home not in holders.get(key, ())]
            if not keys or (not sure and any(single[k[0]] and k in holders for k in keys)):
                continue
        if home == len(records):
            records.append(Record({}, []))
            held.append(mentions)
        records[home].rows.append(row)
        for key in keys:
            column = key[0]
            records[home].places[names[column]], held[home][column] = places[column], key[1]
            holders.setdefault(key, []).append(home)
    return records


def _mention_numbers(spans: Ints) -> Ints:
    """Give overlapping spans of any argument one number, and absent ones -1."""
    starts, stops = spans.reshape(-1, 2).T
    order = np.argsort(starts, kind="stable")
    reached = np.maximum.accumulate(np.append(-1, stops[order]))[:-1]
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(starts[order] >= reached)
    return np.where(starts < 0, -1, numbers).reshape(spans.shape[:2])


def _agree(held: list[int], mentions: list[int]) -> bool:
    """No argument would have two mentions, and no mention two arguments."""
    for ours, theirs in zip(held, mentions, strict=True):
        if theirs >= 0 and ours != theirs and (ours >= 0 or theirs in held):
            return False
    return True


def marks_of(name: str, arguments: Iterable[str], records: Sequence[Record]) -> dict[str, Ints]:
    """Return the spans of each value of `found` that the records give to later relations."""
    spans = {role: [r.places[role] for r in records if role in r.places] for role in arguments}
    return {
        f"{name}.{role}": np.array(found) if found else NO_SPANS for role, found in spans.items()
    }
