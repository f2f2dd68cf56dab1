"""`rapier explain`."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import typer

from rapier.errors import RapierError
from rapier.results import Explanation, Fill, Reason
from slots.cli import options, terminal
from slots.formats import ReadOptions, Record, read
from slots.formats.jsonl import relation_object
from slots.formats.records import counted

if TYPE_CHECKING:
    from rich.text import Text

CONTEXT = 36  # Characters on each side of a fill.
RULE_WIDTH = 160


@options.reads
def explain(
    model: options.ModelFile,
    inputs: options.Inputs,
    ids: Annotated[
        list[str] | None,
        typer.Option("--id", metavar="ID", help="Only this document. May be repeated."),
    ] = None,
    rules: Annotated[
        int, typer.Option(metavar="N", min=0, help="The rules to show for a fill; 0 shows all.")
    ] = 4,
    min_confidence: options.MinConfidence = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Show each fill in its context, with the rules that decided it."""
    from rapier.storage import read_model
    from slots.cli.models import for_model, only
    from slots.estimators import estimator_for, target_names

    whole = read_model(model)
    estimator = estimator_for(only(whole, reading.slots), min_confidence)
    wanted, shown, failed = set(ids or ()), set(), False
    for record in read(inputs, for_model(reading, whole, labels=False), terminal.note):
        if wanted and record.id not in wanted:
            continue
        shown.add(record.id if wanted else "")
        if record.error:
            terminal.note(f"error: {record.error}")
            failed = True
        elif as_json:
            found = list(map(_as_object, estimator.explain(record.text)))
            print(json.dumps({"id": record.id, "explanations": found}))
        else:
            _print(record, estimator.explain(record.text), target_names(estimator.model_), rules)
    if lost := sorted(wanted - shown):
        raise RapierError(f"no document has the id {lost[0]!r}. `rapier extract` shows the ids.")
    if not shown:
        raise RapierError(f"{inputs[0]}: there are no documents. Check the input.")
    if failed:
        raise typer.Exit(1)


def _as_object(explanation: Any) -> dict[str, Any]:
    is_fill = isinstance(explanation, Explanation)
    found = explanation.fill._asdict() if is_fill else relation_object(explanation.relation)
    reasons = list(map(attrs.asdict, explanation.reasons))
    return found | {
        "accepted": explanation.accepted,
        "points": explanation.points,
        "rules": reasons,
    }


def _print(record: Record, explanations: Sequence[Any], names: Sequence[str], rules: int) -> None:
    from rich.text import Text

    blocks: dict[str, list[Text]] = {name: [] for name in names}
    for each in explanations:
        found = each.fill if isinstance(each, Explanation) else each.relation
        parts: Mapping[str, Any] = {"": found} if isinstance(found, Fill) else found.args
        name = found.slot if isinstance(found, Fill) else found.type
        value = terminal.described((role, part.text) for role, part in parts.items())
        places = [(part.start, part.end) for part in parts.values()]
        points = "" if each.points is None else f", {each.points:+.1f} points"
        heading = Text.assemble(
            (f"{terminal.safe(name)}: ", "bold"),
            ("" if each.accepted else "nothing. The runner-up was ", "yellow"),
            (value, "bold green" if each.accepted else "bold"),
            f"  ({found.confidence:.0%}{points})",
        )
        blocks[name] += [heading, _context(record.text, places), *_reasons(each, rules)]
    lines = [Text(terminal.safe(record.id), "bold underline")]
    for name, block in blocks.items():
        nothing = ("nothing. No rule proposes a value.", "yellow")
        lines += block or [Text.assemble((f"{terminal.safe(name)}: ", "bold"), nothing)]
    terminal.show(Text("\n").join(lines), "")


def _context(text: str, places: list[tuple[int, int]]) -> "Text":
    from rich.text import Text

    places = sorted(places)
    at = max(0, places[0][0] - CONTEXT)
    line = Text("    ..." if at else "    ")
    for start, end in places:
        if start >= at:
            line.append(terminal.brief(text[at:start], 4 * CONTEXT), "dim")
            line.append(f"[{terminal.brief(text[start:end])}]", "bold")
            at = end
    line.append(terminal.brief(text[at : at + CONTEXT]), "dim")
    return line.append("..." if at + CONTEXT < len(text) else "")


def _reasons(explanation: Any, most: int) -> "list[Text]":
    from rich.text import Text

    reasons: Sequence[Reason] = explanation.reasons
    # What counted against a value decided it as much as what counted for it.
    ranked = sorted(reasons, key=lambda r: -abs(math.inf if r.points is None else r.points))
    shown, rest = ranked[: most or None], ranked[most or len(ranked) :]
    width = max((len(reason.name) for reason in shown), default=0)
    lines = [
        Text.assemble(
            (f"    {_points(r.points):>6}  ", "red" if (r.points or 0) < 0 else "green"),
            (terminal.safe(f"{r.name:{width}}  "), "dim"),
            terminal.brief(r.rule, RULE_WIDTH) if most else terminal.safe(r.rule),
        )
        for r in shown
    ]
    others = [counted(len(rest), "other rule")] if rest else []
    left = None
    if explanation.points is not None:
        left = explanation.points - sum(reason.points or 0 for reason in shown)
        others.append("the bias")
    if others:
        lines.append(Text(f"    {_points(left):>6}  {' and '.join(others)}", "dim"))
    return lines


def _points(points: float | None) -> str:
    return "" if points is None else "never" if points == -math.inf else f"{points:+.2f}"
