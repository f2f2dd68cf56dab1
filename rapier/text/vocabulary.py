"""Numbers for attribute values (symbols) and for the sets of them that tokens share (bundles)."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from rapier.arrays import Ints, kernel, with_room

Symbol = tuple[str, str]  # An attribute and one of its values.


class Vocabulary:
    """Bundle `b` holds the symbols `members[first[b]:first[b + 1]]`. Bundle 0 is empty.

    Both numberings only grow, so whatever is worked out for a bundle stays true.
    """

    def __init__(self) -> None:
        self._next = itertools.count().__next__
        self._symbols: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(self._next))
        self._names: list[Symbol] = []
        self._bundles: dict[tuple[Symbol, ...], int] = {(): 0}
        self.size = 1
        self.first: Ints = np.zeros(1024, np.int64)
        self.members: Ints = np.zeros(8192, np.int32)

    def symbols(self, attribute: str, values: Iterable[str]) -> list[int]:
        """Number these values of an attribute."""
        return list(map(self._symbols[attribute].__getitem__, values))

    def names(self) -> list[Symbol]:
        """Return each symbol's attribute and value, by its number."""
        count = sum(map(len, self._symbols.values()))
        if count != len(self._names):
            self._names = [("", "")] * count
            for attribute, numbers in self._symbols.items():
                for value, number in numbers.items():
                    self._names[number] = attribute, value
        return self._names

    def bundle(self, *symbols: Symbol) -> int:
        """Number one set of symbols; the same symbols in the same order get the same number."""
        if symbols not in self._bundles:
            members = [self._symbols[attribute][value] for attribute, value in symbols]
            sizes = np.array([len(members)], np.int32)
            self._bundles[symbols] = self.extend(sizes, np.array(members, np.int32))
        return self._bundles[symbols]

    def extend(self, sizes: Ints, members: Ints) -> int:
        """Add bundles of these sizes, and return the number of the first."""
        start = self.size
        self.size += len(sizes)
        self.first = with_room(self.first, self.size + 1)
        self.members = with_room(self.members, self.first[start] + len(members))
        _append(self.first, self.members, start, sizes, members)
        return start

    def members_of(self, bundle: int) -> list[int]:
        found: list[int] = self.members[self.first[bundle] : self.first[bundle + 1]].tolist()
        return found


@kernel
def _append(first: Ints, members: Ints, start: int, sizes: Ints, added: Ints) -> None:
    for i in range(len(added)):
        members[first[start] + i] = added[i]
    for i in range(len(sizes)):
        first[start + i + 1] = first[start + i] + sizes[i]
