"""Numbers for attribute values (symbols) and for the sets of them that tokens share (bundles)."""

from collections.abc import Iterable

import numpy as np

from rapier.arrays import Bits, Bytes, Ints, helper, kernel, with_room
from rapier.attributes import ATTRIBUTES
from rapier.lexicon.strings import (
    SEED,
    digest_of,
    encoded,
    mixed,
    new_table,
    row_of,
    table_with_room,
    value_at,
)

Symbol = tuple[str, str]  # An attribute and one of its values.
# The symbols' numbers by digest; their names; and how many symbols, and bytes of names, there are.
Symbols = tuple[Bits, Bytes, Ints]

NUMBERS = {attribute: number for number, attribute in enumerate(ATTRIBUTES)}
_MOST_BUNDLES, _MOST_BYTES = 400_000, 32_000_000
_END = 0xFF  # A name is its attribute's number, its value and this byte, which UTF-8 never has.


class Vocabulary:
    """Bundle `b` holds the symbols `members[first[b]:first[b + 1]]`. Bundle 0 is empty.

    Both numberings only grow, so whatever is worked out for a bundle stays true.
    """

    def __init__(self) -> None:
        self._table, self._text = new_table(1 << 12), np.zeros(1 << 16, np.uint8)
        self._used = np.zeros(2, np.int64)
        self._asked: dict[Symbol, int] = {}
        self._named_bytes = 0
        self._names: list[Symbol] = []
        self._bundles: dict[tuple[Symbol, ...], int] = {(): 0}
        self.size = 1
        self.first: Ints = np.zeros(1024, np.int64)
        self.members: Ints = np.zeros(8192, np.int32)

    def symbols(self, attribute: str, values: Iterable[str]) -> list[int]:
        """Number these values of an attribute."""
        return [self._symbol((attribute, value)) for value in values]

    def _symbol(self, symbol: Symbol) -> int:
        if symbol not in self._asked:
            value = encoded(symbol[1])
            self._asked[symbol] = _number(self.room_for(1, len(value)), NUMBERS[symbol[0]], value)
        return self._asked[symbol]

    def room_for(self, count: int, length: int) -> Symbols:
        """Return what `number_symbol` needs to add `count` values of `length` bytes in all."""
        symbols, used = self._used.tolist()
        self._table = table_with_room(self._table, symbols + count)
        self._text = with_room(self._text, used + length + 2 * count)
        return self._table, self._text, self._used

    @property
    def full(self) -> bool:
        """Whether a stream of documents should start afresh, so that its memory stays bounded."""
        return self.size > _MOST_BUNDLES or self._used.item(1) > _MOST_BYTES

    @property
    def symbol_count(self) -> int:
        return int(self._used[0])

    def names(self) -> list[Symbol]:
        """Return each symbol's attribute and value, by its number."""
        if len(self._names) < self._used[0]:
            fresh = self._text[self._named_bytes : self._used[1] - 1].tobytes().split(bytes([_END]))
            attributes = list(ATTRIBUTES)
            names = [(attributes[n[0]], n[1:].decode(errors="surrogatepass")) for n in fresh]
            self._names, self._named_bytes = self._names + names, int(self._used[1])
        return self._names

    def bundle(self, *symbols: Symbol) -> int:
        """Number one set of symbols; the same symbols in the same order get the same number."""
        if symbols not in self._bundles:
            members = list(map(self._symbol, symbols))
            sizes = np.array([len(members)], np.int32)
            self._bundles[symbols] = self.extend(sizes, np.array(members, np.int32))
        return self._bundles[symbols]

    def extend(self, sizes: Ints, members: Ints) -> int:
        """Add bundles of these sizes, and return the number of the first."""
        start = self.open_bundles(len(sizes), len(members))
        _append(self.first, self.members, start, sizes, members)
        return start

    def open_bundles(self, count: int, members: int) -> int:
        """Add bundles for the caller to fill with at most so many members; return the first."""
        start = self.size
        self.size += count
        self.first = with_room(self.first, self.size + 1)
        self.members = with_room(self.members, self.first.item(start) + members)
        return start

    def members_of(self, bundle: int) -> list[int]:
        found: list[int] = self.members[self.first[bundle] : self.first[bundle + 1]].tolist()
        return found


@helper
def digest_symbol(attribute: int, value: Bytes) -> np.uint64:
    return digest_of(value, mixed(SEED, np.uint64(attribute)))


@helper
def number_symbol(symbols: Symbols, attribute: int, value: Bytes) -> int:
    """Return the number of a value of one of the attributes in `NUMBERS`."""
    table, text, used = symbols
    digest = digest_symbol(attribute, value)
    row = row_of(table, digest)
    if not table[row, 0]:
        table[row, 0], table[row, 1] = digest, used[0]
        start = used[1]
        text[start], text[start + len(value) + 1] = attribute, _END
        for at in range(len(value)):
            text[start + at + 1] = value[at]
        used[0], used[1] = used[0] + 1, start + len(value) + 2
    return value_at(table, row)


@kernel
def _number(symbols: Symbols, attribute: int, value: Bytes) -> int:
    return number_symbol(symbols, attribute, value)


@kernel
def _append(first: Ints, members: Ints, start: int, sizes: Ints, added: Ints) -> None:
    for i in range(len(added)):
        members[first[start] + i] = added[i]
    for i in range(len(sizes)):
        first[start + i + 1] = first[start + i] + sizes[i]
