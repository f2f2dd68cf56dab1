"""Which files the user's inputs name, and what format each is in."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.files import PathLike
from slots.formats.records import DEFAULTS, Notes, Origin, ReadOptions, counted, no_notes
from slots.formats.streams import HEAD_BYTES, codec, open_bytes, unzipped

DOCUMENT_FORMATS = ("text", "tagged", "brat", "html", "eml")
JSON_DIALECTS = ("doccano", "label-studio", "prodigy", "langextract")
FORMATS = (
    *("jsonl", "json", "csv", "tsv", "xlsx", "parquet"),
    *DOCUMENT_FORMATS,
    *("mbox", "conll"),
    *JSON_DIALECTS,
)
SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md", ".sgml", ".sgm"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".jsonlines"], "jsonl"),
    **dict.fromkeys([".conll", ".iob", ".iob2", ".bio"], "conll"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    ".json": "json",
    ".csv": "csv",
    ".eml": "eml",
    ".mbox": "mbox",
    ".ann": "brat",
    **dict.fromkeys(
        [".pdf", ".doc", ".docx", ".odt", ".rtf", ".msg", ".xls", ".ods", ".numbers", ".zip"],
        "unsupported",
    ),
}
_SHAPES = {
    "parquet": re.compile(r"PAR1"),
    "xlsx": re.compile(r"PK\x03\x04"),
    "unsupported": re.compile(r"%PDF-"),
    "json": re.compile(r"\s*(\[\s*(\{|\"|\]\s*$)|\{[ \t]*[\r\n]\s*\")"),
    "jsonl": re.compile(r"\s*\{\s*\""),
    "html": re.compile(r"(?i)\s*<(!doctype html|html)"),
    "mbox": re.compile(r"From \S+ .*\n[\w-]+:"),
    "eml": re.compile(r"(?i)([\w-]+:.*\n([ \t].*\n)*+)*?(message-id|mime-version|received):"),
    "csv": re.compile(r'(?i)("?[\w ]{0,40}"?[,;\t])*"?text"?([,;\t]"?[\w ]{0,40}"?)*\r?\n'),
}


@attrs.frozen
class Source:
    """A file to read. `name` is the id of its document, if it holds just one.

    Standard input and pipes can be opened only once, so they carry their `stream`.
    """

    path: str
    format: str
    name: str
    origin: Origin
    stream: io.BufferedReader | None = None

    @property
    def file(self) -> str | io.BufferedReader:
        return self.stream or self.path


def split_name(path: str) -> tuple[str, str]:
    """Return a path without its suffix, and the suffix in lower case. A final .gz is ignored."""
    stem, suffix = os.path.splitext(path[:-3] if path.lower().endswith(".gz") else path)  # noqa: PTH122
    return stem, suffix.lower()


def sources(
    paths: Iterable[PathLike] | PathLike, options: ReadOptions = DEFAULTS, notes: Notes = no_notes
) -> list[Source]:
    """List the files that paths, folders, glob patterns and "-" stand for, each once, in order."""
    if options.format not in (None, *FORMATS):
        raise RapierError(
            f"--format {options.format} is not known. Use one of: {', '.join(FORMATS)}."
        )
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files: dict[str, tuple[str, str]] = {}
    for each in given:
        for path, name in _expand(os.fspath(each), options, notes):
            files.setdefault(os.path.abspath(path), (path, name))  # noqa: PTH100
    named = _without_label_files(dict(files.values()))
    # Files of the same name in two folders must not share an id.
    unique = len(set(named.values())) == len(named)
    return [
        _source(path, name if unique else path, len(named) > 1, options)
        for path, name in named.items()
    ]


def _natural_order(path: str) -> list[str | int]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path))]


def _expand(path: str, options: ReadOptions, notes: Notes) -> Iterator[tuple[str, str]]:
    if path != "-" and os.path.isdir(path):  # noqa: PTH112
        yield from _folder(path, options, notes)
    elif path == "-" or os.path.lexists(path):
        yield path, Path(path).name
    elif matches := glob.glob(path, recursive=True):  # noqa: PTH207
        for match in sorted(matches, key=_natural_order):
            yield from _expand(match, options, notes)
    else:
        raise RapierError(f"{path}: there is no such file or folder. Check the name.")


def _folder(folder: str, options: ReadOptions, notes: Notes) -> Iterator[tuple[str, str]]:
    def refuse(error: OSError) -> None:
        raise RapierError(f"{error.filename}: it cannot be read: {error.strerror}.")

    paths = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        paths += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    kept: list[str] = []
    others: list[str] = []
    for path in sorted(map(str, paths), key=_natural_order):
        suffix = split_name(path)[1]
        # Mail folders and news spools have names like "17." and "1699.M20P3.host:2,S".
        known = suffix in SUFFIXES or not suffix[1:].isalnum() or suffix[1:].isdigit()
        (kept if known or (options.format and suffix != ".conf") else others).append(path)
    if others:
        notes(
            f"{folder}: Passed over {counted(len(others), 'file')} of unknown kind, "
            f"such as {others[0]}. --format reads them."
        )
    if not kept:
        raise RapierError(f"{folder}: it holds no documents. Check the folder, or give --format.")
    start = len(str(Path(folder, "x"))) - 1
    return ((path, path[start:].replace(os.sep, "/")) for path in kept)


def _without_label_files(named: dict[str, str]) -> dict[str, str]:
    """Leave out templates and brat files that lie beside a document: they are read with it."""
    documents = set()
    for path in named:
        stem, suffix = split_name(path)
        if SUFFIXES.get(suffix) in ("text", "html", "eml") or not suffix:
            documents |= {stem, path}
    return {
        path: name
        for path, name in named.items()
        if split_name(path)[1] not in (".json", ".ann") or split_name(path)[0] not in documents
    }


def _source(path: str, name: str, several: bool, options: ReadOptions) -> Source:
    stream: io.BufferedReader | None = None
    if path == "-" or Path(path).is_fifo():
        raw: Any = sys.stdin.buffer if path == "-" else io.FileIO(path)
        stream = io.BufferedReader(raw, HEAD_BYTES)
    # A name that is not UTF-8 could not be written out.
    name = "stdin" if path == "-" else os.fsencode(name).decode(errors="replace")
    shown = "standard input" if path == "-" else os.fsencode(path).decode(errors="replace")
    kind = options.format or SUFFIXES.get(split_name(path)[1])
    if kind in (None, "json", "jsonl", *JSON_DIALECTS):
        head = ""
        try:
            if stream:
                stream = unzipped(stream)
                head = _head(stream, options)
            else:
                with open_bytes(path) as opened:
                    head = _head(opened, options)
        except (RapierError, OSError, EOFError):
            pass  # Reading it will fail in the same way, in its place among the others.
        kind = _by_shape(head, kind)
    return Source(path, kind or "text", name, Origin(shown, f"{name}:" if several else ""), stream)


def _head(stream: io.BufferedReader, options: ReadOptions) -> str:
    head = stream.peek(HEAD_BYTES)
    try:
        return head.decode(codec(options.encoding, head), "replace")
    except UnicodeError:
        return ""


def _by_shape(head: str, named: str | None) -> str | None:
    if named is None:
        return next((kind for kind, shape in _SHAPES.items() if shape.match(head)), None)
    # Tools give either suffix to either layout.
    if _SHAPES["json"].match(head):
        return "json"
    return "json" if named == "json" and not re.match(r"\s*\{.*\}\s*\n\s*\{", head) else "jsonl"
