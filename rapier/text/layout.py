"""The layers that describe where a token stands: its gaps and repeats, and its line."""

import itertools

import numpy as np

from rapier.arrays import Bytes, Ints, ahead, fetch, kernel, with_room
from rapier.attributes import ATTRIBUTES, GAPS, LINES, ZONES
from rapier.text.corpus import Corpus
from rapier.text.scanner import INDENTED, LINE
from rapier.text.vocabulary import Vocabulary
from rapier.text.words import Words

_GAPS, _LINES, _ZONES = len(GAPS), len(LINES), len(ZONES)
_SHORT_LINE, _LONG_LINE = 6, 14  # In tokens.
_ONE_MORE = np.array([1, 2, 3, 3], np.uint8)  # Counting stops at three.


def _all_bundles(vocabulary: Vocabulary, *names: str) -> int:
    """Add a bundle for each combination of values, and return the number of the first."""
    columns = [vocabulary.symbols(name, ATTRIBUTES[name].values) for name in names]
    rows = np.array(list(itertools.product(*columns)), np.int32)
    return vocabulary.extend(np.full(len(rows), len(names), np.int32), rows.ravel())


class Gaps:
    """Supplies `before` and `after`, and whether the document repeats the word."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._first = _all_bundles(words.vocabulary, "count", "seen", "before", "after")
        self._counts: Bytes = np.zeros(0, np.uint8)

    def __call__(self, corpus: Corpus) -> Ints:
        words = self._words.words
        self._counts = with_room(self._counts, corpus.vocabulary.symbol_count)
        bounds, gaps = corpus.tokens.bounds, corpus.tokens.gaps
        return _gaps(corpus.layers["words"], words, bounds, gaps, self._counts, self._first)


class Lines:
    """Supplies the token's zone of its document, and the number, indent and width of its line."""

    def __init__(self, words: Words) -> None:
        self._first = _all_bundles(words.vocabulary, "line", "zone", "indent", "width")

    def __call__(self, corpus: Corpus) -> Ints:
        return _lines(corpus.tokens.bounds, corpus.tokens.gaps, self._first)


@kernel
def _gaps(
    spellings: Ints, words: Ints, bounds: Ints, gaps: Bytes, counts: Bytes, first: int
) -> Ints:
    bundles, own = np.zeros(len(spellings), np.int32), np.empty(len(spellings), np.uint32)
    for at in range(len(spellings)):
        fetch(words, ahead(spellings, at))
        own[at] = words[np.uint32(spellings[at])]
        fetch(counts, own[at])
    for document in range(len(bounds) - 1):
        start, stop = np.uint64(bounds[document]), np.uint64(bounds[document + 1] - 1)
        for at in range(start, stop):
            count = counts[own[at]]
            bundles[at], counts[own[at]] = count, _ONE_MORE[count]
        for at in range(start, stop):
            repeats = 2 * (counts[own[at]] - 1) + (bundles[at] > 0)
            before, after = gaps[at] % INDENTED, gaps[at + np.uint64(1)] % INDENTED
            bundles[at] = first + (repeats * _GAPS + before) * _GAPS + after
        for at in range(start, stop):
            counts[own[at]] = 0
    return bundles


@kernel
def _lines(bounds: Ints, gaps: Bytes, first: int) -> Ints:
    bundles = np.zeros(len(gaps), np.int32)
    for document in range(len(bounds) - 1):
        top, bottom = bounds[document], bounds[document + 1] - 1
        start, line, pace = top, 0, _ZONES / (bottom - top)
        while start < bottom:
            stop = start + 1
            while gaps[np.uint64(stop)] < LINE:
                stop += 1
            width = (stop - start > _SHORT_LINE) + (stop - start > _LONG_LINE)
            place = (min(line, _LINES - 1) * _ZONES) * 2 + (gaps[start] >= INDENTED)
            for at in range(start, stop):
                zone = int((at - top) * pace)
                bundles[np.uint64(at)] = first + (place + 2 * zone) * 3 + width
            start, line = stop, line + 1
    return bundles
