"""Users' files, in and out. Every format is read into `Record`s; see docs/formats.md."""

from slots.formats.corpus import read_all, read_labelled
from slots.formats.jsonl import format_line, json_lines, labelled_line, parse_document, parse_line
from slots.formats.reading import read, read_source, read_sources
from slots.formats.records import Document, Notes, Origin, ReadOptions, Record
from slots.formats.sources import FORMATS, Source, sources
from slots.formats.writing import OUTPUT_FORMATS, LinesWriter, Writer, open_writer, output_format

__all__ = [
    "FORMATS",
    "OUTPUT_FORMATS",
    "Document",
    "LinesWriter",
    "Notes",
    "Origin",
    "ReadOptions",
    "Record",
    "Source",
    "Writer",
    "format_line",
    "json_lines",
    "labelled_line",
    "open_writer",
    "output_format",
    "parse_document",
    "parse_line",
    "read",
    "read_all",
    "read_labelled",
    "read_source",
    "read_sources",
    "sources",
]
