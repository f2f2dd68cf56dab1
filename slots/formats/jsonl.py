"""JSON Lines and JSON, in and out. One line in and one line out is the hot path of extraction."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import orjson

from rapier.errors import RapierError
from rapier.limits import DOCUMENT_CHARACTERS
from rapier.results import Fill, Relation
from slots.formats import streams
from slots.formats.dialects import record_of
from slots.formats.records import DEFAULTS, Document, Origin, ReadOptions, Record, failed
from slots.formats.sources import Source

_BOM = b"\xef\xbb\xbf"
_BETWEEN_RECORDS = re.compile(r"\n\}(?=\s*\{)")
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_lines(source: Source, options: ReadOptions = DEFAULTS) -> Iterator[tuple[int, bytes]]:
    """Yield the lines that are not blank, as UTF-8, each with its number."""
    try:
        for number, line in enumerate(_lines(source, options.encoding), 1):
            if len(line) >= streams.DOCUMENT_BYTES:
                raise RapierError(
                    f"line {number} has over {streams.DOCUMENT_BYTES:,} bytes. Split it."
                )
            line = line.removeprefix(_BOM)
            if line and not line.isspace():
                yield number, line
    except RapierError as error:
        raise RapierError(f"{source.origin.name}: {error}") from None


def _lines(source: Source, encoding: str | None) -> Iterator[bytes]:
    with streams.open_bytes(source.file) as stream:
        head = stream.peek(streams.HEAD_BYTES)
        if encoding is None and b"\0" not in head[:4] and b"}\r{" not in head:
            yield from iter(partial(stream.readline, streams.DOCUMENT_BYTES), b"")
        else:
            with streams.open_text(stream, encoding) as text:
                yield from map(str.encode, iter(partial(text.readline, streams.DOCUMENT_BYTES), ""))


def parse_json(content: bytes | str) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        text = content if isinstance(content, str) else streams.decode(content, None)
    # Python's own json module writes NaN and halves of emoji, which strict JSON forbids.
    try:
        parsed = json.loads(text.rstrip(), strict=False)
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(parsed, ensure_ascii=False)))
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        problem = f"{error.msg.removesuffix(' at')} at {line}column {error.colno}"
    except RecursionError:
        problem = "it is nested too deeply"
    except ValueError:
        problem = "a number is too long"
    raise RapierError(f"this is not valid JSON ({problem}). Correct it, or give --format.")


def parse_line(line: bytes, number: int, origin: Origin, options: ReadOptions = DEFAULTS) -> Record:
    """Turn one line into a record, which has an `error` if the line is malformed."""
    place = f"{origin.name}:{number}"
    try:
        item = parse_json(line)
    except RapierError as error:
        return failed(f"{origin.prefix}{number}", place, error)
    if not options.labels and (document := _document(item, number, origin, options)):
        return Record(document.id, document.text, source=place)
    return record_of(item, f"{origin.prefix}{number}", place, options)


def parse_document(
    line: bytes, number: int, origin: Origin, options: ReadOptions
) -> Document | Record:
    """Do as `parse_line` does, for a caller that needs neither labels nor places."""
    try:
        document = _document(orjson.loads(line), number, origin, options)
    except orjson.JSONDecodeError:
        document = None
    return document or parse_line(line, number, origin, options)


def _document(item: Any, number: int, origin: Origin, options: ReadOptions) -> Document | None:
    """Return the id and text of a record that leaves no doubt about either."""
    if type(item) is not dict:
        return None
    text, name = item.get(options.text_column or "text"), item.get(options.id_column or "id")
    if type(text) is not str or len(text) > DOCUMENT_CHARACTERS:
        return None
    if type(name) is int:
        name = str(name)
    elif len(item) == 1 and not (options.id_column or options.text_column):
        name = f"{origin.prefix}{number}"
    return Document(name, text) if type(name) is str and name else None


def read_json(source: Source, options: ReadOptions) -> Iterator[Record]:
    """Read a file that is one JSON value: a list of records, an object around one, or a record."""
    text = streams.read_text(source.file, options.encoding, streams.FILE_BYTES)
    origin = source.origin
    # jq prints records one after another, each over several lines.
    if text.startswith(("{\n", "{\r")) and _BETWEEN_RECORDS.search(text):
        text = "[" + _BETWEEN_RECORDS.sub(r"\g<0>,", text) + "]"
    try:
        items = parse_json(text) if text.strip() else []
    except RapierError:
        # JSON Lines under the name of JSON, with a first line too long to have been seen whole.
        lines = text.split("\n")
        if not (lines[0].startswith("{") and lines[0].rstrip().endswith("}")):
            raise
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield parse_line(line.encode(), number, origin, options)
        return
    if isinstance(items, dict) and (options.text_column or "text") not in items:
        lists = [value for value in items.values() if isinstance(value, list)]
        lists = [value for value in lists if value and isinstance(value[0], dict)]
        if len(lists) == 1 and not isinstance(items.get("data"), dict):
            items = lists[0]
    if not isinstance(items, list):
        yield record_of(items, source.name, origin.name, options)
        return
    for number, item in enumerate(items, 1):
        yield record_of(
            item, f"{origin.prefix}{number}", f"{origin.name}: record {number}", options
        )


def relation_object(relation: Relation, found: bool = True) -> dict[str, Any]:
    args = {
        role: {"text": arg.text}
        if arg.start is None
        else {"text": arg.text, "start": arg.start, "end": arg.end}
        for role, arg in relation.args.items()
    }
    evidence = {"confidence": round(relation.confidence, 4), "rules": relation.rules}
    return {"type": relation.type, "args": args, **(evidence if found else {})}


def format_line(
    record: Record | Document, fills: Sequence[Fill], relations: Sequence[Relation] | None = None
) -> bytes:
    """Return the line of output for a document, with its line break."""
    if record.error is not None:
        return _line({"id": record.id, "error": record.error})
    fields: dict[str, list[str]] = {}
    objects = []
    for slot, text, start, end, confidence, rules in fills:
        if slot in fields:
            fields[slot].append(text)
        else:
            fields[slot] = [text]
        objects.append(
            {
                "slot": slot,
                "text": text,
                "start": start,
                "end": end,
                # Four places, at a quarter of the cost of round().
                "confidence": int(confidence * 1e4 + 0.5) / 1e4,
                "rules": rules,
            }
        )
    item: dict[str, Any] = {"id": record.id, "fields": fields, "fills": objects}
    if relations is not None:
        item["relations"] = [relation_object(relation) for relation in relations]
    if record.converted:
        item["text"] = record.text
    return _line(item)


def labelled_line(record: Record) -> bytes:
    """Return a record as a line of input, with its text and labels."""
    item: dict[str, Any] = {"id": record.id, "text": record.text}
    if record.fields is not None:
        item["fields"] = record.fields
    if record.spans is not None:
        item["spans"] = [{"slot": s.slot, "start": s.start, "end": s.end} for s in record.spans]
    if record.relations is not None:
        item["relations"] = [relation_object(relation, False) for relation in record.relations]
    if record.relevant is not None:
        item["relevant"] = record.relevant
    return _line(item)


_line = partial(orjson.dumps, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)
