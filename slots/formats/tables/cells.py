"""The values in a cell, and cells that a spreadsheet must not take for formulas."""

import ast
import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import orjson

from rapier.labels import NONE_MARKS, spell
from rapier.labels.folding import Folded
from rapier.labels.search import find
from rapier.labels.templates import is_absent
from rapier.results import Value

# The surest first. The comma of 1,200 is not one.
SEPARATORS = (re.compile(r"[;|\r\n；]"), re.compile(r",(?!\d{3}\b)|(?<!\d),|[，、]|(?<= )/(?= )"))
# What R, pandas, SQL and Excel write for an empty cell.
_BLANKS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n"})
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_PLAIN = re.compile(r"\w[^;|,/\r\n；，、]*")
_HARMLESS = re.compile(r"-|[+-]?\d+(?:[.,]\d+)?")
# The most separators that one value may have in it, unless it is the whole cell.
_PIECES = 6


def guard(cell: str) -> str:
    """Put an apostrophe before a CSV cell that a spreadsheet would otherwise run."""
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        return orjson.dumps(cell, default=str).decode()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if is_absent(cell) else spell(cell)


def join_values(values: Sequence[str], text: str) -> str:
    """Write values in one cell so that `cell_values` gives them back."""
    joined = "; ".join(values)
    if not values or (all(map(_PLAIN.fullmatch, values)) and (len(values) == 1 or ";" not in text)):
        return joined
    if cell_values(joined, Folded(text)) == list(values):
        return joined
    return orjson.dumps(values).decode()


def cell_values(cell: Any, document: Folded) -> list[Value] | None:
    """Return a cell's values: none if it says so with "-", and None if it is blank."""
    if isinstance(cell, list):
        values = [_scalar(item) for item in cell if not is_absent(item)]
        return [value for value in values if value not in NONE_MARKS and value != ""]
    if is_absent(cell):
        return None
    value = _scalar(cell)
    if not isinstance(value, str):
        return [value]
    value = unguard(value)
    if value in NONE_MARKS:
        return []
    if not value or (value.lower() in _BLANKS and not _stands_in(document, value)):
        return None
    if value[0] == "[" and value[-1] == "]" and not find(document, value):
        # A list, as JSON or pandas writes one.
        for parse in (orjson.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(items := parse(value), list):
                    return cell_values(items, document)
    return list(dict.fromkeys(_split(value, document, SEPARATORS)))


def _stands_in(document: Folded, value: str) -> bool:
    return any(document.original[start:end] == value for start, end in find(document, value))


def _scalar(cell: Any) -> Value:
    if isinstance(cell, Decimal | bool) or not isinstance(
        cell, int | float | datetime.date | datetime.time
    ):
        return cell_text(cell).strip()
    return str(cell) if cell in (float("inf"), float("-inf")) else cell


def _split(value: str, document: Folded, separators: Sequence[re.Pattern[str]]) -> list[str]:
    """Cut a cell into the longest pieces that the text has: "Apple, Inc., IBM" into two."""
    if not any(separator.search(value) for separator in separators) or find(document, value):
        return [value]
    cuts = [match.start() for match in separators[0].finditer(value)]
    starts, ends = [0, *(cut + 1 for cut in cuts)], [*cuts, len(value)]
    values, first = [], 0
    while first < len(starts):
        last = min(first + _PIECES, len(ends) - 1)
        while last > first and not _is_one(value[starts[first] : ends[last]], document):
            last -= 1
        if piece := value[starts[first] : ends[last]].strip():
            values += _split(piece, document, separators[1:])
        first = last + 1
    # "Springfield, Ill." that the text lacks altogether is one missing value, not two.
    lost = len(separators) == 1 and not any(find(document, piece) for piece in values)
    return [value] if lost else values


def _is_one(piece: str, document: Folded) -> bool:
    # In a cell with a value on each line, the lines are not one value that happens to wrap.
    return "\n" not in piece and piece.strip()[-1:] not in ",;|/" and bool(find(document, piece))
