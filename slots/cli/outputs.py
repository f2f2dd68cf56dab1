"""Checks on an output's name, made before the work starts."""

import os
from collections.abc import Iterable
from pathlib import Path

from rapier.errors import RapierError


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
