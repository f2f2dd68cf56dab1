"""Learning from cross-validation how a slot's points turn into confidence, and where to cut."""

from typing import Any

import numpy as np

from rapier.arrays import Flags, Floats, Ints
from rapier.learning.weighted.descent import Gold
from rapier.matching.choice import CHOICE, QUIET, choice_of, choose, value_of
from rapier.matching.program import DEFAULTS
from rapier.results import Counts

# What scale, shift and rivalry are expected to be, for a slot that has one value in no document
# and in all of them; and how firmly.
PRIOR = np.array([[0.87, -0.1, -0.1], [0.82, 2.7, 0.42]])
FIRMNESS = np.array([25.0, 0.5, 25.0])
CUT = 0.5


def calibrate(found: Any, gold: Gold, words: Ints) -> tuple[dict[str, Any], Counts]:
    """Return a slot's settings and its counts, from candidates scored without their own labels."""
    right = {
        (d, value_of(words, *span))
        for d, span in zip(gold.documents.tolist(), gold.spans.tolist(), strict=True)
    }
    sizes = np.bincount([document for document, _ in right], minlength=len(gold.complete))

    def judge(settings: dict[str, Any]) -> tuple[Any, Flags]:
        chosen = choose(
            found, gold.bounds, words, np.array([choice_of(DEFAULTS | settings)], CHOICE)
        )
        pairs = zip(chosen["document"].tolist(), chosen["value"].tolist(), strict=True)
        return chosen, np.array([pair in right for pair in pairs], np.bool_)

    chosen, truth = judge({"threshold": 0.0})
    terms = np.column_stack(
        (np.log(chosen["odds"]), np.ones(len(chosen)), -np.log1p(chosen["rivals"] / QUIET))
    )
    single = np.mean(sizes == 1)
    scale, shift, rivalry = _regress(terms, truth, (1 - single) * PRIOR[0] + single * PRIOR[1])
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
    return settings, Counts(hits, len(chosen) - hits, len(right) - hits)


def _regress(terms: Floats, truth: Flags, prior: Floats) -> list[float]:
    """Fit a logistic regression by Newton's method, held near a prior."""
    weights = prior
    for _ in range(25):
        chances = 1 / (1 + np.exp(-np.clip(terms @ weights, -30, 30)))
        slope = terms.T @ (chances - truth) + FIRMNESS * (weights - prior)
        curve = (terms.T * chances * (1 - chances)) @ terms + np.diag(FIRMNESS)
        step = np.linalg.solve(curve, slope)
        weights = weights - step / max(1, 2 * np.abs(step).max())
    return [float(weight) for weight in weights]


def _threshold(confidences: Floats, values: int) -> float:
    """A calibrated fill adds to the expected F1 if its confidence is over half of that F1."""
    hits = np.sort(confidences)[::-1].cumsum()
    expected = 2 * hits / (np.arange(1, len(hits) + 1) + values)
    return round(float(np.clip(CUT * expected.max(initial=0), 0.1, 0.5)), 2)
