"""Writing files so that a failed run leaves the old ones whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rapier.errors import RapierError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block ends without an error."""
    if Path(path).is_dir():
        raise RapierError(f"{path} is a folder. Give the name of a file to write.")
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # A pipe or a device has no content to keep, and must stay what it is.
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        scratch.touch(exist_ok=False)
    except OSError as error:
        raise RapierError(f"Cannot write {path}: {error.strerror}. Check its folder.") from error
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically, with the same bytes on every platform."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
