"""Excel workbooks as rows, and rows as a workbook."""

import datetime
import io
import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

from rapier.errors import RapierError
from rapier.labels import spell
from slots.formats import streams
from slots.formats.records import Notes, ReadOptions, name_key
from slots.formats.tables.cells import cell_text
from slots.formats.tables.grid import Grid, Rows
from slots.formats.tables.header import SAMPLE_ROWS, find_header, is_blank, names_text

CELL_CHARACTERS = 32_767
SHEET_ROWS = 1_048_576
_UNZIPPED_BYTES = 4 * streams.FILE_BYTES
# The format writes the characters that XML forbids as _x000C_; openpyxl leaves that to us.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    SyntaxError,
    TypeError,
    ValueError,
)


@contextmanager
def open_workbook(stream: io.BufferedReader, options: ReadOptions, notes: Notes) -> Iterator[Grid]:
    openpyxl = streams.require("openpyxl", "xlsx")
    content = io.BytesIO(streams.read_bytes(stream, streams.FILE_BYTES))
    with _reading(), zipfile.ZipFile(content) as archive:
        if sum(part.file_size for part in archive.infolist()) > _UNZIPPED_BYTES:
            raise RapierError(f"it unpacks to over {_UNZIPPED_BYTES:,} bytes. Split it.")
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
    with closing(workbook):
        yield Grid(_rows(_choose_sheet(workbook.worksheets, options, notes)))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # They are about styles and extensions, which are not read.
            warnings.filterwarnings("ignore", module="openpyxl")
            yield
    except RapierError:
        raise
    except (*_DAMAGE, OSError):
        raise RapierError(
            "it is not an XLSX workbook, or is damaged or has a password. Save it again as XLSX."
        ) from None


def _choose_sheet(sheets: Sequence[Any], options: ReadOptions, notes: Notes) -> Any:
    if options.sheet is not None:
        for sheet in sheets:
            if name_key(sheet.title) == name_key(options.sheet):
                return sheet
        titles = ", ".join(sheet.title for sheet in sheets)
        raise RapierError(f"it has no sheet {options.sheet!r}. Give --sheet one of: {titles}.")
    if len(sheets) == 1:
        return sheets[0]
    ranks = {}
    for sheet in sheets:
        rows = [row for _, row in islice(_rows(sheet), SAMPLE_ROWS) if not all(map(is_blank, row))]
        if rows:
            named = names_text(rows[find_header(rows, options)], options)
            size = sum(len(cell_text(cell)) for row in rows for cell in row)
            ranks[sheet] = (sheet.sheet_state == "visible", named, 0 if named else size)
    if not ranks:
        raise RapierError("all of its sheets are empty. Check the file.")
    chosen = max(ranks, key=ranks.__getitem__)
    if len(ranks) > 1:
        others = ", ".join(f'"{sheet.title}"' for sheet in ranks if sheet is not chosen)
        notes(f'Reading the sheet "{chosen.title}" and not {others}; --sheet names another.')
    return chosen


def _rows(sheet: Any) -> Rows:
    # Some programs record a size that is too small, and rows would be lost.
    sheet.reset_dimensions()
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _reading():
            batch = [(number, [_value(cell) for cell in row]) for number, row in islice(rows, 256)]
        if not batch:
            return
        yield from batch


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime.timedelta) and value.days == 0:
        return (datetime.datetime.min + value).time()
    if type(value) in (int, float):
        # The user sees 15% and 02134, and so does the text.
        shown = cell.number_format or ""
        if shown.endswith("%"):
            return f"{spell(value * 100)}%"
        if len(shown) > 1 and not shown.strip("0") and type(value) is int:
            return str(value).zfill(len(shown))
    return value


class Sheet:
    """A workbook being written, in which text is never a formula."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._workbook = streams.require("openpyxl", "xlsx").Workbook(write_only=True)
        self._cell = streams.require("openpyxl.cell", "xlsx").WriteOnlyCell
        self._letter = streams.require("openpyxl.utils", "xlsx").get_column_letter
        self._sheet = self._workbook.create_sheet("Results")
        self._sheet.freeze_panes = "A2"
        self._stream, self._rows = stream, 0

    def append(self, row: Sequence[Any]) -> None:
        if not self._rows:
            # At the default width, "city_confidence" reads "city_conf".
            for column, name in enumerate(row, 1):
                width = min(40, max(18, len(cell_text(name)) + 2))
                self._sheet.column_dimensions[self._letter(column)].width = width
        self._rows += 1
        if self._rows > SHEET_ROWS:
            raise RapierError(f"a sheet holds only {SHEET_ROWS:,} rows. Write CSV or Parquet.")
        self._sheet.append([self._written(value) for value in row])

    def _written(self, value: Any) -> Any:
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat() if getattr(value, "tzinfo", None) else value
        # Excel keeps 15 digits, and would change a longer id.
        if isinstance(value, int | float) and abs(value) < 1e15 and math.isfinite(value):
            return value
        text = _FORBIDDEN.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))
        if not text:
            return None
        cell = self._cell(self._sheet, text[:CELL_CHARACTERS])
        cell.data_type = "s"
        if text[0] in "=+-@":
            cell.quotePrefix = True
        return cell

    def close(self) -> None:
        self._workbook.save(self._stream)

    def abandon(self) -> None:
        self._sheet.close()
