"""From a JSON object to a record: its id, its text, and labels in our own keys or a tool's."""

from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.labels import spell
from rapier.labels.templates import is_absent
from rapier.results import Argument, Relation
from slots.formats.exports import DIALECTS, Item, checked_mark, dialect_of, fields_of, task_of
from slots.formats.offsets import ANY_UNIT, CODE_POINTS, Link, with_marks
from slots.formats.records import ReadOptions, Record, Task, check_size, failed, name_key

TRUTH = {
    **dict.fromkeys(["true", "yes", "y", "1", "relevant"], True),
    **dict.fromkeys(["false", "no", "n", "0", "irrelevant"], False),
}


def record_of(item: Any, fallback_id: str, place: str, options: ReadOptions) -> Record:
    """Turn a parsed JSON value into a record, which has an `error` if the value is malformed."""
    name = fallback_id
    try:
        if isinstance(item, str):
            return Record(name, check_size(item), source=place)
        if not isinstance(item, dict):
            raise RapierError('this is not a record. Write {"text": "...", "fields": {...}}.')
        name = _id(item, options) or name
        text, task = _text(item, options)
        record = Record(name, check_size(text), source=place, task=task)
        return _label(record, item, options) if options.labels else record
    except RapierError as error:
        return failed(name, place, error)


def _get(item: Item, name: str) -> Any:
    if name in item:
        return item[name]
    return next((value for key, value in item.items() if name_key(key) == name_key(name)), None)


def _id(item: Item, options: ReadOptions) -> str | None:
    for name in [options.id_column] if options.id_column else ["id", "document_id"]:
        for holder in (item, item.get("data"), item.get("meta")):
            if isinstance(holder, dict) and not is_absent(value := _get(holder, name)):
                return spell(value)
    if options.id_column:
        raise RapierError(f"the record has no {options.id_column!r}. Check --id-column.")
    return None


def _text(item: Item, options: ReadOptions) -> tuple[str, Task | None]:
    name = options.text_column or "text"
    text = _get(item, name)
    if isinstance(text, str):
        return text, None
    data = item.get("data")
    if isinstance(data, dict):
        text = _get(data, name)
        if text is None and not options.text_column:
            text = max(
                (value for value in data.values() if isinstance(value, str)), key=len, default=None
            )
        if isinstance(text, str):
            return text, task_of(item)
    # doccano 1.3 and 1.4 call the text "data", and Label Studio's JSON-MIN calls it anything.
    elif isinstance(data, str) and not options.text_column:
        return data, None
    elif "annotation_id" in item and text is None and not options.text_column:
        strings = [v for k, v in item.items() if isinstance(v, str) and not k.endswith("_at")]
        if strings:
            return max(strings, key=len), None
    if name in item:
        raise RapierError(f'"{name}" is {text!r:.30}, not a string. Put the document there.')
    keys = ", ".join(item)[:100] or "none"
    raise RapierError(
        f'the record has no "{name}" (its keys: {keys}). Name one with --text-column.'
    )


def _label(record: Record, item: Item, options: ReadOptions) -> Record:
    dialect = options.format if options.format in DIALECTS else dialect_of(item)
    try:
        return DIALECTS[dialect](record, item) if dialect else _native(record, item, options)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        problem = f"has no {error}" if isinstance(error, KeyError) else "has the wrong shape"
        raise RapierError(
            f"a {dialect or 'span or relation'} entry {problem}. Correct it, or give --format."
        ) from None


def _native(record: Record, item: Item, options: ReadOptions) -> Record:
    template, spans, relations = (_get(item, key) for key in ("fields", "spans", "relations"))
    if template is None and any(not is_absent(_get(item, slot)) for slot in options.slots):
        template = {slot: _get(item, slot) for slot in options.slots}
    fields = None if is_absent(template) else fields_of(template)
    spans, relations = (None if is_absent(value) else value for value in (spans, relations))
    if spans is not None:
        marks = [
            checked_mark(
                span.get("label") or span["slot"] or "",
                span["start"],
                span["end"],
                span.get("text"),
            )
            for span in spans
        ]
        stored = all(mark.stored for mark in marks)
        record = with_marks(record, marks, units=ANY_UNIT if stored else CODE_POINTS)
        if fields is None and relations is None:
            fields = record.fields
        elif fields is not None:
            # A slot with spans and no values of its own has those that the spans mark.
            fields |= {
                s: values for s, values in (record.fields or {}).items() if not fields.get(s)
            }
    if relations is not None:
        record = with_relations(record, relations)
    return attrs.evolve(
        record,
        fields=fields,
        relations=None if relations is None else record.relations,
        relevant=TRUTH.get(str(item.get("relevant")).lower()),
    )


def with_relations(record: Record, items: Any) -> Record:
    """Give a record the relations of a list in our own JSON."""
    relations, problems = [], list(record.problems)
    for item in items:
        if not isinstance(item["type"], str) or not item["args"]:
            raise RapierError("a relation needs a name as its type, and arguments. Correct it.")
        args: dict[str, Argument] = {}
        for role, arg in item["args"].items():
            if isinstance(arg, dict) and arg.get("start") is not None:
                mark = checked_mark(None, arg["start"], arg["end"], arg.get("text"), role)
                link = Link(item["type"], {role: role})
                units = ANY_UNIT if mark.stored else CODE_POINTS
                placed = with_marks(Record("", record.text), [mark], [link], units)
                problems += placed.problems
                args.update(*(each.args for each in placed.relations or ()))
            elif not is_absent(value := arg["text"] if isinstance(arg, dict) else arg):
                args[role] = Argument(spell(value))
        relations.append(Relation(item["type"], args))
    return attrs.evolve(record, relations=tuple(relations), problems=tuple(problems))
