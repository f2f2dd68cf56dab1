"""Choosing the documents whose labels would teach a model most."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np
from scipy import sparse, special

from rapier.arrays import Floats, offsets
from rapier.base import check_count, checked_texts
from rapier.estimator import Rapier

_LEAST_CONFIDENCE = 0.01
_RARE = 0.2  # Added to a slot's values per text, so that one that is never found weighs little.
_SHORTLIST = 500  # Only the most doubtful texts are compared with each other.
_WORD = re.compile(r"\w\w+")


def choose_documents(
    model: Rapier | None,
    texts: Iterable[str],
    count: int = 1,
    *,
    labelled: Iterable[str] = (),
    seed: int = 0,
) -> list[int]:
    """Return the positions of the `count` texts that are most worth labelling, best first.

    A text is worth the model's doubt about it, times how unlike it is to the `labelled` texts and
    to those chosen before it. Without a model, only the second counts. `seed` breaks ties.
    """
    check_count("count", count, 0)
    listed = checked_texts(texts)
    if not listed:
        return []
    doubt = np.ones(len(listed)) if model is None else doubts(model, listed)
    order = np.array(random.Random(seed).sample(range(len(listed)), len(listed)))
    shortlist = order[np.argsort(-doubt[order], kind="stable")][: _SHORTLIST + count]
    vectors = _word_vectors([*(listed[at] for at in shortlist), *checked_texts(labelled)])
    ours, known = vectors[: len(shortlist)], vectors[len(shortlist) :]
    likeness = (ours @ known.T).toarray().max(1, initial=0)
    worth, chosen = doubt[shortlist] + 1e-9, []
    for _ in range(min(count, len(shortlist))):
        best = int(np.argmax(worth * np.sqrt(np.maximum(1 - likeness, 1e-12))))
        chosen.append(int(shortlist[best]))
        worth[best] = -1
        likeness = np.maximum(likeness, (ours @ ours[[best]].T).toarray().ravel())
    return chosen


def doubts(model: Rapier, texts: Sequence[str]) -> Floats:
    """Say how unsure a model is of each text, in a way that lets no one slot decide."""
    rules = model.fitted_model()
    # A slot that takes one value would hide its rivals.
    targets = [attrs.evolve(t, settings={**t.settings, "values": "many"}) for t in rules.targets]
    eager = Rapier.from_model(attrs.evolve(rules, targets=tuple(targets)))
    found = eager.set_params(min_confidence=_LEAST_CONFIDENCE).extract(texts)
    columns = {target.name: number for number, target in enumerate(targets)}
    places = [(row, columns[fill.slot]) for row, fills in enumerate(found) for fill in fills]
    cells = tuple(np.array(places, np.int64).reshape(-1, 2).T)
    chances = np.array([fill.confidence for fills in found for fill in fills])
    bits, values, best = np.zeros((3, len(texts), len(targets)))
    # Settling a value that many texts have settles it for all of them.
    keys = [(fill.slot, fill.text.lower()) for fills in found for fill in fills]
    reach = np.sqrt(list(map(Counter(keys).__getitem__, keys)))
    np.add.at(bits, cells, reach * (special.entr(chances) + special.entr(1 - chances)) / np.log(2))
    np.add.at(values, cells, chances)
    np.maximum.at(best, cells, chances)
    # Finding nothing is a doubt too, in a slot that most texts fill.
    emptiness = 2 * best.mean(0) ** 2 * (1 - best)
    doubt: Floats = np.sqrt(bits / (values.mean(0) + _RARE) + emptiness).sum(1)
    return doubt


def _word_vectors(texts: Sequence[str]) -> Any:
    """Return unit rows of the words that texts share, weighted by their rarity."""
    numbers: dict[str, int] = {}
    rows = [
        [numbers.setdefault(word, len(numbers)) for word in dict.fromkeys(_WORD.findall(t.lower()))]
        for t in texts
    ]
    words = np.array([number for row in rows for number in row], np.int64)
    uses = np.bincount(words)[words]
    weights = (uses > 1) * (1 + np.log((1 + len(texts)) / (1 + uses)))
    shape = len(texts), len(numbers) + 1
    vectors = sparse.csr_array((weights, words, offsets(list(map(len, rows)))), shape)
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ vectors
