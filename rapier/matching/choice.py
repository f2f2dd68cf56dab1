"""From candidates with points to the values that fill each slot."""

from typing import Any

import numpy as np

from rapier.arrays import Ints, kernel

CHOICE = np.dtype([("one", np.bool_), ("threshold", np.float64)], align=True)


@kernel
def choose(found: Any, bounds: Ints, words: Ints, settings: Any) -> tuple[Ints, Ints, Any]:
    """Return the rows chosen, their documents and their confidences."""
    confidence = np.empty(len(found))
    keys = np.empty(len(found))
    documents = np.empty(len(found), np.int64)
    for i in range(len(found)):
        row = found[i]
        confidence[i] = row.sure if row.sure >= 0 else 1 / (1 + np.exp(-row.points))
        documents[i] = np.searchsorted(bounds, row.start, side="right") - 1
        keys[i] = (
            (documents[i] * len(settings) + row.slot) * 2
            - confidence[i]
            - 1e-7 * (row.stop - row.start)
        )
    chosen = np.empty(len(found), np.int64)
    size = group = 0
    for i in np.argsort(keys, kind="mergesort"):
        row = found[i]
        if size and (
            documents[chosen[size - 1]] != documents[i] or found[chosen[size - 1]].slot != row.slot
        ):
            group = size
        free = confidence[i] >= settings[row.slot].threshold and not (
            settings[row.slot].one and size > group
        )
        for j in chosen[group:size]:
            other = found[j]
            same = other.stop - other.start == row.stop - row.start
            for k in range(row.stop - row.start):
                same = same and words[row.start + k] == words[other.start + k]
            free = free and not same and (other.stop <= row.start or row.stop <= other.start)
        if free:
            chosen[size] = i
            size += 1
    return chosen[:size], documents[chosen[:size]], confidence[chosen[:size]]
