"""JSON records: our own, and those of annotation tools, told apart by their keys."""

from collections.abc import Callable, Iterator
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.labels import normalize_template, spell
from rapier.labels.templates import is_absent
from rapier.results import Argument, Relation, Value
from slots.formats.offsets import ANY_UNIT, CODE_POINTS, UTF16_FIRST, Link, Mark, with_marks
from slots.formats.records import ReadOptions, Record, Task, check_size, failed, name_key

Item = dict[str, Any]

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
            return text, _task(item)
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


def _task(item: Item) -> Task:
    for key in ("annotations", "predictions"):
        for annotation in item[key] if _holds(item.get(key), "result") else ():
            results = annotation.get("result") if isinstance(annotation, dict) else None
            for result in results if isinstance(results, list) else ():
                if isinstance(result, dict) and result.get("type") == "labels":
                    names = result.get("from_name", "label"), result.get("to_name", "text")
                    return Task(item["data"], *names)
    return Task(item["data"])


def _holds(value: Any, key: str) -> bool:
    return (
        isinstance(value, list) and bool(value) and isinstance(value[0], dict) and key in value[0]
    )


def _dialect(item: Item) -> str | None:
    if (
        "fields" in item
        or _holds(item.get("spans"), "slot")
        or _holds(item.get("relations"), "args")
    ):
        return None
    if "extractions" in item:
        return "langextract"
    if "_input_hash" in item or item.get("answer") in ("accept", "reject", "ignore"):
        return "prodigy"
    if isinstance(item.get("data"), dict) or "annotation_id" in item or any(_min_results(item)):
        return "label-studio"
    if any(isinstance(item.get(key), list) for key in _DOCCANO_KEYS) and (
        any(_doccano_entries(item)) or "Comments" in item
    ):
        return "doccano"
    return None


def _label(record: Record, item: Item, options: ReadOptions) -> Record:
    dialect = options.format if options.format in _DIALECTS else _dialect(item)
    try:
        return _DIALECTS[dialect](record, item) if dialect else _native(record, item, options)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        problem = f"has no {error}" if isinstance(error, KeyError) else "has the wrong shape"
        raise RapierError(
            f"a {dialect or 'span or relation'} entry {problem}. Correct it, or give --format."
        ) from None


def _mark(slot: Any, start: Any, end: Any, stored: Any = None, key: Any = None) -> Mark:
    for offset in (start, end):
        if not (
            type(offset) in (int, float, str)
            and spell(offset).isdecimal()
            and len(spell(offset)) < 20
        ):
            raise RapierError(
                f"the offset {offset!r:.30} is not a whole number from 0 up. Correct it."
            )
    if slot is not None and (type(slot) not in (str, int) or not str(slot).strip()):
        raise RapierError(f"{slot!r:.30} is not a slot's name. Correct it.")
    name = None if slot is None else str(slot).strip()
    return Mark(name, ((int(start), int(end)),), stored if isinstance(stored, str) else None, key)


def fields_of(template: Any) -> dict[str, list[Value]]:
    """Check a JSON template."""
    if not isinstance(template, dict):
        raise RapierError('the template is not an object. Write it as {"city": ["Atlanta"]}.')
    return normalize_template(
        {
            slot.strip(): str(value).lower() if isinstance(value, bool) else value
            for slot, value in template.items()
        }
    )


def _native(record: Record, item: Item, options: ReadOptions) -> Record:
    template, spans, relations = (_get(item, key) for key in ("fields", "spans", "relations"))
    if template is None and any(not is_absent(_get(item, slot)) for slot in options.slots):
        template = {slot: _get(item, slot) for slot in options.slots}
    fields = None if is_absent(template) else fields_of(template)
    spans, relations = (None if is_absent(value) else value for value in (spans, relations))
    if spans is not None:
        marks = [
            _mark(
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
                mark = _mark(None, arg["start"], arg["end"], arg.get("text"), role)
                link = Link(item["type"], {role: role})
                units = ANY_UNIT if mark.stored else CODE_POINTS
                placed = with_marks(Record("", record.text), [mark], [link], units)
                problems += placed.problems
                args.update(*(each.args for each in placed.relations or ()))
            elif not is_absent(value := arg["text"] if isinstance(arg, dict) else arg):
                args[role] = Argument(spell(value))
        relations.append(Relation(item["type"], args))
    return attrs.evolve(record, relations=tuple(relations), problems=tuple(problems))


_DOCCANO_KEYS = ("label", "labels", "entities", "annotations")


def _doccano_entries(item: Item) -> Iterator[Any]:
    for key in _DOCCANO_KEYS:
        for entry in item[key] if isinstance(item.get(key), list) else ():
            if isinstance(entry, list):
                if len(entry) == 3 and isinstance(entry[0], int):
                    yield {"start_offset": entry[0], "end_offset": entry[1], "label": entry[2]}
            elif isinstance(entry, dict) and "start_offset" in entry:
                yield entry


def _doccano(record: Record, item: Item) -> Record:
    marks = [
        _mark(entry["label"], entry["start_offset"], entry["end_offset"], key=entry.get("id"))
        for entry in _doccano_entries(item)
    ]
    links = [
        Link(str(link["type"]), {"head": link["from_id"], "tail": link["to_id"]})
        for link in item.get("relations") or ()
    ]
    # doccano exports the documents that nobody has opened just as it does those with no value.
    return with_marks(record, marks, links, UTF16_FIRST) if marks else record


def _prodigy(record: Record, item: Item) -> Record:
    answer = item.get("answer", "accept")
    if answer != "accept":
        return attrs.evolve(record, skipped="rejected" if answer == "reject" else "ignored")
    if "answer" not in item and "spans" not in item:
        return record
    marks = [
        _mark(span["label"], span["start"], span["end"], span.get("text"))
        for span in item.get("spans") or ()
        if span.get("answer", "accept") == "accept"
    ]
    links = []
    for number, link in enumerate(item.get("relations") or ()):
        ends = {"head": link["head_span"], "tail": link["child_span"]}
        marks += [_mark(None, s["start"], s["end"], key=(number, role)) for role, s in ends.items()]
        links.append(Link(str(link["label"]), {role: (number, role) for role in ends}))
    return with_marks(record, marks, links, ANY_UNIT[:4])


def _min_results(item: Item) -> Iterator[Item]:
    for values in item.values():
        if _holds(values, "labels") and "start" in values[0]:
            yield from ({"value": value} for value in values)


def _label_studio(record: Record, item: Item) -> Record:
    if isinstance(item.get("data"), dict):
        annotations = item.get("annotations") or item.get("completions") or []
        kept = [
            each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))
        ]
        if not kept:
            cancelled = annotations or item.get("cancelled_annotations")
            return attrs.evolve(record, skipped="cancelled" if cancelled else None)
        # Of several people's work, take the one marked as ground truth, or else the last.
        results = max(reversed(kept), key=lambda each: bool(each.get("ground_truth")))["result"]
    elif item.get("was_cancelled"):
        return attrs.evolve(record, skipped="cancelled")
    else:
        results = list(_min_results(item))
        if not results and not item.get("annotation_id"):
            return record
    marks, links = [], []
    for result in results:
        value = result.get("value", {})
        if result.get("type") == "relation":
            ends = [result["from_id"], result["to_id"]][
                :: -1 if result.get("direction") == "left" else 1
            ]
            links += [
                Link(str(label), {"head": ends[0], "tail": ends[1]})
                for label in result.get("labels") or ["related"]
            ]
        elif "hypertextlabels" in value or "paragraphlabels" in value:
            raise RapierError(
                "its labels are on HTML or dialogue. Export a project that labels <Text>."
            )
        elif "start" in value:
            marks += [
                _mark(label, value["start"], value["end"], value.get("text"), result.get("id"))
                for label in value.get("labels", ())
            ]
    return with_marks(record, marks, links)


def _langextract(record: Record, item: Item) -> Record:
    if item["extractions"] is None:
        return record
    marks, unplaced = [], []
    for each in item["extractions"]:
        slot, stored = each["extraction_class"], each["extraction_text"]
        interval = each.get("char_interval") or {}
        if interval.get("start_pos") is None or interval.get("end_pos") is None:
            unplaced.append(fields_of({slot: stored}))
            continue
        mark = _mark(slot, interval["start_pos"], interval["end_pos"], stored)
        # LangExtract aligns without regard to case.
        written = record.text[slice(*mark.pieces[0])]
        marks.append(
            mark._replace(stored=written) if written.lower() == str(stored).lower() else mark
        )
    record = with_marks(record, marks, units=CODE_POINTS)
    fields = dict(record.fields or {})
    for template in unplaced:
        for slot, values in template.items():
            fields[slot] = list(dict.fromkeys([*fields.get(slot, ()), *values]))
    return attrs.evolve(record, fields=fields)


_DIALECTS: dict[str | None, Callable[[Record, Item], Record]] = {
    "doccano": _doccano,
    "label-studio": _label_studio,
    "langextract": _langextract,
    "prodigy": _prodigy,
}
