"""CSV and TSV files as rows."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import IO, Any

from rapier.errors import RapierError
from rapier.limits import DOCUMENT_CHARACTERS
from slots.formats import streams
from slots.formats.records import ReadOptions
from slots.formats.sources import Source
from slots.formats.tables.grid import Grid, Rows
from slots.formats.tables.header import SAMPLE_ROWS, find_header, names_text

_SAMPLE_LINES = 2_000


@contextmanager
def open_delimited(
    stream: io.BufferedReader, source: Source, options: ReadOptions
) -> Iterator[Grid]:
    csv.field_size_limit(max(csv.field_size_limit(), DOCUMENT_CHARACTERS))
    bom = stream.peek(3).startswith(b"\xef\xbb\xbf") or options.encoding is not None
    with streams.open_text(stream, options.encoding) as text:
        lines = _lines(text)
        sample = list(islice(lines, _SAMPLE_LINES))
        delimiters = "\t,;|" if source.format == "tsv" else ",;\t|"
        # Excel's own way to name the delimiter.
        if sample and (stated := re.match(r'"?sep=(.)"?\W*$', sample[0])):
            delimiters, sample[0] = stated[1], "\n"
        dialects = [
            {"delimiter": delimiter, "quoting": quoting, "skipinitialspace": padded}
            for delimiter in delimiters
            # Scripts write TSV without quoting, even when a text starts with a quotation mark.
            for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE)[: 1 + (delimiter == "\t")]
            for padded in (False, True)
        ]
        dialect = max(dialects, key=lambda dialect: _fit(sample, dialect, options))
        yield Grid(_rows(chain(sample, lines), dialect), str(dialect["delimiter"]), bom)


def _lines(text: IO[str]) -> Iterator[str]:
    for line in iter(partial(text.readline, streams.DOCUMENT_BYTES), ""):
        if len(line) >= streams.DOCUMENT_BYTES:
            raise RapierError(f"a line has over {streams.DOCUMENT_BYTES:,} characters. Split it.")
        yield line


def _fit(sample: list[str], dialect: dict[str, Any], options: ReadOptions) -> tuple[float, ...]:
    """Score a dialect by whether it gives a header, and then rows as wide as that."""
    rows: list[list[str]] = []
    broken = True
    reader = csv.reader(sample, strict=True, **dialect)
    with suppress(csv.Error):
        for row in islice(filter(any, reader), SAMPLE_ROWS):
            rows.append(row)
        broken = False
    if not rows:
        return (0,)
    header, *body = rows[find_header(rows, options) :]
    # Under the wrong quoting, names keep their quotation marks.
    clean = not any(name.strip().startswith('"') for name in header)
    even = sum(len(row) == len(header) for row in body) / len(body) if body else 0
    named = names_text(header, options)
    whole = not broken or reader.line_num == _SAMPLE_LINES
    wide = len(header) > 1 and sum(len(row) > 1 for row in rows) > len(rows) / 2
    return named, named or wide, clean, even + whole / 4, len(header)


def _rows(lines: Iterator[str], dialect: dict[str, Any]) -> Rows:
    reader = csv.reader(lines, strict=True, **dialect)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise RapierError(
                f"line {line}: a cell has over {DOCUMENT_CHARACTERS:,} characters. Split it."
            ) from None
        raise RapierError(
            f"line {line}: a quoted cell does not end where it should. Close its quotes, and "
            "double each quotation mark inside it."
        ) from None
