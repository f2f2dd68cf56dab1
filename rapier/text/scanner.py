"""Splitting texts into runs of letters, runs of digits and single other characters."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rapier.arrays import Bits, Bytes, Ints, kernel
from rapier.lexicon.scripts import is_letter
from rapier.lexicon.strings import SEED, mixed

NONE, SPACE, WIDE, LINE, PARAGRAPH = range(5)
INDENTED = 8  # Added to a line or paragraph gap that ends in white space.

_LETTER, _DIGIT, _SINGLE, _MARK, _INVISIBLE, _BLANK, _TAB, _RETURN, _BREAK, _PAGE = range(1, 11)
_WHITE = {"\t": _TAB, "\r": _RETURN, "\f": _PAGE, "\u2029": _PAGE} | dict.fromkeys(
    "\n\v\x85\u2028", _BREAK
)


class Tokens(NamedTuple):
    """One row per position. An empty position stands before, between and after the documents.

    Document `d` has positions `bounds[d]` up to `bounds[d + 1] - 1`. `starts` and `ends` count
    characters of the token's own document, and `gaps` is the gap before it.
    """

    bounds: Ints
    starts: Ints
    ends: Ints
    gaps: Bytes


def _class_of(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace():
        return _WHITE.get(character, _BLANK)
    if category == "Cf":
        return _INVISIBLE
    if category[0] == "M":
        return _MARK
    if character.isdecimal():
        return _DIGIT
    return _LETTER if is_letter(character) else _SINGLE


# Filled in as characters are met; 0 is a character not yet met.
_CLASSES = np.zeros(0x110000, np.uint8)
_CLASSES[:128] = [_class_of(chr(point)) for point in range(128)]


class Scan(NamedTuple):
    """The tokens, a digest of each (0 between documents), and the texts' code points."""

    tokens: Tokens
    digests: Bits
    points: NDArray[np.uint32]
    lengths: Ints


def scan(texts: Sequence[str]) -> Scan:
    joined = "".join(texts)
    points = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    if not joined.isascii():
        wide = points[points > 127]
        for point in set(wide[_CLASSES[wide] == 0].tolist()):
            _CLASSES[point] = _class_of(chr(point))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    bounds, starts, ends, gaps, digests = _scan(points, lengths, _CLASSES)
    return Scan(Tokens(bounds, starts, ends, gaps), digests, points, lengths)


@kernel
def _scan(
    points: NDArray[Any], lengths: Ints, classes: Bytes
) -> tuple[Ints, Ints, Ints, Bytes, Bits]:
    room = len(points) + len(lengths) + 1
    starts, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    gaps, digests = np.empty(room, np.uint8), np.empty(room, np.uint64)
    bounds = np.empty(len(lengths) + 1, np.int64)
    size = offset = 0
    for document in range(len(lengths) + 1):
        starts[size] = ends[size] = digests[size] = 0
        gaps[size] = PARAGRAPH
        size += 1
        bounds[document] = size
        if document < len(lengths):
            text = points[offset : offset + lengths[document]]
            size = _scan_text(text, classes, size, starts, ends, gaps, digests)
            offset += lengths[document]
    return bounds, starts[:size], ends[:size], gaps[:size], digests[:size]


@kernel
def _scan_text(
    text: NDArray[Any],
    classes: Bytes,
    size: int,
    starts: Ints,
    ends: Ints,
    gaps: Bytes,
    digests: Bits,
) -> int:
    at, blanks, breaks = 0, 0, 2
    while at < len(text):
        point = text[np.uint64(at)]
        kind = classes[point]
        at += 1
        if kind == _BLANK:
            blanks += 1
        elif kind <= _MARK:
            row = np.uint64(size)
            starts[row] = at - 1
            digest, end = mixed(SEED, np.uint64(point)), at
            run = kind if kind <= _DIGIT else _MARK
            while at < len(text):
                point = text[np.uint64(at)]
                following = classes[point]
                if following in (run, _MARK):
                    digest, end = mixed(digest, np.uint64(point)), at + 1
                elif following != _INVISIBLE:
                    break
                at += 1
            ends[row], digests[row] = end, digest
            if breaks:
                gaps[row] = (LINE if breaks == 1 else PARAGRAPH) + (INDENTED if blanks else 0)
            else:
                gaps[row] = min(blanks, WIDE)
            size, blanks, breaks = size + 1, 0, 0
        elif kind == _TAB:
            blanks += 2
        elif kind >= _BREAK or (kind == _RETURN and (at == len(text) or text[at] != 10)):
            blanks, breaks = 0, breaks + 1 + (kind == _PAGE)
    return size
