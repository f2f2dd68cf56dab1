"""Reading the tuples that ReVerb, OpenIE 4 and 5 or a table give."""

import csv
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapier.errors import RapierError
from rapier.files import PathLike
from slots.formats.streams import open_bytes, open_text

_COLUMNS = {
    "sentence": ("sentence", "sent", "text"),
    "arg1": ("arg1", "subject", "subj"),
    "predicate": ("predicate", "relation", "pred", "rel"),
    "arg2": ("arg2", "object", "obj"),
    "confidence": ("confidence", "conf", "score", "probability"),
}
_REVERB_COLUMNS = 13
_TITLE_LINES = 10  # A header is looked for among these.
_BRACKETED = re.compile(r"([01][.,]\d+) (?:Context\(.*?\):)?\((.*; .*)\)")


class Row(NamedTuple):
    """A tuple's arg1, predicate and arg2 as text, and where each starts in the sentence."""

    sentence: str
    fields: tuple[str, ...]
    confidence: float = 1.0
    hints: tuple[int | None, ...] = (None, None, None)
    line: int = 0


def read_rows(path: PathLike, encoding: str | None = None) -> list[Row]:
    """Read a file of tuples, whose first lines tell its format."""
    try:
        with open_bytes(str(path)) as stream, open_text(stream, encoding) as file:
            return list(_rows(file.readlines()))
    except RapierError as error:
        raise RapierError(f"{path}: {error}") from None


def _rows(lines: list[str]) -> Iterator[Row]:
    for (at, line), delimiter in itertools.product(enumerate(lines[:_TITLE_LINES]), "\t,;"):
        names = [cell.strip().strip('"').lower() for cell in line.split(delimiter)]
        if sum(any(name in names for name in known) for known in _COLUMNS.values()) >= 3:
            return _headed([""] * at + lines[at:], delimiter, names)
    first = next((line for line in lines if line.strip()), "")
    if "\t" not in first:
        return _bracketed(lines)
    return itertools.chain.from_iterable(map(_tabbed, lines, itertools.count(1)))


def _headed(lines: Iterable[str], delimiter: str, names: list[str]) -> Iterator[Row]:
    places = {
        key: names.index(n) for key, known in _COLUMNS.items() for n in known[::-1] if n in names
    }
    if missing := [key for key in _COLUMNS if key not in places and key != "confidence"]:
        raise RapierError(f"its header has no column {missing[0]}. Add one.")
    reader = csv.reader(lines, delimiter=delimiter)
    try:
        for cells in itertools.islice((row for row in reader if "".join(row).strip()), 1, None):
            found = {key: cells[at] if at < len(cells) else "" for key, at in places.items()}
            fields = (found["arg1"], found["predicate"], found["arg2"])
            confidence = _confidence(found.get("confidence", "").strip() or "1", reader.line_num)
            yield Row(found["sentence"], fields, confidence, line=reader.line_num)
    except csv.Error as error:
        raise RapierError(f"line {reader.line_num}: {error}. Check its quotes.") from None


def _bracketed(lines: Iterable[str]) -> Iterator[Row]:
    """OpenIE's default: each sentence, then lines such as `0.93 (arg1; predicate; arg2)`."""
    sentence, found_any = "", False
    for number, line in enumerate(map(str.strip, lines), 1):
        if found := _BRACKETED.fullmatch(line):
            arg1, predicate, *others = found[2].split("; ")
            confidence, found_any = _confidence(found[1], number), True
            for other in others or [""]:
                fields = (arg1, predicate, re.sub("^[TL]:", "", other))
                yield Row(sentence, fields, confidence, line=number)
        else:
            sentence = line or sentence
    if sentence and not found_any:
        raise _unknown(1)


def _tabbed(line: str, number: int) -> Iterator[Row]:
    cells = line.rstrip("\r\n").split("\t")
    if not line.strip():
        return
    if len(cells) >= _REVERB_COLUMNS and all(cell.isdecimal() for cell in cells[5:11]):
        words = cells[12].split(" ")
        hints = tuple(len(" ".join(words[: int(cell)])) for cell in cells[5:11:2])
        yield Row(cells[12], tuple(cells[2:5]), _confidence(cells[11], number), hints, number)
    elif len(cells) == 6 and cells[3].startswith("Relation("):
        for other in re.split(r"(?<=\)\)); ", cells[4]):
            texts, hints = zip(*map(_openie_part, (cells[2], cells[3], other)), strict=True)
            yield Row(cells[5], texts, _confidence(cells[0], number), hints, number)
    elif len(cells) >= 3:
        scored = re.fullmatch(r"-?[\d.,]+(?:[eE][-+]?\d+)?", cells[1].strip()) and len(cells) > 3
        confidence = _confidence(cells.pop(1), number) if scored else 1.0
        for other in [cell for cell in cells[3:] if cell.strip()] or [""]:
            yield Row(cells[0], (cells[2], cells[1], other), confidence, line=number)
    else:
        raise _unknown(number)


def _openie_part(cell: str) -> tuple[str, int | None]:
    text, _, places = cell.partition("(")[2].rpartition(",List(")
    start = re.match(r"[\[{](\d{1,9})", places)
    # OpenIE 5 writes [0, 0) where it has lost the place.
    return text, int(start[1]) if start and not places.startswith("[0, 0)") else None


def _confidence(cell: str, line: int) -> float:
    try:
        if math.isfinite(value := float(cell.replace(",", "."))):
            return value
    except ValueError:
        pass
    raise RapierError(f"line {line}: the confidence {cell[:30]!r} is not a number.")


def _unknown(line: int) -> RapierError:
    return RapierError(
        f"line {line} is not a tuple. Give the output of ReVerb or OpenIE, "
        "or a table with the columns sentence, arg1, predicate and arg2."
    )
