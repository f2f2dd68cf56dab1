"""Working out all the planes of a program over a run of documents."""

from typing import Any

import numpy as np

from rapier.arrays import Bits, Bytes, Ints, ahead, fetch, helper, kernel
from rapier.matching import bits
from rapier.matching.bits import FULL, ONE, ZERO
from rapier.matching.instructions import WORDS, gather, load, spread, store
from rapier.matching.program import ADVANCE, CONJOIN, INVERT, LINES, REAL, REGION, Program
from rapier.text import Vocabulary
from rapier.text.scanner import LINE

_BLOCK = 64 * WORDS  # The planes that one vector has a bit for.
_SQUARE = _BLOCK + WORDS  # Room for 64 vectors, and one more to spread squares over the cache.


class Masks:
    """For each bundle of a vocabulary, a bit for each plane of a program that its symbols set."""

    def __init__(self, program: Program, vocabulary: Vocabulary) -> None:
        self._program, self._vocabulary, self._known = program, vocabulary, 0
        self.width = WORDS * (program.marked // _BLOCK + 1)
        self._rows: Bits = np.zeros((0, self.width), np.uint64)

    def __call__(self) -> Bits:
        program, vocabulary, known = self._program, self._vocabulary, self._known
        if vocabulary.size > len(self._rows):
            rows = 8 * vocabulary.size  # Rows take no memory until they are used.
            room = np.zeros(rows * self.width + WORDS, np.uint64)
            older, self._rows = self._rows, table_in(room, rows, self.width)
            self._rows[:known] = older[:known]
        if known < vocabulary.size:
            tables = vocabulary.first, vocabulary.members, program.first_plane, program.planes
            _set_masks(*tables, self._rows, known, vocabulary.size)
            self._known = vocabulary.size
        return self._rows


@kernel
def table_in(room: Any, rows: int, columns: int) -> Any:
    """Lay out a table at a cache line's start. `room` must have 64 bytes to spare."""
    start = (-np.int64(room.ctypes.data) & 63) // room.itemsize
    return room[start : start + rows * columns].reshape((rows, columns))


@kernel
def row_words(positions: int) -> int:
    """Size a plane in an odd number of vectors, so that planes spread evenly over the cache."""
    return (positions // _BLOCK + 1 | 1) * WORDS


@kernel
def _set_masks(
    first: Ints, members: Ints, first_plane: Ints, planes: Ints, masks: Bits, start: int, stop: int
) -> None:
    for bundle in range(start, stop):
        for member in range(first[bundle], first[bundle + 1]):
            if members[member] < len(first_plane) - 1:
                for index in range(first_plane[members[member]], first_plane[members[member] + 1]):
                    masks[bundle, planes[index] >> 6] |= ONE << np.uint64(planes[index] & 63)


@kernel
def work_out(
    program: Program, masks: Bits, layers: Ints, gaps: Bytes, start: int, stop: int, planes: Bits
) -> None:
    """Fill in the planes of positions `start` to `stop`, the first and last of which are empty."""
    squares = table_in(np.empty(WORDS * _SQUARE + WORDS, np.uint64), WORDS, _SQUARE)
    for word in range(0, planes.shape[1], WORDS):
        for first in range(0, program.marked, _BLOCK):
            for square in range(WORDS):
                low = start + 64 * (word + square)
                _gather(masks, first >> 6, layers, low, stop - low, squares, square * _SQUARE)
            for plane in range(min(_BLOCK, program.marked - first)):
                column = gather(squares, (plane & 63) * WORDS + (plane >> 6), _SQUARE)
                store(planes, (first + plane) * planes.shape[1] + word, column)
    for word in range(planes.shape[1]):
        real, lines, low = ZERO, ZERO, start + 64 * word
        for at in range(np.uint64(max(0, min(64, stop - low)))):
            real |= np.uint64(layers[0, np.uint64(low) + at] != 0) << at
            lines |= np.uint64(gaps[np.uint64(low) + at] >= LINE) << at
        planes[REAL, word], planes[LINES, word] = real, lines
    _derive(program.operations, program.steps, planes)


@helper
def _gather(
    masks: Bits, column: int, layers: Ints, low: int, count: int, squares: Bits, at: int
) -> None:
    """Join the masks of up to 64 positions, and transpose each column of 64 words by its bits."""
    count, width, last = max(0, min(64, count)), masks.shape[1], len(layers) - 1
    for row in range(count, 64):
        store(squares, at + row * WORDS, spread(ZERO))
    for first in range(0, len(layers), 4):
        # Four layers at a time make a short, straight loop. To join one twice does no harm.
        a, b = layers[first, low:], layers[min(first + 1, last), low:]
        c, d = layers[min(first + 2, last), low:], layers[min(first + 3, last), low:]
        for row in range(count):
            fetch(masks[:, column:], ahead(a, row))
            mask = load(masks, a[row] * width + column) | load(masks, b[row] * width + column)
            mask = (
                mask | load(masks, c[row] * width + column) | load(masks, d[row] * width + column)
            )
            place = at + row * WORDS
            store(squares, place, mask | load(squares, place) if first else mask)
    for row in range(8 * (count > 0)):
        _swap_eight(squares, at + row * WORDS, 8)
    for row in range(8 * (count > 0)):
        _swap_eight(squares, at + 8 * row * WORDS, 1)


@helper
def _swap_eight(squares: Bits, at: int, step: int) -> None:
    """Do three of a transposition's six rounds, on eight rows that are `step` apart."""
    gap = step * WORDS
    a, e = _swap(load(squares, at), load(squares, at + 4 * gap), 4 * step)
    b, f = _swap(load(squares, at + gap), load(squares, at + 5 * gap), 4 * step)
    c, g = _swap(load(squares, at + 2 * gap), load(squares, at + 6 * gap), 4 * step)
    d, h = _swap(load(squares, at + 3 * gap), load(squares, at + 7 * gap), 4 * step)
    (a, c), (b, d) = _swap(a, c, 2 * step), _swap(b, d, 2 * step)
    (e, g), (f, h) = _swap(e, g, 2 * step), _swap(f, h, 2 * step)
    rows = _swap(a, b, step) + _swap(c, d, step) + _swap(e, f, step) + _swap(g, h, step)
    for row in range(8):
        store(squares, at + row * gap, rows[row])


@helper
def _swap(upper: Any, lower: Any, width: int) -> tuple[Any, Any]:
    """Trade the odd groups of `width` bits in one row for the even groups in another."""
    even, shift = FULL // ((ONE << np.uint64(width)) + ONE), spread(width)
    moved = ((upper >> shift) ^ lower) & spread(even)
    return upper ^ (moved << shift), lower ^ moved


@kernel
def _derive(operations: Ints, steps: Ints, planes: Bits) -> None:
    size = planes.shape[1]
    for operation in range(len(operations)):
        what, row = operations[operation, 0], operations[operation, 1]
        a, b = operations[operation, 2], operations[operation, 3]
        if what == REGION:
            bits.mark_region(planes, a, REAL, LINES, b, row)
            continue
        for word in range(0, size, WORDS):
            flipped = load(planes, a * size + word) if what == INVERT else spread(ZERO)
            store(planes, row * size + word, flipped ^ spread(FULL))
        if what == CONJOIN:
            for step in range(a, b):
                _conjoin(planes, row, steps[step, 0], steps[step, 1])
        elif what == ADVANCE:
            bits.advance(planes, steps, a, b, planes, row)
        elif what != INVERT:
            bits.retreat(planes, steps, a, b, planes, row)


@helper
def _conjoin(planes: Bits, row: int, plane: int, shift: int) -> None:
    # What is read from beyond a row cannot matter: another term fails at the empty position.
    target, source = row * planes.shape[1], plane * planes.shape[1] + (shift >> 6)
    down, up = spread(shift & 63), spread(63 - (shift & 63))
    for word in range(0, planes.shape[1], WORDS):
        low, high = load(planes, source + word), load(planes, source + word + 1)
        shifted = (low >> down) | (high << spread(1) << up)
        store(planes, target + word, load(planes, target + word) & shifted)
