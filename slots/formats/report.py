"""What a corpus holds, and what is wrong with its labels: the facts behind `rapier check`."""

from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from rapier.labels import MissingValue, align, as_written, value_key
from slots.formats.corpus import known_as, skipped
from slots.formats.records import Record


@attrs.frozen
class SlotCounts:
    """How many `documents` fill a slot, how many of its values were `found`, and how many not."""

    documents: int
    found: int
    missing: int


@attrs.frozen
class Report:
    records: int
    labelled: int
    skipped: dict[str, int]
    slots: dict[str, SlotCounts]
    relations: dict[str, int]
    missing: list[MissingValue]
    contradictions: list[str]
    errors: list[str]


def check_records(records: Sequence[Record]) -> Report:
    """Report on what `read_all` gave."""
    filled = [record for record in records if record.fields is not None]
    labels = align(
        [record.text for record in filled],
        [record.fields for record in filled],
        [record.spans for record in filled],
        [known_as(record) for record in filled],
    )
    missing = Counter(value.slot for value in labels.missing)
    slots = {}
    for slot in labels.slots:
        found = [len(document[slot].values) for document in labels.documents if slot in document]
        slots[slot] = SlotCounts(len(found), sum(found), missing[slot])
    relations = Counter(each.type for record in records for each in record.relations or ())
    problems = [f"{record.source}: {problem}" for record in records for problem in record.problems]
    return Report(
        records=len(records),
        labelled=sum(record.labelled for record in records),
        skipped=skipped(records),
        slots=slots,
        relations=dict(sorted(relations.items())),
        missing=labels.missing,
        contradictions=[*problems, *_disagreements(filled), *_shared_ids(records)],
        errors=[record.error for record in records if record.error],
    )


def _disagreements(records: Sequence[Record]) -> Iterator[str]:
    firsts: dict[str, Record] = {}
    for record in records:
        first = firsts.setdefault(" ".join(record.text.split()), record)
        if first is not record:
            ours, theirs = _answers(record), _answers(first)
            if slots := sorted({slot for slot, _ in ours ^ theirs}):
                names = ", ".join(slots)
                yield f"{record.source}: the same text as {first.source}, but another {names}"


def _answers(record: Record) -> set[tuple[str, str]]:
    written = as_written(record.text, record.fields or {})
    return {(slot, value_key(value)) for slot, values in written.items() for value in values}


def _shared_ids(records: Sequence[Record]) -> Iterator[str]:
    firsts: dict[str, Record] = {}
    for record in records:
        if not record.error and (first := firsts.setdefault(record.id, record)).text != record.text:
            yield f"{record.source}: the same id as {first.source}, but another text"
