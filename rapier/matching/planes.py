"""Working out all the planes of a program over a run of documents."""

import numpy as np

from rapier.arrays import Bits, Bytes, Ints, kernel, with_room
from rapier.matching import bits
from rapier.matching.bits import FULL, ONE, ZERO
from rapier.matching.program import ADVANCE, CONJOIN, INVERT, LINES, REAL, REGION, Program
from rapier.text import Corpus, Vocabulary
from rapier.text.scanner import LINE


class Planes:
    """Remembers which of a program's planes each bundle of a vocabulary sets."""

    def __init__(self, program: Program, vocabulary: Vocabulary) -> None:
        self._program, self._vocabulary = program, vocabulary
        self._known = 0
        self._first: Ints = np.zeros(1024, np.int32)
        self._marks: Ints = np.zeros(8192, np.int32)

    def __call__(self, corpus: Corpus, start: int, stop: int) -> Bits:
        """Return the planes of positions `start` to `stop`, counted from `start`."""
        program, vocabulary = self._program, self._vocabulary
        while self._known < vocabulary.size:
            self._first = with_room(self._first, vocabulary.size + 1)
            room = self._first[self._known] + program.plane_count
            self._marks = with_room(self._marks, room)
            self._known = _learn_bundles(
                *(vocabulary.first, vocabulary.members, program.first_plane, program.planes),
                *(self._first, self._marks, self._known, vocabulary.size, program.plane_count),
            )
        layers = np.array([layer[start:stop] for layer in corpus.layers.values()])
        marked = program.plane_count - len(program.operations)
        planes = np.empty((program.plane_count, (stop - start) // 64 + 1), np.uint64)
        _mark(layers, corpus.tokens.gaps[start:stop], self._first, self._marks, planes[:marked])
        _derive(program.operations, program.steps, planes)
        return planes


@kernel
def _learn_bundles(
    first_member: Ints,
    members: Ints,
    first_plane: Ints,
    planes: Ints,
    first: Ints,
    marks: Ints,
    start: int,
    stop: int,
    plane_count: int,
) -> int:
    """List the planes of bundles `start` to `stop`, and return how far there was room to go."""
    last_bundle = np.full(plane_count, -1, np.int32)
    for bundle in range(start, stop):
        size = first[bundle]
        if size + plane_count > len(marks):
            return bundle
        for member in range(first_member[bundle], first_member[bundle + 1]):
            if members[member] < len(first_plane) - 1:
                for index in range(first_plane[members[member]], first_plane[members[member] + 1]):
                    if last_bundle[planes[index]] != bundle:
                        last_bundle[planes[index]], marks[size] = bundle, planes[index]
                        size += 1
        first[bundle + 1] = size
    return stop


@kernel
def _mark(layers: Ints, gaps: Bytes, first: Ints, marks: Ints, planes: Bits) -> None:
    column = np.empty(len(planes), np.uint64)
    for word in range(planes.shape[1]):
        column[:] = ZERO
        for at in range(np.uint64(64 * word), np.uint64(min(64 * word + 64, len(gaps)))):
            bit = ONE << (at & np.uint64(63))
            column[REAL] |= bit if layers[0, at] else ZERO
            column[LINES] |= bit if gaps[at] >= LINE else ZERO
            for layer in range(len(layers)):
                bundle = np.uint32(layers[layer, at])
                for index in range(np.uint32(first[bundle]), np.uint32(first[bundle + ONE])):
                    column[np.uint32(marks[index])] |= bit
        for plane in range(len(planes)):
            planes[plane, word] = column[plane]


@kernel
def _derive(operations: Ints, steps: Ints, planes: Bits) -> None:
    for operation in range(len(operations)):
        what, row = operations[operation, 0], operations[operation, 1]
        a, b = operations[operation, 2], operations[operation, 3]
        for word in range(planes.shape[1]):
            planes[row, word] = ~planes[a, word] if what == INVERT else FULL
        if what == CONJOIN:
            for step in range(a, b):
                _conjoin(planes, row, steps[step, 0], steps[step, 1])
        elif what == REGION:
            bits.mark_region(planes, a, REAL, LINES, b, row)
        elif what == ADVANCE:
            bits.advance(planes, steps, a, b, planes, row)
        elif what != INVERT:
            bits.retreat(planes, steps, a, b, planes, row)


@kernel
def _conjoin(planes: Bits, row: int, plane: int, shift: int) -> None:
    size, skip, offset = planes.shape[1], shift >> 6, np.uint64(shift & 63)
    low = min(size, max(0, -skip))
    high = max(low, min(size, size - skip - 1))
    for word in range(low):
        planes[row, word] &= bits.window(planes, plane, 64 * word + shift)
    # Away from the ends no test is needed, so this loop runs on vectors.
    target, source = planes[row, low:], planes[plane, low + skip :]
    for word in range(high - low):
        target[word] &= (source[word] >> offset) | (
            source[word + 1] << ONE << (np.uint64(63) - offset)
        )
    for word in range(high, size):
        planes[row, word] &= bits.window(planes, plane, 64 * word + shift)
