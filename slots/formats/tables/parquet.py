"""Parquet files as rows, and rows as a Parquet file."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from rapier.errors import RapierError
from slots.formats import streams
from slots.formats.tables.cells import cell_text
from slots.formats.tables.grid import Grid, Rows

_BATCH_ROWS = 2_048


@contextmanager
def open_parquet(stream: io.BufferedReader) -> Iterator[Grid]:
    arrow, parquet = (
        streams.require("pyarrow", "parquet"),
        streams.require("pyarrow.parquet", "parquet"),
    )
    on_disk = isinstance(stream.raw, io.FileIO) and stream.seekable()
    content = stream if on_disk else io.BytesIO(streams.read_bytes(stream, streams.FILE_BYTES))
    try:
        file = parquet.ParquetFile(content)
        yield Grid(_rows(file), types=tuple(file.schema_arrow.types))
    except (arrow.ArrowException, OSError, UnicodeError):
        raise RapierError("it is not a Parquet file, or is damaged. Get a whole copy.") from None


def _rows(file: Any) -> Rows:
    yield 0, file.schema_arrow.names
    batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
    columns = ([column.to_pylist() for column in batch.columns] for batch in batches)
    yield from enumerate((row for batch in columns for row in zip(*batch, strict=True)), 1)


class ParquetSheet:
    """A Parquet file being written. A column's type is Arrow's, `float`, or None for text."""

    def __init__(self, stream: IO[bytes], columns: Sequence[str], types: Sequence[Any]) -> None:
        self._arrow = arrow = streams.require("pyarrow", "parquet")
        plain = {None: arrow.string(), float: arrow.float64()}
        self._types = types
        fields = [(name, plain.get(kind, kind)) for name, kind in zip(columns, types, strict=True)]
        self._schema = arrow.schema(fields)
        self._file = streams.require("pyarrow.parquet", "parquet").ParquetWriter(
            stream, self._schema
        )
        self._rows: list[Sequence[Any]] = []

    def append(self, row: Sequence[Any]) -> None:
        self._rows.append(row)
        if len(self._rows) >= _BATCH_ROWS:
            self._flush()

    def _flush(self) -> None:
        arrays = []
        for at, (field, kind) in enumerate(zip(self._schema, self._types, strict=True)):
            cells = [row[at] for row in self._rows]
            try:
                if kind is None:
                    cells = [cell if cell is None else cell_text(cell) for cell in cells]
                elif kind is float:
                    cells = [None if cell in (None, "") else float(cell) for cell in cells]
                arrays.append(self._arrow.array(cells, field.type))
            except (self._arrow.ArrowException, ValueError, TypeError):
                raise RapierError(
                    f'the column "{field.name}" has values of several types. Write CSV instead.'
                ) from None
        self._file.write_table(self._arrow.Table.from_arrays(arrays, schema=self._schema))
        self._rows = []

    def close(self) -> None:
        self._flush()
        self._file.close()

    def abandon(self) -> None:
        self._file.close()
