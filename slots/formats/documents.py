"""Files that are one document each, labelled inline or by a file beside them."""

import io
from collections.abc import Iterator
from pathlib import Path

import attrs

from rapier.errors import RapierError
from slots.formats import streams
from slots.formats.brat import with_annotations
from slots.formats.conll import is_conll, read_conll
from slots.formats.dialects import record_of
from slots.formats.exports import fields_of
from slots.formats.jsonl import parse_json
from slots.formats.records import ReadOptions, Record, check_size, failed
from slots.formats.sources import Source, split_name
from slots.formats.tagged import closed_tags, untag


def document_text(file: str | io.BufferedReader, kind: str, encoding: str | None) -> str:
    """Return the text of a plain, HTML or mail file."""
    if kind == "unsupported":
        raise RapierError("this kind of file cannot be read. Save it as text, HTML, CSV or XLSX.")
    with streams.open_bytes(file) as stream:
        content = streams.read_bytes(stream)
    if kind == "html":
        from slots.formats.markup import read_html

        return check_size(read_html(content, encoding))
    if kind == "eml":
        from slots.formats.mail import message_text

        return check_size(message_text(content, encoding))
    return check_size(streams.decode(content, encoding))


def read_document(source: Source, options: ReadOptions) -> Iterator[Record]:
    stem, suffix = split_name(source.path)
    try:
        if suffix == ".ann" and not Path(f"{stem}.txt").exists():
            raise RapierError(f"its text, {stem}.txt, is not beside it. Put it there.")
        file = f"{stem}.txt" if suffix == ".ann" else source.file
        text = document_text(file, source.format, options.encoding)
        if options.format is None and source.format == "text" and is_conll(text):
            yield from read_conll(text, source.origin)
            return
        converted = source.format in ("html", "eml")
        record = Record(source.name, text, source=source.origin.name, converted=converted)
        yield _labelled(record, source, options)
    except RapierError as error:
        yield failed(source.name, source.origin.name, error)


def _labelled(record: Record, source: Source, options: ReadOptions) -> Record:
    stem = split_name(source.path)[0]
    if options.labels and source.stream is None:
        for path in (f"{stem}.ann", f"{stem}.json", f"{source.path}.json"):
            if Path(path).is_file():
                return _with_label_file(record, path, options)
    if source.format == "text" and options.format is None:
        # When extracting, a <b> or a <code> is part of the document, and offsets must count it.
        tags = closed_tags(record.text)
        tagged = bool(tags if options.labels else tags.intersection(options.model_slots))
    else:
        tagged = source.format == "tagged"
    return untag(record, (*options.slots, *options.model_slots)) if tagged else record


def _with_label_file(record: Record, path: str, options: ReadOptions) -> Record:
    try:
        content = streams.read_text(path, options.encoding)
        if path.endswith(".ann"):
            return with_annotations(record, content)
        template = parse_json(content) if content.strip() else None
        if template is None:
            return record
        if isinstance(template, dict) and (
            isinstance(template.get("fields"), dict) or {"spans", "relations"} & template.keys()
        ):
            labelled = record_of({**template, "text": record.text}, record.id, path, ReadOptions())
            return attrs.evolve(labelled, id=record.id, converted=record.converted)
        return attrs.evolve(record, fields=fields_of(template))
    except RapierError as error:
        return failed(record.id, path, error)
