"""`rapier ask`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from rapier.errors import RapierError
from rapier.rules import Model, format_rule
from rapier.storage import read_model, write_model
from slots.cli import options, terminal
from slots.cli.models import for_model
from slots.formats import ReadOptions, read
from slots.formats.records import counted

if TYPE_CHECKING:
    from slots.relations.active import Question, Session

_REPLIES = {
    **dict.fromkeys(("c", "correct", "y", "yes"), "correct"),
    **dict.fromkeys(("e", "error", "n", "no"), "error"),
    **dict.fromkeys(("i", "ignore"), "ignore"),
    **dict.fromkeys(("q", "quit"), "quit"),
}


@options.reads
def ask(
    model: options.ModelFile,
    inputs: options.Inputs,
    relation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Ask only about this relation.")
    ] = None,
    k: Annotated[
        int, typer.Option("-k", metavar="N", min=1, help="The questions about each rule.")
    ] = 5,
    answers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after this many answers.")
    ] = None,
    seed: options.Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Improve a relation model by answering questions about its extractions.

    Each answer is saved in MODEL at once. Run the command again to go on.
    """
    from slots.relations.active import Session

    if "-" in inputs:
        raise RapierError("the answers come from standard input. Give the texts as files.")
    if reading.slots:
        raise RapierError("--slots does not apply here. Choose a relation with --relation.")
    rules = read_model(model)
    records = list(read(inputs, for_model(reading, rules, labels=False), terminal.note))
    terminal.note_some([f"Skipped {r.id}: {r.error}" for r in records if r.error])
    usable = [record for record in records if not record.error]
    session = Session(rules, [r.text for r in usable], [r.id for r in usable], seed)
    if len(session.texts) < len({record.text for record in usable}):
        terminal.note(f"Using {len(session.texts):,} of the texts. Another --seed takes others.")
    before = session.answered
    try:
        _converse(session, model, relation, k, before + (answers or sys.maxsize))
    except (EOFError, KeyboardInterrupt):
        terminal.say()
    given = counted(session.answered - before, "answer")
    terminal.note(f"Saved {given} in {model}, which now has {session.answered:,}.")


def _converse(session: "Session", path: str, relation: str | None, k: int, limit: int) -> None:
    while session.answered < limit:
        if not (choice := session.choose(relation)):
            terminal.note("No learned rule has an extraction left to ask about. Give more texts.")
            return
        terminal.say()
        terminal.say(f"{choice.name}  {format_rule(choice.rule)}  # {choice.rule.note}")
        for question in session.questions(choice, min(k, limit - session.answered)):
            _show(question)
            if (verdict := _reply()) == "quit":
                return
            _check_unchanged(path, session.model)
            write_model(path, session.answer(question, verdict))


def _check_unchanged(path: str, model: Model) -> None:
    saved = read_model(path)
    if saved != model or saved.comments != model.comments:
        raise RapierError(
            f"{path} was changed while this question was open, so the answer was not saved. "
            "Run the command again to go on from the changed file."
        )


def _show(question: "Question") -> None:
    text, (at, end) = question.text, question.sentence
    args = question.relation.args
    parts = []
    for argument in sorted(args.values(), key=lambda argument: argument.start or 0):
        parts += [text[at : argument.start], f"[{argument.text}]"]
        at = argument.end or 0
    told = terminal.described((name, argument.text) for name, argument in args.items())
    terminal.say()
    terminal.say(f"{question.id}: {terminal.brief(''.join(parts) + text[at:end], 1_000)}")
    terminal.say(f"  {question.relation.type}({told})")


def _reply() -> str:
    while (
        reply := input("  correct, error, ignore or quit? [c/e/i/q] ").strip().lower()
    ) not in _REPLIES:
        terminal.say("  Type c, e, i or q.")
    return _REPLIES[reply]
