"""Strings for kernels: arrays of UTF-8, their 64-bit digests, and tables that look those up."""

from typing import NamedTuple

import numpy as np

from rapier.arrays import AHEAD, Bits, Bytes, Ints, fetch, helper, inlined, kernel

SEED = np.uint64(0)


class Strings(NamedTuple):
    """Numbered strings. Each is followed by a line break in `text`, and `table` finds it."""

    text: Bytes
    starts: Ints
    table: Bits


def encoded(text: str) -> Bytes:
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def listed(*strings: str) -> tuple[Bytes, ...]:
    """Return a few constants in a form that a kernel can index."""
    return tuple(map(encoded, strings))


def indexed(lines: bytes, step: int = 1) -> Strings:
    """Number these lines, and enter every `step`th in a table."""
    text = np.frombuffer(lines + b"\n", np.uint8)
    count = int(np.count_nonzero(text == 10))
    strings = Strings(text, np.empty(count + 1, np.int32), new_table(count // step + 1))
    _index(*strings, step)
    return strings


def new_table(size: int) -> Bits:
    """Return an open-addressed table of digests and their values, with room for `size`."""
    return np.zeros((1 << (2 * size - 1).bit_length(), 2), np.uint64)


def table_with_room(table: Bits, size: int) -> Bits:
    """Return `table`, or a larger copy if it has no room for `size` digests."""
    if 2 * size <= len(table):
        return table
    larger = new_table(size + min(size, 1 << 16))  # A small table grows fourfold.
    _copy(table, larger)
    return larger


@helper
def mixed(digest: np.uint64, character: np.uint64) -> np.uint64:
    """Return the digest of a string that is one character longer."""
    digest = (digest ^ (character + np.uint64(0x9E3779B9))) * np.uint64(0xFF51AFD7ED558CCD)
    return digest << np.uint64(32) | digest >> np.uint64(32)


@helper
def digest_of(string: Bytes, digest: np.uint64) -> np.uint64:
    """Continue a digest, or start one from `SEED`."""
    for byte in string:
        digest = mixed(digest, np.uint64(byte))
    return digest


@helper
def home_of(table: Bits, digest: np.uint64) -> np.uint64:
    """Return the first row to look in for a digest."""
    return (digest >> np.uint64(8)) & np.uint64(len(table) - 1)


@helper
def fetch_row(table: Bits, digest: np.uint64) -> None:
    fetch(table, home_of(table, digest))


@helper
def row_of(table: Bits, digest: np.uint64) -> np.uint64:
    """Find the row that holds a digest, or is free for it. Free rows hold 0."""
    mask, row = np.uint64(len(table) - 1), home_of(table, digest)
    while table[row, 0] != digest and table[row, 0] != 0:
        row = (row + np.uint64(1)) & mask
    return row


@helper
def value_at(table: Bits, row: np.uint64) -> int:
    return np.int64(table[row, 1])  # type: ignore[return-value]


@helper
def find(table: Bits, string: Bytes, digest: np.uint64 = SEED) -> int:
    """Return the number of a string, which may continue a `digest`, or -1."""
    row = row_of(table, digest_of(string, digest))
    return value_at(table, row) if table[row, 0] else -1


@inlined
def string_at(text: Bytes, starts: Ints, number: int) -> Bytes:
    return text[starts[number] : starts[number + 1] - 1]


@helper
def mark_lines(text: Bytes, starts: Ints) -> None:
    """Write where each line starts, and where one after the last would."""
    starts[0], line = 0, np.uint64(1)
    for at in range(len(text)):
        starts[line] = at + 1
        line += np.uint64(text[at] == 10)


@helper
def ends_with(string: Bytes, ending: Bytes) -> bool:
    same = len(ending) <= len(string)
    for back in range(1, len(ending) + 1):
        same = same and string[-back] == ending[-back]
    return same


@helper
def begins_character(byte: int) -> bool:
    return byte & 0xC0 != 0x80


@helper
def characters(string: Bytes) -> int:
    count = 0
    for byte in string:
        count += begins_character(byte)
    return count


@kernel
def _index(text: Bytes, starts: Ints, table: Bits, step: int) -> None:
    mark_lines(text, starts)
    digests = np.empty(AHEAD * step, np.uint64)
    for start in range(0, len(starts) - 1, AHEAD * step):
        stop = min(start + AHEAD * step, len(starts) - 1)
        for number in range(start, stop, step):
            digests[number - start] = digest_of(string_at(text, starts, number), SEED)
            fetch_row(table, digests[number - start])
        for number in range(start, stop, step):
            row = row_of(table, digests[number - start])
            table[row, 0], table[row, 1] = digests[number - start], number


@kernel
def _copy(table: Bits, larger: Bits) -> None:
    for old in range(len(table)):
        if table[old, 0]:
            row = row_of(larger, table[old, 0])
            larger[row, 0], larger[row, 1] = table[old, 0], table[old, 1]
