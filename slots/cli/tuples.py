"""`rapier tuples`."""

import itertools
from typing import TYPE_CHECKING, Annotated

import attrs
import orjson
import typer

from rapier.errors import RapierError
from slots.cli import options, terminal
from slots.cli.outputs import check_output, check_replaceable
from slots.formats import ReadOptions, Record, read_sources, sources
from slots.formats.records import counted
from slots.formats.sources import split_name
from slots.formats.writing import open_output

if TYPE_CHECKING:
    from slots.openie import Extraction


@options.reads
def tuples(
    inputs: options.Inputs,
    output: options.Output = None,
    output_format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="jsonl, or carb for CaRB's tab format (as OUT.tsv is)."),
    ] = None,
    min_confidence: Annotated[
        float,
        typer.Option(metavar="P", min=0, max=1, help="Keep tuples at least this sure (0 to 1)."),
    ] = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Find (arg1, predicate, arg2) tuples in raw text, with no model."""
    from slots.openie import stream_tuples

    carb = _is_carb(output, output_format)
    reading = attrs.evolve(reading, labels=False)
    files = sources(inputs, reading, terminal.note)
    check_output(output, [source.path for source in files])
    check_replaceable(output)
    records, ahead = itertools.tee(read_sources(files, reading, terminal.note))
    results = stream_tuples((record.text for record in ahead), min_confidence)
    errors = []
    with open_output(output) as stream:
        for record, found in zip(records, results, strict=True):
            errors += [f"error: {record.error}"] if record.error else []
            stream.write((_carb_lines if carb else _json_line)(record, found))
    if errors:
        terminal.note_some(errors)
        terminal.note(
            f"{counted(len(errors), 'document')} could not be read. The rest are written."
        )
        raise typer.Exit(1)


def _is_carb(output: str | None, format: str | None) -> bool:
    suffix = split_name(output or "")[1]
    if format is None and suffix in (".csv", ".xlsx", ".parquet"):
        raise RapierError(f"cannot write tuples to {output}. End its name in .jsonl or .tsv.")
    if format not in (None, "jsonl", "carb"):
        raise RapierError(f"cannot write tuples as {format}. Use jsonl or carb.")
    return format == "carb" or (format is None and suffix == ".tsv")


def _carb_lines(record: Record, found: "list[Extraction]") -> bytes:
    return "".join([each.carb_row(record.text) + "\n" for each in found]).encode(errors="replace")


def _json_line(record: Record, found: "list[Extraction]") -> bytes:
    rows = [
        {
            "arg1": {"text": one.text, "start": one.start, "end": one.end},
            "predicate": {"text": link.text, "start": link.start, "end": link.end},
            "arg2": {"text": other.text, "start": other.start, "end": other.end},
            "confidence": confidence,
            "kind": kind,
            "sentence": {"start": start, "end": end},
        }
        for one, link, other, confidence, kind, (start, end) in found
    ]
    result = {"error": record.error} if record.error else {"tuples": rows}
    return orjson.dumps({"id": record.id, **result}, option=orjson.OPT_APPEND_NEWLINE)
