"""The JSON exports of annotation tools, told apart by their keys."""

from collections.abc import Callable, Iterator
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.labels import normalize_template, spell
from rapier.results import Value
from slots.formats.offsets import ANY_UNIT, CODE_POINTS, UTF16_FIRST, Link, Mark, with_marks
from slots.formats.records import Record, Task

Item = dict[str, Any]


def _holds(value: Any, key: str) -> bool:
    return (
        isinstance(value, list) and bool(value) and isinstance(value[0], dict) and key in value[0]
    )


def dialect_of(item: Item) -> str | None:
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


def task_of(item: Item) -> Task:
    for key in ("annotations", "predictions"):
        for annotation in item[key] if _holds(item.get(key), "result") else ():
            results = annotation.get("result") if isinstance(annotation, dict) else None
            for result in results if isinstance(results, list) else ():
                if isinstance(result, dict) and result.get("type") == "labels":
                    names = result.get("from_name", "label"), result.get("to_name", "text")
                    return Task(item["data"], *names)
    return Task(item["data"])


def checked_mark(slot: Any, start: Any, end: Any, stored: Any = None, key: Any = None) -> Mark:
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
        checked_mark(
            entry["label"], entry["start_offset"], entry["end_offset"], key=entry.get("id")
        )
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
        checked_mark(span["label"], span["start"], span["end"], span.get("text"))
        for span in item.get("spans") or ()
        if span.get("answer", "accept") == "accept"
    ]
    links = []
    for number, link in enumerate(item.get("relations") or ()):
        ends = {"head": link["head_span"], "tail": link["child_span"]}
        marks += [
            checked_mark(None, s["start"], s["end"], key=(number, role)) for role, s in ends.items()
        ]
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
                checked_mark(
                    label, value["start"], value["end"], value.get("text"), result.get("id")
                )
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
        exact = each.get("alignment_status") in (None, "match_exact")
        if not exact or interval.get("start_pos") is None or interval.get("end_pos") is None:
            unplaced.append(fields_of({slot: stored}))
            continue
        mark = checked_mark(slot, interval["start_pos"], interval["end_pos"], stored)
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


DIALECTS: dict[str | None, Callable[[Record, Item], Record]] = {
    "doccano": _doccano,
    "label-studio": _label_studio,
    "langextract": _langextract,
    "prodigy": _prodigy,
}
