"""Checks on an output's name, made before the work starts."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rapier.errors import RapierError
from slots.formats import read
from slots.formats.streams import HEAD_BYTES, open_bytes


def check_output(output: str | None, inputs: Iterable[str | None]) -> None:
    """Refuse an output that cannot be written, or that is one of the files to be read."""
    if output is None or output == "-":
        return
    path = Path(output)
    if path.is_dir():
        raise RapierError(f"{output} is a folder. Give the name of a file to write.")
    if not path.exists() and not os.access(path.parent, os.W_OK):
        problem = "is not writable" if path.parent.is_dir() else "does not exist"
        raise RapierError(f"Cannot write {output}: its folder {problem}.")
    if path.is_file():
        for name in filter(None, inputs):
            if Path(name).exists() and path.samefile(name):
                raise RapierError(f"{output} is also an input. Give the output another name.")


def check_replaceable(output: str | None, by_model: bool = False) -> None:
    """Refuse to replace labelled data or, unless `by_model`, a model: both took work to make."""
    if output is None or not Path(output).is_file():
        return
    model = is_model(output)
    if (not by_model) if model else _holds_labels(output):
        raise RapierError(
            f"{output} holds {'a model' if model else 'labelled documents'}. "
            "Give the output another name, or delete that file first."
        )


def is_model(path: str) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return any(b"rapier-rules " in line[:16] for line in file.read(4096).splitlines())


def _holds_labels(path: str) -> bool:
    with suppress(RapierError):
        with open_bytes(path) as file:
            if b'"fills":' in file.read(HEAD_BYTES):
                return False
        for record in islice(read(path), 20):
            columns = record.row.table.columns if record.row else ()
            if any(name.endswith(("_confidence", "extraction_error")) for name in columns):
                return False
            if record.relations or record.fields:
                return True
    return False
