"""Results as a table: the user's own rows, the blanks filled, and a confidence for each slot."""

import codecs
import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson

from rapier.errors import RapierError
from rapier.files import PathLike
from rapier.labels.templates import is_absent
from rapier.results import Fill, Relation
from slots.formats.jsonl import relation_object
from slots.formats.records import Notes, Record, Table, counted, name_key
from slots.formats.tables.cells import cell_text, guard, join_values
from slots.formats.tables.header import ERROR_COLUMN, RELATIONS_COLUMN, is_blank
from slots.formats.tables.parquet import ParquetSheet
from slots.formats.tables.xlsx import CELL_CHARACTERS, Sheet

_PLAIN = Table("", ("id", "text"), text=1, id=0)
_EMPTY = ("NA", "NaN", "nan", "NULL", "null")


class _Delimited:
    def __init__(self, stream: IO[bytes], delimiter: str, bom: bool) -> None:
        # Without a BOM, Excel does not read a CSV file as UTF-8.
        stream.write(codecs.BOM_UTF8 if bom else b"")
        self._writer = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=delimiter)

    def append(self, row: Sequence[Any]) -> None:
        self._writer.writerow([guard(cell_text(cell)) for cell in row])

    def close(self) -> None:
        """Every row is already written."""

    abandon = close


class TableWriter:
    """Writes rows under the columns of the first record's table, and those that it adds."""

    def __init__(
        self,
        stream: IO[bytes],
        kind: str,
        path: PathLike | None,
        slots: Sequence[str],
        relations: bool,
    ) -> None:
        self._stream, self._kind, self._path = stream, kind, path
        self._slots, self._relations = slots, relations
        self._table = _PLAIN
        self._columns: list[str] = []
        self._places: dict[Table, list[int]] = {}
        self._slot_columns: dict[str, tuple[int, int]] = {}
        self._lists: set[int] = set()
        self._sheet: Sheet | ParquetSheet | _Delimited | None = None
        self._early: list[Record] = []
        self.cut = 0

    def write(
        self, record: Record, fills: Sequence[Fill], relations: Sequence[Relation] | None = None
    ) -> None:
        if self._sheet is None and record.error and not record.row:
            # An unreadable first file says nothing about the columns of the rest.
            self._early.append(record)
            return
        sheet = self._sheet or self._start(record.row.table if record.row else _PLAIN)
        row = self._own_cells(record)
        for slot, (value_at, confidence_at) in self._slot_columns.items():
            cell = row[value_at]
            found = [fill for fill in fills if fill.slot == slot]
            if found and (is_blank(cell) or is_absent(cell) or cell in _EMPTY):
                values = list(dict.fromkeys(fill.text for fill in found))
                row[value_at] = (
                    values if value_at in self._lists else join_values(values, record.text)
                )
                row[confidence_at] = round(float(min(fill.confidence for fill in found)), 4)
        if self._relations and not record.error and is_blank(row[self._relations_at]):
            objects = [relation_object(relation) for relation in relations or ()]
            row[self._relations_at] = orjson.dumps(
                objects, option=orjson.OPT_SERIALIZE_NUMPY
            ).decode()
        row[self._error_at] = record.error
        if self._kind == "xlsx" and any(
            isinstance(c, str) and len(c) > CELL_CHARACTERS for c in row
        ):
            row[self._error_at] = (
                record.error or f"A cell is cut to Excel's {CELL_CHARACTERS:,} characters."
            )
            self.cut += 1
        sheet.append(row)

    def _column(self, name: str) -> int:
        """Return the position of a column, which is added if the user's table lacks it."""
        for at, column in enumerate(self._columns):
            if name_key(column) == name_key(name) and at not in (self._table.text, self._table.id):
                return at
        if name_key(name) in map(name_key, self._columns):
            return self._column(f"{name}_value")
        self._columns.append(name)
        return len(self._columns) - 1

    def _start(self, table: Table) -> Sheet | ParquetSheet | _Delimited:
        self._table, self._columns = table, list(table.columns)
        for slot in self._slots:
            self._slot_columns[slot] = self._column(slot), self._column(f"{slot}_confidence")
        self._relations_at = self._column(RELATIONS_COLUMN) if self._relations else -1
        self._error_at = self._column(ERROR_COLUMN)
        sheet: Sheet | ParquetSheet | _Delimited
        if self._kind == "parquet":
            sheet = ParquetSheet(self._stream, self._columns, self._types())
        else:
            delimiter = "\t" if self._kind == "tsv" else ";" if table.delimiter == ";" else ","
            bom = table.bom and self._path is not None
            sheet = (
                Sheet(self._stream)
                if self._kind == "xlsx"
                else _Delimited(self._stream, delimiter, bom)
            )
            sheet.append(self._columns)
        self._sheet = sheet
        for record in self._early:
            self.write(record, ())
        return sheet

    def _types(self) -> list[Any]:
        types: list[Any] = [*self._table.types]
        types += [None] * (len(self._columns) - len(types))
        for value_at, confidence_at in self._slot_columns.values():
            if str(types[value_at]).endswith("string>") and "list<" in str(types[value_at]):
                self._lists.add(value_at)
            else:
                types[value_at] = None
            types[confidence_at] = float
        types[self._error_at] = None
        return types

    def _own_cells(self, record: Record) -> list[Any]:
        row: list[Any] = [None] * len(self._columns)
        if record.row:
            table, cells = record.row
            if table not in self._places:
                self._places[table] = self._match_columns(table)
            for at, cell in zip(self._places[table], cells, strict=True):
                row[at] = cell
        else:
            row[self._table.text] = record.text
            if self._table.id is not None:
                row[self._table.id] = record.id
            for slot, values in (record.fields or {}).items():
                if slot in self._slot_columns:
                    cell = join_values([cell_text(value) for value in values], record.text)
                    row[self._slot_columns[slot][0]] = cell or "-"
        return row

    def _match_columns(self, table: Table) -> list[int]:
        if (
            self._kind == "xlsx"
            and self._path
            and Path(self._path).resolve() == Path(table.path).resolve()
        ):
            raise RapierError(
                f"writing over {table.path} would lose its formatting and other sheets. "
                "Give -o another name."
            )
        free: list[str | None] = [name_key(column) for column in self._columns]
        places = []
        for column in table.columns:
            if name_key(column) not in free:
                raise RapierError(
                    f'{table.path} has a column "{column}" that the first input lacks. '
                    "Write it to a table of its own, or write JSON Lines."
                )
            places.append(free.index(name_key(column)))
            free[places[-1]] = None
        return places

    def close(self) -> None:
        (self._sheet or self._start(_PLAIN)).close()

    def abandon(self) -> None:
        if self._sheet:
            self._sheet.abandon()


@contextmanager
def open_table(
    stream: IO[bytes],
    kind: str,
    path: PathLike | None,
    slots: Sequence[str],
    relations: bool,
    notes: Notes,
) -> Iterator[TableWriter]:
    writer = TableWriter(stream, kind, path, slots, relations)
    try:
        yield writer
    except BaseException:
        writer.abandon()
        raise
    writer.close()
    if writer.cut:
        notes(
            f"{path}: Excel holds {CELL_CHARACTERS:,} characters in a cell, so a text is cut short "
            f"in {counted(writer.cut, 'row')}. CSV and Parquet keep it whole."
        )
