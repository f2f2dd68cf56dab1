"""Scores and mistakes for filled templates."""

from collections.abc import Iterable, Sequence

from rapier.results import Counts
from rapier.scoring import Values, compare


def count_best_answers(
    found: Sequence[Values], gold: Sequence[Values], slots: Iterable[str]
) -> dict[str, Counts]:
    """Count for one-answer F1: only a slot's first value, which is right if it is any gold one."""
    counts = dict.fromkeys(slots, Counts())
    for ours, theirs in zip(found, gold, strict=True):
        for slot in counts:
            best = compare(ours.get(slot, ())[:1], theirs.get(slot, ()))
            counts[slot] += Counts(best.right, best.spurious, bool(best.missed and not best.right))
    return counts
