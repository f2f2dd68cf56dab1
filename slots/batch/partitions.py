"""Dividing input into partitions that any machine can read, through fsspec."""

import hashlib
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import attrs
import fsspec

from rapier.errors import RapierError
from slots.batch.work import Item, items_of, unreadable
from slots.formats import Notes, Origin, ReadOptions, Source, sources
from slots.formats.records import no_notes
from slots.formats.sources import SUFFIXES, split_name
from slots.formats.streams import HEAD_BYTES

PARTITION_BYTES = 16 << 20
_FILE_BYTES = 4096  # What opening a file costs, so that a partition has only so many.


@attrs.frozen
class Piece:
    """A whole file or, if it has a `stop`, the lines that start in a range of its bytes.

    `url` names its file system, as the user did, and `path` its place there. `format` is None for
    a remote file, whose format is judged when it has been fetched.
    """

    url: str
    path: str
    name: str
    origin: Origin
    format: str | None
    size: int
    start: int = 0
    stop: int | None = None
    lines_before: int = 0

    @property
    def fs(self) -> Any:
        return locate(self.url)[0]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        fs = self.fs  # Held, because an archive closes when its file system is dropped.
        with fs.open(self.path, "rb") as file:
            yield file


Partition = tuple[Piece, ...]


def locate(url: str) -> tuple[Any, str]:
    """Return a URL's file system, and its path there."""
    try:
        fs, path = fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise RapierError(f"{url}: {error}. Install the fsspec package for it.") from None
    return fs, path


def _is_url(name: str) -> bool:
    return "://" in name


def list_files(inputs: Sequence[str], options: ReadOptions, notes: Notes) -> list[Piece]:
    """List local inputs as a local run would, then remote ones by name."""
    names = [name.removeprefix("file://") for name in inputs]
    files = []
    for source in sources([name for name in names if not _is_url(name)], options, notes):
        if source.stream:
            raise RapierError(f"a cluster cannot read {source.origin.name}. Give it files.")
        path = Path(source.path).absolute()
        size = path.stat().st_size if path.exists() else 0
        files.append(Piece("file://", str(path), source.name, source.origin, source.format, size))
    files += {file.origin: file for url in filter(_is_url, names) for file in _remote(url)}.values()
    if len({file.name for file in files}) < len(files):
        files = [attrs.evolve(file, name=file.origin.name) for file in files]
    if len(files) > 1:
        files = [attrs.evolve(f, origin=Origin(f.origin.name, f"{f.name}:")) for f in files]
    return files


def _remote(url: str) -> Iterator[Piece]:
    fs, path = locate(url)
    if fs.isfile(path):
        found, top = {path: fs.info(path)}, path.rpartition("/")[0]
    elif fs.isdir(path):
        found, top = fs.find(path, detail=True), path.rstrip("/")
    else:
        found, top = fs.glob(path, detail=True), re.split(r"[*?\[]", path)[0].rpartition("/")[0]
    names = {each: each.removeprefix(top).lstrip("/") for each in sorted(found)}
    # Spark and Hadoop leave _SUCCESS and hidden checksums beside their output.
    kept = [
        each
        for each, name in names.items()
        if found[each]["type"] == "file" and (each == path or not re.search(r"(^|/)[._]", name))
    ]
    if not kept:
        raise RapierError(f"{url}: there is no such file or folder. Check the name.")
    for each in kept:
        origin = Origin(fs.unstrip_protocol(each))
        yield Piece(url, each, names[each], origin, None, found[each]["size"] or 0)


def _can_split(file: Piece, options: ReadOptions) -> bool:
    kind = file.format or options.format or SUFFIXES.get(split_name(file.path)[1])
    if kind != "jsonl" or options.encoding:
        return False
    with file.open() as opened:
        head = opened.read(HEAD_BYTES)
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{ *"', head)) and b"}\r{" not in head


def divide(files: Iterable[Piece], options: ReadOptions, size: int) -> list[Partition]:
    """Cut large JSON Lines files, and gather small files, into partitions of about `size`."""
    partitions: list[Partition] = []
    gathered: list[Piece] = []
    held = 0
    for file in files:
        if gathered and held + file.size > size:
            partitions.append(tuple(gathered))
            gathered, held = [], 0
        if file.size > size and _can_split(file, options):
            starts = range(0, file.size, size)
            partitions += [(attrs.evolve(file, start=at, stop=at + size),) for at in starts]
        else:
            gathered.append(file)
            held += file.size + _FILE_BYTES
    return [*partitions, tuple(gathered)] if gathered else partitions


def _range(piece: Piece) -> bytes:
    assert piece.stop
    with piece.open() as file:
        if piece.start:
            file.seek(piece.start - 1)
            file.readline()
        content: bytes = file.read(max(0, piece.stop - file.tell()))
        return content + file.readline() if content[-1:] not in (b"", b"\n") else content


def survey(partition: Partition) -> tuple[str, int]:
    """Return a digest of a partition's content and, if it is a range, its number of lines."""
    digest, lines = hashlib.sha256(), 0
    for piece in partition:
        digest.update(repr((piece.name, piece.origin, piece.format)).encode())
        if piece.stop:
            content = _range(piece)
            digest.update(content)
            lines = content.count(b"\n")
            continue
        try:
            with piece.open() as file:
                while block := file.read(1 << 22):
                    digest.update(block)
        except (FileNotFoundError, PermissionError):
            if not piece.fs.exists(posixpath.dirname(piece.path)):
                raise RapierError(
                    f"a worker cannot see {piece.path}. Put the input where every worker can."
                ) from None
    return digest.hexdigest(), lines


def numbered(partitions: Sequence[Partition], lines: Sequence[int]) -> Iterator[Partition]:
    """Tell each range how many lines are before it, which ids and error messages count."""
    before = 0
    for partition, count in zip(partitions, lines, strict=True):
        before = before if partition[0].start else 0
        yield (attrs.evolve(partition[0], lines_before=before), *partition[1:])
        before += count


def read_partition(partition: Partition, options: ReadOptions, alone: bool) -> Iterator[Item]:
    for piece in partition:
        if piece.stop:
            for number, raw in enumerate(_range(piece).split(b"\n"), piece.lines_before + 1):
                if (line := raw.removeprefix(b"\xef\xbb\xbf")).strip():
                    yield line + b"\n", number, piece.origin
        elif piece.format:
            source = Source(piece.path, piece.format, piece.name, piece.origin)
            yield from items_of([source], options, no_notes, alone)
        else:
            yield from _fetched(piece, options, alone)


def _fetched(piece: Piece, options: ReadOptions, alone: bool) -> Iterator[Item]:
    with tempfile.TemporaryDirectory() as folder:
        copy = str(Path(folder, "input" + "".join(Path(piece.name).suffixes[-2:])))
        piece.fs.get_file(piece.path, copy)
        source = attrs.evolve(sources(copy, options)[0], name=piece.name, origin=piece.origin)
        try:
            # As if alone, so that it is read now, while the copy exists.
            yield from items_of([source], options, no_notes, alone=True)
        except RapierError as error:
            if alone:
                raise
            yield unreadable(source, error)
