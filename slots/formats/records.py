"""The one record type that every format is read into, and the options that steer reading."""

import codecs
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import attrs

from rapier.errors import RapierError
from rapier.limits import DOCUMENT_CHARACTERS
from rapier.results import Relation, Span, Value

Notes = Callable[[str], None]


def no_notes(remark: str) -> None:
    """Ignore a remark."""


def name_key(name: str) -> str:
    """Return what is left of a column's or slot's name without its case and spacing."""
    return re.sub(r"[\s_\ufeff\u200b]+", "_", name.lower()).strip("_")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _known_encoding(options: object, field: object, encoding: str | None) -> None:
    try:
        codecs.getincrementaldecoder(encoding or "utf-8")
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise RapierError(
            f"--encoding {encoding} is not known. Try cp1252, latin-1, utf-16 or shift_jis."
        ) from None


@attrs.frozen
class ReadOptions:
    """What the user said about the input. None leaves a choice to the reader.

    `slots` keeps only some slots. `model_slots` are those of the model at hand, if there is one.
    Without `labels`, readers give only ids and texts, which is faster and never fails on a label.
    """

    format: str | None = None
    encoding: str | None = attrs.field(default=None, validator=_known_encoding)
    text_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None
    slots: tuple[str, ...] = ()
    model_slots: tuple[str, ...] = ()
    labels: bool = True


DEFAULTS = ReadOptions()


class Origin(NamedTuple):
    """A file's name in messages, and what to put before the numbers of its records as their ids."""

    name: str
    prefix: str = ""


@attrs.frozen(eq=False)
class Table:
    """A table's header, and enough of its make to write another like it.

    `text`, `id` and the keys of `slots` are positions in `columns`. `types` are Parquet's.
    """

    path: str
    columns: tuple[str, ...]
    text: int = 0
    id: int | None = None
    slots: Mapping[int, str] = attrs.field(factory=dict)
    delimiter: str = ","
    bom: bool = True
    types: tuple[Any, ...] = ()


class Row(NamedTuple):
    table: Table
    cells: tuple[Any, ...]


class Task(NamedTuple):
    """What a prediction needs to fit the Label Studio project that its text came from."""

    data: Mapping[str, Any]
    from_name: str = "label"
    to_name: str = "text"


@attrs.frozen
class Record:
    """A document with its labels, if it has any, or the `error` that kept it from being read.

    `source` is its place, such as "jobs.csv:12". `skipped` says why its labels were set aside, and
    `problems` lists labels that contradict the text. A `converted` text was drawn from mail, HTML
    or tagged text, so offsets in it are not offsets in the file.
    """

    id: str
    text: str = ""
    fields: dict[str, list[Value]] | None = None
    spans: tuple[Span, ...] | None = None
    relations: tuple[Relation, ...] | None = None
    relevant: bool | None = None
    error: str | None = None
    source: str = ""
    skipped: str | None = None
    problems: tuple[str, ...] = ()
    converted: bool = False
    row: Row | None = attrs.field(default=None, repr=False, eq=False)
    task: Task | None = attrs.field(default=None, repr=False, eq=False)

    @property
    def labelled(self) -> bool:
        return self.fields is not None or self.relations is not None


class Document(NamedTuple):
    """All that extraction needs of a readable record, at a quarter of the cost of making one."""

    id: str
    text: str
    error: None = None
    converted: bool = False


def failed(name: str, source: str, problem: object) -> Record:
    """Return the record that stands in the place of an unreadable document."""
    return Record(name, error=f"{source}: {problem}", source=source)


def check_size(text: str) -> str:
    if len(text) > DOCUMENT_CHARACTERS:
        raise RapierError(f"the text has over {DOCUMENT_CHARACTERS:,} characters. Split it.")
    return text
