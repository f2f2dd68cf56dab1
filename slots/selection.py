"""Choosing the documents whose labels would teach a model most."""

import math
import random
from collections.abc import Iterable, Sequence

import attrs

from rapier.base import check_count, checked_texts
from rapier.estimator import Rapier
from rapier.results import Fill

_LEAST_CONFIDENCE = 0.02


def choose_documents(
    model: Rapier | None, texts: Iterable[str], count: int = 1, *, seed: int = 0
) -> list[int]:
    """Return the positions of the `count` texts that are most worth labelling, best first."""
    check_count("count", count, 0)
    listed = checked_texts(texts)
    order = list(range(len(listed)))
    random.Random(seed).shuffle(order)
    if model is not None:
        scores = doubts(model, listed)
        order.sort(key=lambda index: -scores[index])
    return order[:count]


def doubts(model: Rapier, texts: Sequence[str]) -> list[float]:
    rules = model.fitted_model()
    targets = [attrs.evolve(t, settings={**t.settings, "values": "many"}) for t in rules.targets]
    eager = Rapier.from_model(attrs.evolve(rules, targets=tuple(targets)))
    return [_doubt(f) for f in eager.set_params(min_confidence=_LEAST_CONFIDENCE).extract(texts)]


def _doubt(fills: Sequence[Fill]) -> float:
    return math.fsum(min(fill.confidence, 1 - fill.confidence) for fill in fills)
