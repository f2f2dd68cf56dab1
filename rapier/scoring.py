"""Template F1: how the values found in each document compare with its gold ones."""

from collections.abc import Iterable, Mapping, Sequence

from rapier.labels import value_key
from rapier.results import Counts

Values = Mapping[str, Sequence[str]]


def compare(found: Iterable[str], gold: Iterable[str]) -> Counts:
    """Compare two sets of values. Values are the same if their lower-cased tokens are."""
    ours, theirs = set(map(value_key, found)), set(map(value_key, gold))
    return Counts(len(ours & theirs), len(ours - theirs), len(theirs - ours))


def count_slots(
    found: Sequence[Values], gold: Sequence[Values], slots: Iterable[str]
) -> dict[str, Counts]:
    """Sum each slot's counts over the documents."""
    pairs = list(zip(found, gold, strict=True))
    return {
        slot: sum((compare(a.get(slot, ()), b.get(slot, ())) for a, b in pairs), Counts())
        for slot in slots
    }


def mean_f1(counts: Mapping[str, Counts]) -> float:
    """Average F1 over the slots that had any value, gold or found."""
    scores = [count.f1 for count in counts.values() if count != Counts()]
    return sum(scores) / max(1, len(scores))
