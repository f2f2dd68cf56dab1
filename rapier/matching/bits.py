"""The matcher's kernels. Bit `p` of a row stands for token `p`, or for the boundary before it.

A plane is a row that marks the tokens that meet some constraints. A pattern is compiled to
steps, one row (plane, least, most) for each element.
"""

import numpy as np

from rapier.arrays import Bits, Flags, Ints, helper, kernel
from rapier.matching.instructions import lowest, population
from rapier.rules.values import WINDOW

ZERO, ONE, FULL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_LAST = np.uint64(63)

# The regions that are fixed by one edge of a filler.
BEFORE, AFTER, LINE, HEAD, DOCUMENT = range(5)
EDGE_REGIONS = {"before": BEFORE, "after": AFTER, "line": LINE, "head": HEAD, "document": DOCUMENT}
MODES = ("has", "lacks", "each")
_HAS, COUNTING = MODES.index("has"), MODES.index("each")


def pack(flags: Flags) -> Bits:
    """Return a row with these bits, and room for the boundary after the last."""
    padded = np.zeros((len(flags) // 64 + 1) * 64, np.bool_)
    padded[: len(flags)] = flags
    return np.packbits(padded, bitorder="little").view(np.uint64)


def unpack(row: Bits, size: int) -> Flags:
    return np.unpackbits(row.view(np.uint8), count=size, bitorder="little").view(np.bool_)


@helper
def is_set(rows: Bits, row: int, position: int) -> bool:
    word = rows[np.uint64(row), np.uint64(position >> 6)]
    return bool((word >> np.uint64(position & 63)) & ONE)


@helper
def window(rows: Bits, row: int, position: int) -> np.uint64:
    """Return the 64 bits from `position` on; those outside the row are clear."""
    word, shift, size = np.uint64(position >> 6), np.uint64(position & 63), np.uint64(rows.shape[1])
    low = rows[np.uint64(row), word] if word < size else ZERO
    high = rows[np.uint64(row), word + ONE] if word + ONE < size else ZERO
    bits: np.uint64 = (low >> shift) | (high << ONE << (_LAST - shift))
    return bits


@helper
def times(rows: Bits, row: int, mode: int, start: int, stop: int) -> int:
    """Say how often a condition of one of the `MODES` lets a rule count, over these tokens."""
    count = 0
    for position in range(start, stop, 64):
        bits = window(rows, row, position)
        if stop - position < 64:
            bits &= (ONE << np.uint64(stop - position)) - ONE
        count += population(bits)
    return count if mode == COUNTING else int((count > 0) == (mode == _HAS))


@kernel
def advance(planes: Bits, steps: Ints, low: int, high: int, rows: Bits, row: int) -> None:
    """Move the boundaries of `rows[row]` rightwards over the pattern `steps[low:high]`."""
    for step in range(low, high):
        plane, least = steps[step, 0], steps[step, 1]
        for repeat in range(steps[step, 2]):
            kept = ZERO if repeat < least else FULL
            carry = changed = ZERO
            for word in range(rows.shape[1]):
                old = rows[row, word]
                moving = old & planes[plane, word]
                new = (old & kept) | (moving << ONE) | carry
                rows[row, word], carry, changed = new, moving >> _LAST, changed | (new ^ old)
            if not changed:
                break


@kernel
def retreat(planes: Bits, steps: Ints, low: int, high: int, rows: Bits, row: int) -> None:
    """Move the boundaries of `rows[row]` leftwards over the pattern `steps[low:high]`."""
    for step in range(high - 1, low - 1, -1):
        plane, least = steps[step, 0], steps[step, 1]
        for repeat in range(steps[step, 2]):
            kept = ZERO if repeat < least else FULL
            carry = changed = ZERO
            for word in range(rows.shape[1] - 1, -1, -1):
                old = rows[row, word]
                new = (old & kept) | (((old >> ONE) | carry) & planes[plane, word])
                rows[row, word], carry, changed = new, old << _LAST, changed | (new ^ old)
            if not changed:
                break


@kernel
def match_lengths(
    planes: Bits, steps: Ints, low: int, high: int, base: int, longest: int, reach: Bits
) -> tuple[int, int]:
    """Match a pattern from up to 64 starts at once: the bits of `reach[0]`, counted from `base`.

    Leaves in `reach[n]` the starts from which it matches exactly `n` tokens, for `n` in the
    closed range returned. Other entries mean nothing.
    """
    shortest = last = 0
    for step in range(low, high):
        plane, least, most = steps[step, 0], steps[step, 1], steps[step, 2]
        for repeat in range(most):
            spare = most - repeat
            if repeat >= least and (shortest == last or shortest + spare >= longest):
                # No match can overrun the list now, so one upward pass does all its repeats.
                for n in range(shortest + 1, min(longest, last + spare) + 1):
                    grown = reach[n - 1] & window(planes, plane, base + n - 1)
                    if n > last and not grown:
                        break
                    reach[n], last = grown | (reach[n] if n <= last else ZERO), max(last, n)
                break
            top = min(last + 1, longest)
            for n in range(top, shortest, -1):
                kept = reach[n] if repeat >= least and n <= last else ZERO
                reach[n] = kept | (reach[n - 1] & window(planes, plane, base + n - 1))
            shortest, last = shortest + (repeat < least), top
            while last >= shortest and not reach[last]:
                last -= 1
            if last < shortest:
                return 1, 0
    return shortest, last


@kernel
def mark_region(planes: Bits, plane: int, real: int, lines: int, region: int, row: int) -> None:
    """Mark in `planes[row]` the boundaries whose region has a token of `planes[plane]`.

    `real` is the plane of all tokens, and `lines` that of each line's first position.
    """
    size, target, hits, tokens = planes.shape[1], planes[row], planes[plane], planes[real]
    if region == BEFORE:
        target[0] = _shortly_after(ZERO, hits[0], ZERO, tokens[0])
        for word in range(size - 1):
            pairs = hits[word], hits[word + 1], tokens[word], tokens[word + 1]
            target[word + 1] = _shortly_after(*pairs)
        return
    if region == AFTER:
        target[size - 1] = _shortly_before(hits[size - 1], ZERO, tokens[size - 1], ZERO)
        for word in range(size - 1):
            target[word] = _shortly_before(
                hits[word], hits[word + 1], tokens[word], tokens[word + 1]
            )
        return
    for word in range(size):
        target[word] = ZERO
    edges, flip = (real, FULL) if region == DOCUMENT else (lines, ZERO)
    for word in range(size):
        found = hits[word] & (planes[lines, word] if region == HEAD else FULL)
        while found & ~target[word]:
            _fill_segment(planes, edges, flip, word, lowest(found & ~target[word]), row)


@helper
def _shortly_after(
    earlier: np.uint64, hits: np.uint64, earlier_tokens: np.uint64, tokens: np.uint64
) -> np.uint64:
    """Mark a word's boundaries that follow a hit within the window, with only tokens between."""
    found = ZERO
    for distance in range(WINDOW, 0, -1):
        up, down = np.uint64(distance), np.uint64(64 - distance)
        found &= (tokens << up) | (earlier_tokens >> down)
        found |= (hits << up) | (earlier >> down)
    return found


@helper
def _shortly_before(
    hits: np.uint64, later: np.uint64, tokens: np.uint64, later_tokens: np.uint64
) -> np.uint64:
    found = ZERO
    for distance in range(WINDOW - 1, 0, -1):
        down, up = np.uint64(distance), np.uint64(64 - distance)
        found &= (tokens >> down) | (later_tokens << up)
        found |= (hits >> down) | (later << up)
    return (found & tokens) | hits


@helper
def _fill_segment(planes: Bits, edges: int, flip: np.uint64, word: int, bit: int, row: int) -> None:
    """Set the bits from the last edge at or before a position, up to the next edge."""
    above = ~ONE << np.uint64(bit)
    at, mask = word, above
    while at < planes.shape[1]:
        ahead = (planes[edges, at] ^ flip) & mask
        planes[row, at] |= mask & (ahead - ONE) & ~ahead
        if ahead:
            break
        at, mask = at + 1, FULL
    at, mask = word, ~above
    while at >= 0:
        behind = (planes[edges, at] ^ flip) & mask
        for shift in (1, 2, 4, 8, 16, 32):
            behind |= behind >> np.uint64(shift)
        planes[row, at] |= mask & ~(behind >> ONE)
        if behind:
            break
        at, mask = at - 1, FULL
