"""Writing results in the format that the output's name asks for."""

import gzip
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, Protocol

import orjson

from rapier.errors import RapierError
from rapier.files import PathLike, replacing
from rapier.results import Fill, Relation
from slots.formats.jsonl import format_line
from slots.formats.records import Notes, Record, Task, no_notes
from slots.formats.sources import SUFFIXES, split_name

OUTPUT_FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx", "parquet", "label-studio")


class Writer(Protocol):
    def write(
        self, record: Record, fills: Sequence[Fill], relations: Sequence[Relation] | None = None
    ) -> None:
        """Write a document's results or, if its record has one, its error."""


class LinesWriter:
    """JSON Lines. `write_bytes` takes lines that `format_line` made elsewhere."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.write_bytes = stream.write

    def write(
        self, record: Record, fills: Sequence[Fill], relations: Sequence[Relation] | None = None
    ) -> None:
        self.write_bytes(format_line(record, fills, relations))


class _ListWriter:
    """One JSON list, of our own records or of Label Studio tasks."""

    def __init__(self, stream: IO[bytes], tasks: bool) -> None:
        self._stream, self._tasks, self._before = stream, tasks, b"\n"
        self._names = Task({})
        stream.write(b"[")

    def write(
        self, record: Record, fills: Sequence[Fill], relations: Sequence[Relation] | None = None
    ) -> None:
        if self._tasks:
            # A task that nobody has labelled does not show what its project calls the labels.
            if record.task and record.task[1:] != Task({})[1:]:
                self._names = record.task
            item = orjson.dumps(_task(record, fills, relations or (), self._names))
        else:
            item = format_line(record, fills, relations)[:-1]
        self._stream.write(self._before + item)
        self._before = b",\n"


def _task(
    record: Record, fills: Sequence[Fill], relations: Sequence[Relation], names: Task
) -> dict[str, Any]:
    data = record.task.data if record.task else {"id": record.id, "text": record.text}
    if record.error:
        return {"data": {**data, "error": record.error}}
    regions: dict[tuple[str, int, int], dict[str, Any]] = {}

    def region(label: str, start: int, end: int, score: float) -> str:
        value = {"start": start, "end": end, "text": record.text[start:end], "labels": [label]}
        result = {
            "id": f"r{len(regions) + 1}",
            "from_name": names.from_name,
            "to_name": names.to_name,
            "type": "labels",
            "value": value,
            "score": round(float(score), 4),
        }
        return str(regions.setdefault((label, start, end), result)["id"])

    for fill in fills:
        region(fill.slot, int(fill.start), int(fill.end), fill.confidence)
    links = []
    for relation in relations:
        ends = [
            region(role, int(arg.start), int(arg.end), relation.confidence)
            for role, arg in relation.args.items()
            if arg.start is not None and arg.end is not None
        ]
        link = {"type": "relation", "direction": "right", "labels": [relation.type]}
        links += [{**link, "from_id": ends[0], "to_id": end} for end in ends[1:]]
    score = min((result["score"] for result in regions.values()), default=0.0)
    prediction = {"model_version": "rapier", "score": score, "result": [*regions.values(), *links]}
    return {"data": data, "predictions": [prediction]}


def output_format(path: PathLike | None, format: str | None = None) -> str:
    """Return the format to write: the one given, the one that the name asks for, or JSON Lines."""
    if format is not None:
        if format not in OUTPUT_FORMATS:
            raise RapierError(f"cannot write {format}. Use one of: {', '.join(OUTPUT_FORMATS)}.")
        return format
    stem, suffix = split_name(str(path or ""))
    if suffix == ".json" and stem.lower().endswith(".ls"):
        return "label-studio"
    if SUFFIXES.get(suffix) == "unsupported" or suffix == ".xlsm":
        raise RapierError(f"cannot write {path}. End its name in .jsonl, .csv, .xlsx or .parquet.")
    return SUFFIXES[suffix] if SUFFIXES.get(suffix) in OUTPUT_FORMATS else "jsonl"


@contextmanager
def open_output(path: PathLike | None) -> Iterator[IO[bytes]]:
    """Open standard output, or a file that is replaced only if the block ends well."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(path) as scratch, scratch.open("wb", 1 << 20) as file:
        if str(path).lower().endswith(".gz"):
            # With no name or time in it, the same results give the same bytes.
            with gzip.GzipFile("", "wb", 4, file, mtime=0) as zipped:
                yield zipped  # type: ignore[misc]
        else:
            yield file


@contextmanager
def open_writer(
    path: PathLike | None,
    slots: Sequence[str] = (),
    format: str | None = None,
    relations: bool = False,
    notes: Notes = no_notes,
) -> Iterator[Writer]:
    """Write to a file, which appears only if the block ends well, or to standard output.

    A table gets a column for each of `slots`, and one for `relations` if they are asked for.
    """
    kind = output_format(path, format)
    with open_output(path) as stream:
        if kind == "jsonl":
            yield LinesWriter(stream)
        elif kind in ("json", "label-studio"):
            yield _ListWriter(stream, tasks=kind == "label-studio")
            stream.write(b"\n]\n")
        else:
            from slots.formats.tables.writer import open_table

            with open_table(stream, kind, path, slots, relations, notes) as writer:
                yield writer
