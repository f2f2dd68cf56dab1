"""A table's rows as records."""

import io
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.labels.folding import Folded
from rapier.results import Value
from slots.formats import streams
from slots.formats.conll import is_conll, read_conll
from slots.formats.dialects import TRUTH, record_of
from slots.formats.documents import document_text
from slots.formats.jsonl import parse_json
from slots.formats.records import (
    Notes,
    ReadOptions,
    Record,
    Row,
    Table,
    check_size,
    failed,
    name_key,
)
from slots.formats.sources import SUFFIXES, Source, split_name
from slots.formats.tables import header
from slots.formats.tables.cells import cell_text, cell_values, unguard
from slots.formats.tables.delimited import open_delimited
from slots.formats.tables.grid import Grid
from slots.formats.tables.header import is_blank
from slots.formats.tables.parquet import open_parquet
from slots.formats.tables.xlsx import open_workbook


def read_table(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Record]:
    def note(remark: str) -> None:
        notes(f"{source.origin.name}: {remark}")

    with streams.open_bytes(source.file) as stream:
        head = stream.peek(streams.HEAD_BYTES).decode("utf-8-sig", "replace")
        if source.format == "tsv" and options.format is None and is_conll(head):
            content = streams.read_bytes(stream, streams.FILE_BYTES)
            yield from read_conll(streams.decode(content, options.encoding), source.origin)
            return
        with _open_grid(stream, source, options, note) as grid:
            yield from _records(grid, source, options, note)


def _open_grid(
    stream: io.BufferedReader, source: Source, options: ReadOptions, notes: Notes
) -> AbstractContextManager[Grid]:
    if source.format == "parquet":
        return open_parquet(stream)
    if source.format == "xlsx" or stream.peek(4).startswith(b"PK\x03\x04"):
        return open_workbook(stream, options, notes)
    return open_delimited(stream, source, options)


def _records(grid: Grid, source: Source, options: ReadOptions, notes: Notes) -> Iterator[Record]:
    rows = (row for row in grid.rows if not all(map(is_blank, row[1])))
    sample = list(islice(rows, header.SAMPLE_ROWS))
    if not sample:
        return
    top = 0 if grid.types else header.find_header([cells for _, cells in sample], options)
    names, body = sample[top][1], sample[top + 1 :]
    if top:
        notes(f"Row {sample[top][0]} is taken as the header, and what is above it as a title.")
    reader = _RowReader(grid, source, names, [cells for _, cells in body], options, notes)
    # Tables that were joined end to end repeat their header.
    data = ((line, cells) for line, cells in chain(body, rows) if cells != names or not names[1:])
    for number, (line, cells) in enumerate(data, 1):
        yield reader.record(
            cells, f"{source.origin.prefix}{number}", f"{source.origin.name}:{line}"
        )


class _RowReader:
    def __init__(
        self,
        grid: Grid,
        source: Source,
        names: Sequence[Any],
        sample: Sequence[Sequence[Any]],
        options: ReadOptions,
        notes: Notes,
    ) -> None:
        self.options = options
        self.delimited = source.format in ("csv", "tsv")
        columns = [cell_text(name) for name in names]
        if not self.delimited:
            columns += [""] * (max(map(len, sample), default=0) - len(columns))
        keys = [name_key(column) for column in columns]
        self.guarded = self.delimited and header.ERROR_COLUMN in keys
        if self.guarded:
            columns = [unguard(column) for column in columns]
        text = header.choose_text(source.path, columns, sample, options, notes)
        name = header.choose_id(columns, options)
        slots = header.choose_slots(columns, {text, name}, options)
        self.table = Table(
            source.path, tuple(columns), text, name, slots, grid.delimiter, grid.bom, grid.types
        )
        self.files = header.holds_file_names(
            keys[text], [row[text] for row in sample if row[text:]]
        )
        self.relevant = keys.index("relevant") if "relevant" in keys else None
        ours = header.ERROR_COLUMN in keys and header.RELATIONS_COLUMN in keys
        self.relations = keys.index(header.RELATIONS_COLUMN) if ours else None

    def record(self, given: Sequence[Any], name: str, place: str) -> Record:
        table, width = self.table, len(self.table.columns)
        if self.guarded:
            given = [unguard(cell) if isinstance(cell, str) else cell for cell in given]
        cells = (*given[:width], *[None] * (width - len(given)))
        row, text = Row(table, cells), cell_text(cells[table.text])
        if table.id is not None and not is_blank(cells[table.id]):
            name = cell_text(cells[table.id]).strip()
        elif self.files and text.strip():
            name = text.strip()
        try:
            if self.delimited and not all(map(is_blank, given[width:])):
                raise RapierError(
                    f"the row has {len(given)} cells and the header {width}. Name every column, "
                    f"and put quotes around a cell that has {table.delimiter!r} in it."
                )
            if self.files and text.strip():
                text = self._file_text(text)
            record = Record(name, check_size(text), source=place, row=row)
            return self._labelled(record, cells) if self.options.labels else record
        except RapierError as error:
            return attrs.evolve(failed(name, place, error), row=row)

    def _file_text(self, name: str) -> str:
        path = header.locate_file(self.table.path, name)
        kind = SUFFIXES.get(split_name(str(path))[1], "text")
        try:
            if "\0" in name or not path.is_file():
                raise RapierError("there is no such file. Name it from the table's own folder.")
            return document_text(str(path), kind, self.options.encoding)
        except (RapierError, OSError) as error:
            raise RapierError(f"{path}: {error}") from None

    def _labelled(self, record: Record, cells: Sequence[Any]) -> Record:
        changes: dict[str, Any] = {}
        if self.relevant is not None:
            changes["relevant"] = TRUTH.get(cell_text(cells[self.relevant]).strip().lower())
        if self.relations is not None and not is_blank(cells[self.relations]):
            item = {"text": record.text, "relations": parse_json(cell_text(cells[self.relations]))}
            parsed = record_of(item, record.id, record.source, ReadOptions())
            changes |= {
                "relations": parsed.relations,
                "problems": parsed.problems,
                "error": parsed.error,
            }
        filled = [
            (slot, cells[at]) for at, slot in self.table.slots.items() if not is_blank(cells[at])
        ]
        if filled and not record.text.strip():
            # A line of totals, or a remark under the table.
            changes["skipped"] = "textless"
        elif filled:
            document, fields = Folded(record.text), dict[str, list[Value]]()
            for slot, cell in filled:
                if (values := cell_values(cell, document)) is not None:
                    fields.setdefault(slot, []).extend(values)
            changes["fields"] = fields or None
        return attrs.evolve(record, **changes) if changes else record
