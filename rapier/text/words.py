"""The layer of attributes that follow from a token's spelling alone."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from rapier.arrays import Bits, Ints, ahead, kernel, with_room
from rapier.attributes import plain
from rapier.lexicon.strings import fetch_row, new_table, row_of, table_with_room
from rapier.text.scanner import Scan
from rapier.text.spelling import Describer
from rapier.text.vocabulary import Vocabulary

_AT_ONCE = 4096  # The new spellings that room is made for at a time.


class Words:
    """Gives each distinct spelling a bundle, described once.

    By bundle, it also keeps the `words` symbols and the `places` in WordNet. `forms` has the
    last batch's new spellings: the first of each run of bundles, and a line for each in the run.
    """

    def __init__(self, vocabulary: Vocabulary, attributes: Collection[str]) -> None:
        self.vocabulary = vocabulary
        self.forms: list[tuple[int, str]] = []
        self.words: Ints = np.zeros(1024, np.int32)
        self.places: Ints = np.zeros(1024, np.int64)
        self._describer = Describer(attributes)
        self._table, self._count = new_table(2 * _AT_ONCE), 0

    def __call__(self, scanned: Scan) -> Ints:
        (bounds, starts, ends, _), digests, points, lengths = scanned
        bundles, done = np.empty(len(digests), np.int32), 0
        self.forms = []
        while done < len(digests):
            self._table = table_with_room(self._table, self._count + _AT_ONCE)
            done, fresh = _look_up(digests, done, self._table, self.vocabulary.size, bundles)
            if len(fresh):
                spelled = _spell(fresh, bounds, starts, ends, points, lengths)
                self._describe(plain(spelled.tobytes().decode("utf-32-le", "surrogatepass")))
                self._count += len(fresh)
        return bundles

    def _describe(self, lines: str) -> None:
        first = self.vocabulary.size
        self.words = with_room(self.words, first + _AT_ONCE)
        self.places = with_room(self.places, first + _AT_ONCE)
        self._describer(lines, self.vocabulary, self.words, self.places)
        self.forms.append((first, lines))


@kernel
def _look_up(digests: Bits, done: int, table: Bits, first: int, bundles: Ints) -> tuple[int, Ints]:
    """Fill `bundles` until `_AT_ONCE` spellings are new, and return the positions of those."""
    fresh, count = np.empty(_AT_ONCE, np.int64), 0
    for at in range(np.uint64(done), np.uint64(len(digests))):
        fetch_row(table, ahead(digests, at))
        digest = digests[at]
        row = row_of(table, digest)
        if table[row, 0] != digest:
            if count == _AT_ONCE:
                return np.int64(at), fresh  # type: ignore[return-value]
            table[row, 0], table[row, 1], fresh[count] = digest, first + count, at
            count += 1
        bundles[at] = table[row, 1]
    return len(digests), fresh[:count]


@kernel
def _spell(
    positions: Ints,
    bounds: Ints,
    starts: Ints,
    ends: Ints,
    points: NDArray[np.uint32],
    lengths: Ints,
) -> NDArray[np.uint32]:
    """Return the code points of some tokens, in order, with line breaks between them."""
    size = 0
    for at in positions:
        size += ends[at] - starts[at] + 1
    spelled = np.full(size, 10, np.uint32)
    size = document = offset = 0
    for at in positions:
        while bounds[document + 1] <= at:
            document, offset = document + 1, offset + lengths[document]
        for character in range(starts[at], ends[at]):
            spelled[size] = points[offset + character]
            size += 1
        size += 1
    return spelled[:-1]
