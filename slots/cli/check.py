"""`rapier check`."""

import json
from collections.abc import Sequence

import attrs
import typer

from slots.cli import options, terminal
from slots.formats import ReadOptions, read_all
from slots.formats.corpus import HOW_TO_LABEL
from slots.formats.records import counted
from slots.formats.report import Report, check_records


@options.reads
def check(data: options.Data, as_json: options.Json = False, *, reading: ReadOptions) -> None:
    """Report what labelled data holds, the values not in their texts, and contradictions."""

    notes: list[str] = []
    report = check_records(read_all(data, reading, notes.append))
    if as_json:
        _print_json(report, notes)
    else:
        _print_text(report, notes)
    if report.missing or report.contradictions or report.errors or not report.records:
        raise typer.Exit(1)


def _print_json(report: Report, notes: list[str]) -> None:
    facts = attrs.asdict(report)
    facts["missing"] = [
        {"id": each.document, "slot": each.slot, "value": each.value, "nearest": each.nearest}
        for each in report.missing
    ]
    print(json.dumps(facts | {"notes": notes}, indent=2))


def _print_text(report: Report, notes: list[str]) -> None:
    for remark in notes:
        terminal.say(remark)
    kinds = {"labelled": report.labelled, **report.skipped, "unreadable": len(report.errors)}
    parts = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number)
    terminal.say(f"Read {counted(report.records, 'record')}: {parts or 'the input is empty'}.")
    if report.skipped and not report.labelled:
        terminal.say(HOW_TO_LABEL)
    if report.slots:
        terminal.say()
        rows = ((slot, *attrs.astuple(counts)) for slot, counts in report.slots.items())
        terminal.table(["Slot", "Documents", "Values found", "Not found"], rows)
    if report.relations:
        terminal.say()
        terminal.table(["Relation", "Examples"], report.relations.items())
    _print_list("Values not found", report.missing)
    _print_list("Contradictions", report.contradictions)
    _print_list("Unreadable", report.errors)


def _print_list(title: str, lines: Sequence[object]) -> None:
    if lines:
        terminal.say()
        terminal.say(f"{title} ({len(lines):,}):")
        for line in lines:
            terminal.say(f"  {line}")
