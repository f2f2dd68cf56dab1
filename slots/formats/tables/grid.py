"""What each kind of table file is reduced to."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

# Each row with the number that the user would find it by.
Rows = Iterator[tuple[int, Sequence[Any]]]


class Grid(NamedTuple):
    """A file's rows, header included. Only Parquet has `types`, and its header comes first."""

    rows: Rows
    delimiter: str = ","
    bom: bool = True
    types: tuple[Any, ...] = ()
