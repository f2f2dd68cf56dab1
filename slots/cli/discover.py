"""`rapier discover`."""

import itertools
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import attrs
import typer

from rapier.errors import RapierError
from slots.cli import options, terminal
from slots.cli.outputs import check_output
from slots.formats import ReadOptions, Record, read_all
from slots.formats.records import counted

if TYPE_CHECKING:
    from rapier.rules import Model
    from slots.discovery import Bootstrap, Pattern, Review, Survey

_LISTED = 25
_CONTEXT = 8  # Words on each side of an example.
_HELP = (
    "Type a slot to keep a pattern, and after it any classes for its phrase: victim person name. "
    "Enter rejects it, and q stops. Each answer is saved."
)


@options.reads
def discover(
    inputs: options.Inputs,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="MODEL", help="The model to make or go on with."),
    ] = None,
    seed_rule: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RULE",
            help="A seed, such as 'victim: <subj> was kidnapped'. Give two or three.",
        ),
    ] = None,
    ask: Annotated[
        bool, typer.Option("--ask", help="With seeds, ask about each pattern before taking it.")
    ] = False,
    top: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Go through at most N patterns.")
    ] = None,
    classes: options.Classes = None,
    *,
    reading: ReadOptions,
) -> None:
    """Find patterns in texts that are marked relevant or not, or from a few seeds.

    Without -o, the best are listed. With it, you give the ones worth keeping a slot.
    """
    from rapier.storage import write_model
    from slots.discovery import Bootstrap, Review, Survey, seeded

    if output == "-" or (ask and not output):
        raise RapierError("the answers are saved in a model. Give -o a file.")
    asking = bool(output) and (ask or not seed_rule)
    if asking and "-" in inputs:
        raise RapierError("standard input is needed for the answers. Give the texts as files.")
    check_output(output, [*inputs, classes])
    model = _starting_model(output, classes)
    records = _usable(read_all(inputs, reading, terminal.note), marked=not seed_rule)
    survey = Survey(record.text for record in records)
    work: Review | Bootstrap
    if seed_rule:
        work = Bootstrap(survey, seeded(model, seed_rule, survey))
        terminal.note(f"The seeds mark {work.relevant.sum():,} of {len(records):,} texts.")
    else:
        work = Review(survey, model, [bool(record.relevant) for record in records])
    if output and asking:
        terminal.note(_HELP)
        for pattern in itertools.islice((best[0] for best in iter(work.candidates, [])), top):
            if not _ask(work, pattern):
                break
            write_model(output, work.model)
    elif isinstance(work, Bootstrap):
        _list(work.run(top), "texts")
        terminal.note(f"With these, {work.relevant.sum():,} are marked.")
    else:
        _list(work.candidates(top or _LISTED), "uses")
    if output:
        write_model(output, work.model)
        rules = sum(len(target.rules) for target in work.model.targets)
        terminal.note(f"{output} has {counted(rules, 'rule')}.")


def _starting_model(path: str | None, classes: str | None) -> "Model":
    from rapier.classes import read_classes
    from rapier.storage import read_model
    from slots.discovery import new_model

    model = read_model(path) if path and Path(path).exists() else new_model()
    if model.has_relations:
        raise RapierError(f"{path} finds relations. Give -o another name.")
    given = read_classes(classes) if classes else ()
    named = {found.name: found for found in (*model.classes, *given)}
    return attrs.evolve(model, classes=tuple(named.values()))


def _usable(records: list[Record], marked: bool) -> list[Record]:
    if failed := [record.error for record in records if record.error]:
        raise RapierError(failed[0])
    usable = [record for record in records if record.relevant is not None or not marked]
    if not usable:
        raise RapierError('no text has "relevant": true or false. Mark some, or give --seed-rule.')
    if len(usable) < len(records):
        terminal.note(f'Skipped {counted(len(records) - len(usable), "text")} without "relevant".')
    return usable


def _list(patterns: Sequence["Pattern"], unit: str) -> None:
    if not patterns:
        terminal.note("No pattern stands out. Give more texts.")
        return
    rows = [(p.label, p.total, p.relevant / p.total, f"{p.score:.2f}") for p in patterns]
    terminal.table(("pattern", unit, "relevant", "score"), rows)


def _ask(work: "Review | Bootstrap", pattern: "Pattern") -> bool:
    """Take the user's verdict on a pattern. Return False if they would rather stop."""
    _show(work.survey, pattern)
    while True:
        print("slot> ", end="", flush=True)
        line = sys.stdin.readline()
        try:
            words = shlex.split(line)
            command = " ".join(words).lower()
            if not line or command in ("q", "quit"):
                return False
            if command in ("y", "yes", "?"):
                raise RapierError(_HELP)
            if command in ("", "n", "no"):
                work.reject(pattern)
            else:
                work.keep(pattern, words[0], words[1:])
        except ValueError as error:
            terminal.note(error)
        else:
            return True


def _show(survey: "Survey", pattern: "Pattern") -> None:
    terminal.say()
    terminal.say(f"{pattern.label}    ({pattern.relevant:,} of {pattern.total:,} relevant)")
    for document, start, end, (first, last) in survey.examples(pattern):
        text = survey.texts[document]
        before, after = text[first:start].split()[-_CONTEXT:], text[end:last].split()[:_CONTEXT]
        terminal.say("  " + " ".join([*before, f"[{' '.join(text[start:end].split())}]", *after]))
