"""A folder of results, one file for each partition.

A file's name holds a digest of all that went into it, and it appears only when it is whole. So
the listing alone says what is done, and a file from another model or input cannot pass for ours.
"""

import posixpath
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from slots.batch.partitions import locate

_PART = re.compile(r"(part-\d+-[0-9a-f]{16})(?:-(\d+)-errors)?\.jsonl")
_SCRATCH = ".unfinished-"


def part_key(number: int, digest: str) -> str:
    return f"part-{number:06}-{digest[:16]}"


class Parts:
    def __init__(self, url: str) -> None:
        self.fs, self.path = locate(url)

    def _names(self) -> list[str]:
        self.fs.invalidate_cache()
        listed = self.fs.ls(self.path, detail=False) if self.fs.exists(self.path) else []
        return sorted(map(posixpath.basename, listed))

    def finished(self) -> dict[str, tuple[str, int]]:
        """Return each finished part's path and its number of errors, by its key."""
        matches = filter(None, map(_PART.fullmatch, self._names()))
        return {m[1]: (f"{self.path}/{m[0]}", int(m[2] or 0)) for m in matches}

    @contextmanager
    def scratch(self) -> Iterator[str]:
        path = f"{self.path}/{_SCRATCH}{secrets.token_hex(8)}"
        try:
            yield path
        finally:
            with suppress(FileNotFoundError):
                self.fs.rm_file(path)

    def publish(self, scratch: str, key: str, errors: int) -> None:
        name = f"{key}-{errors}-errors" if errors else key
        self.fs.mv(scratch, f"{self.path}/{name}.jsonl")

    def sweep(self, keys: Sequence[str] = ()) -> None:
        """Remove these parts, and what killed workers left unfinished."""
        done = self.finished()
        left = [f"{self.path}/{name}" for name in self._names() if name.startswith(_SCRATCH)]
        for path in (*left, *(done[key][0] for key in keys)):
            with suppress(FileNotFoundError):
                self.fs.rm_file(path)

    def join(self, keys: Sequence[str], url: str) -> None:
        """Put the parts, in order, into one file beside the folder, and remove the folder."""
        done, target = self.finished(), locate(url)[1]
        compression = "gzip" if url.lower().endswith(".gz") else None
        with self.scratch() as scratch:
            joined: IO[Any]
            with self.fs.open(scratch, "wb", compression=compression) as joined:
                for key in keys:
                    with self.fs.open(done[key][0], "rb") as part:
                        shutil.copyfileobj(part, joined, 1 << 22)
            self.fs.mv(scratch, target)
        self.sweep(keys)
        with suppress(OSError):
            self.fs.rmdir(self.path)
