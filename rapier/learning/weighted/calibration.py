"""Learning from cross-validation how a slot's points turn into confidence, and where to cut."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rapier.arrays import Flags, Floats, Ints, offsets, ranges
from rapier.learning.weighted.descent import Gold
from rapier.matching.choice import CHOICE, QUIET, Words, choice_of, choose, contest, value_of
from rapier.matching.points import FLOOR
from rapier.matching.program import DEFAULTS
from rapier.results import Counts

# What scale, shift and rivalry are expected to be, for a slot that has one value in no document
# and in all of them; and how firmly.
_PRIOR = np.array([[0.87, -0.1, -0.1], [0.82, 2.7, 0.42]])
_FIRMNESS = np.array([25.0, 0.5, 25.0])
_CUT = 0.5
_SURE, _CEILING_FIRMNESS = 0.8, 10
_OVERLAPPED = 0.1  # The share of an exclusive slot's values that may overlap another's.


def calibrate_slots(
    founds: Sequence[Any], golds: Sequence[Gold], words: Words
) -> list[tuple[dict[str, Any], Counts]]:
    """Return each slot's settings and counts, from candidates scored without their own labels."""
    exclusive = [{"exclusive": "yes"} if apart else {} for apart in _apart(golds, len(words[0]))]
    # Examples are listed however poor, but extraction would not see them.
    founds = [found[found["points"] > FLOOR] for found in founds]
    sizes, together = [len(found) for found in founds], np.concatenate(founds)
    together["slot"] = np.arange(len(sizes)).repeat(sizes)
    choices = np.array([choice_of(DEFAULTS | setting) for setting in exclusive], CHOICE)
    chances = np.split(contest(together, len(words[0]), choices), offsets(sizes)[1:-1])
    results = [_calibrate(*slot, words) for slot in zip(founds, chances, golds, strict=True)]
    return [(a | b, counts) for (a, counts), b in zip(results, exclusive, strict=True)]


def _apart(golds: Sequence[Gold], positions: int) -> list[bool]:
    """Choose slots whose values hardly ever share a token, leaving out the worst one by one."""
    covers = np.zeros((len(golds), positions), np.bool_)
    for cover, gold in zip(covers, golds, strict=True):
        cover[ranges(*gold.spans[gold.marked].T)] = True
    kept = list(range(len(golds)))
    while len(kept) > 1:
        clashes = offsets(covers[kept].sum(0) > 1)
        shares = [_share_overlapped(golds[slot], clashes) for slot in kept]
        if max(shares) <= _OVERLAPPED:
            break
        del kept[int(np.argmax(shares))]
    return [slot in kept and len(kept) > 1 for slot in range(len(golds))]


def _share_overlapped(gold: Gold, clashes: Ints) -> float:
    """The share of a slot's values that have no marked occurrence to themselves."""
    alone = gold.marked & (clashes[gold.spans[:, 0]] == clashes[gold.spans[:, 1]])
    return 1 - len(set(gold.values[alone].tolist())) / len(set(gold.values.tolist()))


def _calibrate(
    found: Any, chances: Floats, gold: Gold, words: Words
) -> tuple[dict[str, Any], Counts]:
    right = {
        (d, value_of(words, *span))
        for d, span in zip(gold.documents.tolist(), gold.spans.tolist(), strict=True)
    }
    sizes = np.bincount([document for document, _ in right], minlength=len(gold.complete))

    def judge(settings: dict[str, Any]) -> tuple[Any, Flags]:
        chosen = choose(
            found,
            chances,
            gold.bounds,
            words,
            np.array([choice_of(DEFAULTS | settings)], CHOICE),
            FLOOR,
        )
        pairs = zip(chosen["document"].tolist(), chosen["value"].tolist(), strict=True)
        return chosen, np.array([pair in right for pair in pairs], np.bool_)

    chosen, truth = judge({"threshold": 0.0})
    terms = np.column_stack(
        (np.log(chosen["odds"]), np.ones(len(chosen)), -np.log1p(chosen["rivals"] / QUIET))
    )
    single = np.mean(sizes == 1)
    scale, shift, rivalry = _regress(terms, truth, (1 - single) * _PRIOR[0] + single * _PRIOR[1])
    settings: dict[str, Any] = {
        "values": "one" if sizes.max() == 1 and sizes.sum() >= 20 else "many",
        "scale": round(max(0.1, scale), 2),
        "shift": round(shift, 2) + 0.0,
        "rivalry": round(rivalry, 2) + 0.0,
        "threshold": 0.0,
    }
    settings["threshold"] = _threshold(judge(settings)[0]["confidence"], len(right))
    chosen, truth = judge(settings)
    hits = int(truth.sum())
    counts = Counts(hits, len(chosen) - hits, len(right) - hits)
    return settings | {"ceiling": _ceiling(chosen["confidence"], truth, counts.f1)}, counts


def _ceiling(confidences: Floats, truth: Flags, f1: float) -> float:
    """Say how often the surest fills are right. With few to go by, trust a weak slot less."""
    sure, expected = confidences >= _SURE, 1 - (1 - f1) ** 2 / 2
    earned = (truth[sure] - 0.5).sum() + _CEILING_FIRMNESS * (expected - 0.5)
    claimed = (confidences[sure] - 0.5).sum() + _CEILING_FIRMNESS / 2
    return round(float(np.clip(0.5 + earned / claimed / 2, 0.6, 1)), 2)


def _regress(terms: Floats, truth: Flags, prior: Floats) -> list[float]:
    """Fit a logistic regression by Newton's method, held near a prior."""
    weights = prior
    for _ in range(25):
        chances = 1 / (1 + np.exp(-np.clip(terms @ weights, -30, 30)))
        slope = terms.T @ (chances - truth) + _FIRMNESS * (weights - prior)
        curve = (terms.T * chances * (1 - chances)) @ terms + np.diag(_FIRMNESS)
        step = np.linalg.solve(curve, slope)
        weights = weights - step / max(1, 2 * np.abs(step).max())
    return [float(weight) for weight in weights]


def _threshold(confidences: Floats, values: int) -> float:
    """A calibrated fill adds to the expected F1 if its confidence is over half of that F1."""
    hits = np.sort(confidences)[::-1].cumsum()
    expected = 2 * hits / (np.arange(1, len(hits) + 1) + values)
    return round(float(np.clip(_CUT * expected.max(initial=0), 0.1, 0.5)), 2)
