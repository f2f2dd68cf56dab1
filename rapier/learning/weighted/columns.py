"""A corpus as columns: for one attribute, each position's symbol plus one, or 0 if it has none."""

import functools

import numpy as np

from rapier.arrays import Flags, Ints, kernel
from rapier.attributes import ATTRIBUTES
from rapier.text import Corpus

# How many of a token's values are looked at, in the layers that give it several.
_WIDTHS = {"senses": 10, "recognizers": 3, "governors": 4}
# A WordNet class that holds more of the tokens than this says little that tags do not.
_VAGUE_SHARE = 0.1


class Columns:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.names = corpus.vocabulary.names()
        self._attributes = np.array([attribute for attribute, _ in self.names])
        positions, bounds = np.arange(len(corpus)), corpus.tokens.bounds
        self._behind = np.where(corpus.real, positions - bounds[corpus.documents], -1)
        self._ahead = np.where(corpus.real, bounds[corpus.documents + 1] - 2 - positions, -1)
        self._within = functools.cache(self._reaches)
        self.of = functools.cache(self._rows)

    def value(self, code: int) -> str:
        return self.names[code - 1][1]

    def _rows(self, attribute: str) -> Ints:
        """Return one row, or several if a token can have several values."""
        layers = [ATTRIBUTES[attribute].layer] + ["recognizers"] * (attribute == "class")
        rows = np.concatenate(
            [self._layer(attribute, n) for n in layers if n in self.corpus.layers]
        )
        if attribute in ("prefix", "suffix"):
            # An affix that only one word has would make a twin of each rule on that word.
            words, one = self.of("word")[0], np.zeros(len(self.names) + 1, np.int32)
            one[rows[0]] = words
            rows *= np.bincount(rows[0], one[rows[0]] != words, len(one))[rows[0]] > 0
        return rows

    def _layer(self, attribute: str, layer: str) -> Ints:
        vocabulary, bundles = self.corpus.vocabulary, self.corpus.layers[layer]
        first = vocabulary.first[: vocabulary.size + 1]
        members, wanted = vocabulary.members[: first[-1]], self._attributes == attribute
        if layer == "senses":
            uses = np.bincount(bundles, minlength=vocabulary.size).repeat(np.diff(first))
            counts = np.bincount(members, uses, len(wanted))
            wanted &= (counts > 1) & (counts < _VAGUE_SHARE * len(bundles))
        table = _first_members(first, members, wanted, _WIDTHS.get(layer, 1))
        return table[: max(1, table.any(1).sum())].take(bundles, 1)

    def _reaches(self, offset: int) -> Flags:
        return self._ahead >= offset if offset > 0 else self._behind >= -offset

    def shifted(self, rows: Ints, offset: int) -> Ints:
        """Give each position what stands `offset` tokens on, if that is in the same document."""
        return np.roll(rows, -offset, -1) * self._within(offset) if offset else rows


@kernel
def _first_members(first: Ints, members: Ints, wanted: Flags, width: int) -> Ints:
    table = np.zeros((width, len(first) - 1), np.int32)
    for bundle in range(len(first) - 1):
        size = 0
        for index in range(first[bundle], first[bundle + 1]):
            if wanted[members[index]] and size < width:
                table[size, bundle], size = members[index] + 1, size + 1
    return table


@kernel
def paired(first: Ints, second: Ints) -> Ints:
    """Number the distinct pairs of two rows from 1, with 0 where either is 0."""
    mask = 15
    while mask < 2 * len(first):
        mask = 2 * mask + 1
    places, pairs = np.zeros(mask + 1, np.int32), np.zeros(len(first) + 1, np.int64)
    numbers, count = np.zeros(len(first), np.int32), 0
    for at in range(len(first)):
        if first[at] and second[at]:
            pair = (np.int64(first[at]) << 32) | second[at]
            place = ((pair * -7046029254386353131) >> 33) & mask
            while places[place] and pairs[places[place]] != pair:
                place = (place + 1) & mask
            if not places[place]:
                count += 1
                places[place], pairs[count] = count, pair
            numbers[at] = places[place]
    return numbers
