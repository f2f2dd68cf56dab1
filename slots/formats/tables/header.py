"""Finding a table's header among its first rows, and what each of its columns is for."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rapier.errors import RapierError
from slots.formats.records import Notes, ReadOptions, name_key
from slots.formats.sources import SUFFIXES, split_name

Cells = Sequence[Any]

SAMPLE_ROWS = 100
ERROR_COLUMN = "extraction_error"
RELATIONS_COLUMN = "relations"
_TITLE_ROWS = 30
_NAME_CHARACTERS = 100
_TEXT_NAMES = ("text", "body", "content", "document", "description", "message")
_FILE_NAMES = ("file", "filename", "file_name", "path", "filepath", "file_path")
_ID_NAMES = ("id", "doc_id", "document_id", "docid")


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _filled(row: Cells) -> int:
    return sum(not is_blank(cell) for cell in row)


def names_text(row: Cells, options: ReadOptions) -> bool:
    """Tell whether a row has a name that the column of texts is likely to have."""
    names = [name_key(options.text_column)] if options.text_column else _TEXT_NAMES + _FILE_NAMES
    short = (cell for cell in row if isinstance(cell, str) and len(cell) < _NAME_CHARACTERS)
    return any(name_key(cell) in names for cell in short)


def find_header(rows: Sequence[Cells], options: ReadOptions) -> int:
    """Return the position of the header among rows that are not empty. Titles have fewer cells."""
    counts = [_filled(row) for row in rows]
    widest = max(counts, default=0)
    named = [at for at, row in enumerate(rows[:_TITLE_ROWS]) if names_text(row, options)]
    for at in named:
        if counts[at] > max(counts[:at], default=1):
            return at
    if named and (named[0] == 0 or widest == 1):
        return named[0]
    plausible = [
        at
        for at, row in enumerate(rows[:_TITLE_ROWS])
        if counts[at] > widest / 2 and all(is_blank(cell) or _is_name(cell) for cell in row)
    ]
    # A line such as "Exported, 3 May" may be as wide as half of a narrow table, but no wider.
    first = plausible[0] if plausible else 0
    return first + 1 if first + 1 in plausible and counts[first + 1] > counts[first] else first


def _is_name(cell: Any) -> bool:
    return isinstance(cell, str) and len(cell) < _NAME_CHARACTERS


def position_of(name: str, columns: Sequence[str], option: str) -> int:
    keys = [name_key(column) for column in columns]
    if name_key(name) not in keys:
        choices = ", ".join(" ".join(column.split()) for column in columns if column.strip())
        raise RapierError(f"it has no column {name!r}. Give {option} one of: {choices[:200]}.")
    return keys.index(name_key(name))


def holds_file_names(name: str, cells: Sequence[Any]) -> bool:
    values = [str(cell).strip() for cell in cells if not is_blank(cell)]
    names = sum(
        len(value) < 260
        and "\n" not in value
        and "://" not in value
        and value.count(" ") < 8
        and (
            SUFFIXES.get(split_name(value)[1]) in ("text", "html", "eml", "unsupported")
            or name_key(name) in _FILE_NAMES
        )
        for value in values
    )
    return names > len(values) / 2


def locate_file(table: str, name: str) -> Path:
    """Return the file that a cell names: beside the table, or else from the working folder."""
    relative = name.strip().replace("\\", "/")
    choices = [Path(table).parent / relative, Path(relative)]
    try:
        return next((path for path in choices if path.is_file()), choices[0])
    except OSError:
        return choices[0]


def choose_text(
    path: str, columns: Sequence[str], rows: Sequence[Cells], options: ReadOptions, notes: Notes
) -> int:
    """Return the position of the column that holds the documents or names their files."""
    if options.text_column:
        return position_of(options.text_column, columns, "--text-column")
    keys = [name_key(column) for column in columns]
    if "text" in keys:
        return keys.index("text")
    taken = {name_key(slot) for slot in (*options.slots, *options.model_slots)} | {ERROR_COLUMN}
    free = [at for at, key in enumerate(keys) if key not in taken] or range(len(keys))
    cells = {
        at: [row[at] for row in rows if at < len(row) and not is_blank(row[at])] for at in free
    }
    size = {at: sum(len(cell) for cell in cells[at] if isinstance(cell, str)) for at in free}
    longest = max(free, key=size.__getitem__)
    for at in free:
        if holds_file_names(columns[at], cells[at]):
            there = any(locate_file(path, str(cell)).is_file() for cell in cells[at])
            # With the files missing, a column of values must not pass for the texts.
            if keys[longest] not in _TEXT_NAMES and (there or size[longest] < 80 * len(rows)):
                return at
    named = [at for at in free if keys[at] in _TEXT_NAMES and 2 * size[at] >= size[longest]]
    chosen = max(named, key=size.__getitem__, default=longest)
    _check_has_header(columns[chosen])
    if len(columns) > 1 and keys[chosen] not in _TEXT_NAMES:
        notes(
            f'Reading the texts from the column "{columns[chosen].strip()}"; '
            "--text-column names another."
        )
    return chosen


def _check_has_header(name: str) -> None:
    if len(name) >= _NAME_CHARACTERS or len(name.split()) > 5 or re.search(r"\w \w.*[.!]$", name):
        raise RapierError(
            f"its first row, with {name!r:.40}, looks like data. Add a header that names the "
            "columns, or give --text-column."
        )


def choose_id(columns: Sequence[str], options: ReadOptions) -> int | None:
    if options.id_column:
        return position_of(options.id_column, columns, "--id-column")
    keys = [name_key(column) for column in columns]
    slots = {name_key(slot) for slot in (*options.slots, *options.model_slots)}
    return next(
        (keys.index(name) for name in _ID_NAMES if name in keys and name not in slots), None
    )


def choose_slots(
    columns: Sequence[str], used: set[int | None], options: ReadOptions
) -> dict[int, str]:
    """Name the slot of each column that may hold one. Two columns may share a slot."""
    keys = [name_key(column) for column in columns]
    given = {name_key(slot): slot for slot in (*options.slots, *options.model_slots)}
    ours = {"", "relevant", ERROR_COLUMN, *(f"{key}_confidence" for key in keys)}
    if ERROR_COLUMN in keys:
        ours.add(RELATIONS_COLUMN)
    wanted = {name_key(slot) for slot in options.slots}
    if wanted and not wanted & set(keys) and options.labels:
        position_of(options.slots[0], columns, "--slots")
    # Those that --slots leaves out still show which rows are labelled.
    wanted |= set(keys) - ours
    return {
        at: given.get(key, key) for at, key in enumerate(keys) if key in wanted and at not in used
    }
