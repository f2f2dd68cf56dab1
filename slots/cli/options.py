"""The arguments and options that several commands share."""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Annotated, Any

import typer

from slots.formats import FORMATS, OUTPUT_FORMATS, ReadOptions


def names(text: str | None) -> tuple[str, ...]:
    """Split a list such as "city, state"."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))


def _probability(value: float | None) -> float | None:
    if value is not None and (math.isnan(value) or not 0 <= value <= 1):
        raise typer.BadParameter(f"{value:g} is not between 0 and 1. Write 90% as 0.9.")
    return value


ModelFile = Annotated[str, typer.Argument(metavar="MODEL", help="A file of rules.")]
Data = Annotated[
    list[str],
    typer.Argument(metavar="DATA", help="Labelled documents: files, folders or patterns."),
]
Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT", help="Files, folders, patterns, or - for standard input."),
]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="OUT", help="Write here, not to standard output."),
]
OutputFormat = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help=f"What to write, if OUT does not say: {', '.join(OUTPUT_FORMATS)}."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[
    int, typer.Option(metavar="N", min=0, help="The same seed and data give the same result.")
]
Method = Annotated[
    str, typer.Option(metavar="NAME", help="How to learn: weighted, classic, autoslog or frames.")
]
Features = Annotated[
    str | None,
    typer.Option(
        metavar="A,B", help="What rules may look at: some of word, tag, class, shape, layout."
    ),
]
Classes = Annotated[
    str | None, typer.Option(metavar="FILE", help="Your own semantic classes, for rules to use.")
]
Tuples = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="For relations: another tool's Open IE tuples, not ours."),
]
MaxRules = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="The most rules to learn for each slot.")
]
MinConfidence = Annotated[
    float | None,
    typer.Option(
        metavar="P",
        callback=_probability,
        help="Keep what is at least this sure (0 to 1), in place of the model's thresholds.",
    ),
]

_READING = {
    "format": ("NAME", f"What the input is, if its name does not say: {', '.join(FORMATS)}."),
    "encoding": ("NAME", "The input's encoding, if it is not UTF-8."),
    "text_column": ("NAME", "The column or key that holds the text."),
    "id_column": ("NAME", "The column or key that names each document."),
    "sheet": ("NAME", "The sheet of a workbook."),
    "slots": ("A,B", "Only these slots."),
}


def reads(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the input options in place of a command's keyword parameter `reading: ReadOptions`."""

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in _READING}
        chosen["slots"] = names(chosen["slots"])
        command(**given, reading=ReadOptions(**chosen))

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [parameter for parameter in own if parameter.name != "reading"]
    for name, (metavar, text) in _READING.items():
        option = typer.Option(metavar=metavar, help=text, rich_help_panel="Input")
        parameters.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[str | None, option],
            )
        )
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
