"""Reading any mix of inputs as one stream of records."""

from collections.abc import Iterable, Iterator, Sequence

from rapier.errors import RapierError
from rapier.files import PathLike
from slots.formats import streams
from slots.formats.jsonl import json_lines, parse_line, read_json
from slots.formats.records import DEFAULTS, Notes, ReadOptions, Record, no_notes
from slots.formats.sources import Source, sources


def read(
    paths: Iterable[PathLike] | PathLike, options: ReadOptions = DEFAULTS, notes: Notes = no_notes
) -> Iterator[Record]:
    """Stream the records of files, folders, glob patterns and "-", in order.

    A document that cannot be read, or a file among several, gives a record with an `error`.
    """
    return read_sources(sources(paths, options, notes), options, notes)


def read_sources(
    files: Sequence[Source], options: ReadOptions = DEFAULTS, notes: Notes = no_notes
) -> Iterator[Record]:
    for source in files:
        try:
            yield from read_source(source, options, notes)
        except RapierError as error:
            if len(files) == 1:
                raise
            yield Record(source.name, error=str(error), source=source.origin.name)


def read_source(
    source: Source, options: ReadOptions = DEFAULTS, notes: Notes = no_notes
) -> Iterator[Record]:
    """Stream one file's records. Raise if it holds many and the file as a whole is at fault."""
    if source.format == "jsonl":
        origin = source.origin
        for number, line in json_lines(source, options):
            yield parse_line(line, number, origin, options)
        return
    try:
        yield from _reader(source, options, notes)
    except RapierError as error:
        raise RapierError(f"{source.origin.name}: {error}") from None


def _reader(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Record]:
    if source.format == "json":
        return read_json(source, options)
    if source.format in ("csv", "tsv", "xlsx", "parquet"):
        from slots.formats.tables import read_table

        return read_table(source, options, notes)
    if source.format == "mbox":
        from slots.formats.mail import read_mbox

        return read_mbox(source, options)
    if source.format == "conll":
        from slots.formats.conll import read_conll

        content = streams.read_text(source.file, options.encoding, streams.FILE_BYTES)
        return read_conll(content, source.origin)
    from slots.formats.documents import read_document

    return read_document(source, options)
