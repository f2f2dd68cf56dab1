"""rapier review"""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rapier.errors import RapierError
from slots.cli.options import Classes, Method, Seed, reads
from slots.cli.terminal import note, note_some, progress, say
from slots.formats import ReadOptions, Record, read_all
from slots.formats.records import counted

if TYPE_CHECKING:
    from rapier.rules import Model


@reads
def review(
    data: Annotated[
        list[str],
        typer.Argument(metavar="DATA...", help="Documents, labelled or not: files or folders."),
    ],
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="MODEL", help="Start from these rules.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="8765 if it is free; 0 takes any."),
    ] = None,
    db: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Where answers are kept: NAME.review.db unless given."),
    ] = None,
    method: Method = "weighted",
    classes: Classes = None,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Label documents and correct rules in your browser, while the model learns."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise RapierError(
            "review needs two more libraries. "
            'In rapier\'s source folder, run: pip install ".[review]"'
        )
    from rapier.base import check_choice
    from rapier.estimator import METHODS, Rapier
    from rapier.storage import read_model
    from slots.cli.models import for_model
    from slots.review.server import HOST, listen, open_review, serve
    from slots.review.store import Store

    rules = read_model(model) if model else None
    records = _readable(read_all(data, for_model(reading, rules, True) if rules else reading, note))
    if rules is None and any(record.relations for record in records):
        if fields := sorted({s for r in records if not r.spans for s in r.fields or ()}):
            note(f"Reviewing the relations. For the fields, give --slots {','.join(fields)}")
        rules = _learn_relations(records, method, classes, seed)
    else:
        check_choice("method", method, METHODS)
    name, learner = _name_of(data), Rapier(method=method, classes=classes, seed=seed)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(port))
        store = stack.enter_context(closing(Store(db or f"{name}.review.db")))
        workspace, app = open_review(store, records, name, learner, rules, reading.slots)
        stack.callback(workspace.close)
        for remark in workspace.remarks():
            note(f"{store.path} holds {remark}.")
        note(f"{counted(len(workspace.pool.documents), 'document')}. Answers go to {store.path}.")
        say(f"Open http://{HOST}:{listener.getsockname()[1]}/ in your browser. Ctrl+C stops.")
        typer.echo(nl=False)  # Flushes, for a program that waits for the address.
        with suppress(KeyboardInterrupt):
            serve(app, listener)


def _readable(records: Sequence[Record]) -> list[Record]:
    errors = [f"Left out {record.error}" for record in records if record.error]
    note_some(errors, "`rapier check` lists them.")
    readable = [record for record in records if not record.error]
    if not any(record.text.strip() for record in readable):
        raise RapierError("There is no text to review. Give some documents.")
    return readable


def _name_of(data: Sequence[str]) -> str:
    """Name the data after its file or, if there are several, their folder."""
    common = Path(os.path.commonpath([Path(path).absolute() for path in data])).resolve()
    return next(path for path in (common, *common.parents) if path.exists()).stem or "documents"


def _learn_relations(
    records: Sequence[Record], method: str, classes: str | None, seed: int
) -> "Model":
    from slots.cli.models import new_estimator
    from slots.estimators import fit_records

    mapper = new_estimator(True, method=method, classes=classes, seed=seed)
    with progress() as report:
        fit_records(mapper, [r for r in records if r.relations is not None], progress=report)
    return mapper.model_
