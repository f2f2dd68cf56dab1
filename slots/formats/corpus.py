"""Reading a whole corpus for its labels, with what can be judged only by seeing all of it."""

import re
from collections import Counter
from collections.abc import Iterable

import attrs

from rapier.errors import RapierError
from rapier.files import PathLike
from rapier.results import Value
from slots.formats.reading import read_sources
from slots.formats.records import DEFAULTS, Notes, ReadOptions, Record, counted, name_key, no_notes
from slots.formats.sources import sources

PROBLEMS_SHOWN = 10
HOW_TO_LABEL = (
    'Fill in slot columns, add "fields" to the records, or name the columns or keys that hold '
    "values with --slots."
)


def read_all(
    paths: Iterable[PathLike] | PathLike, options: ReadOptions = DEFAULTS, notes: Notes = no_notes
) -> list[Record]:
    """Read every record, labelled, unlabelled or unreadable, and settle what the slots are."""
    records = list(read_sources(sources(paths, options, notes), options, notes))
    if any(record.row for record in records):
        from slots.formats.tables.columns import settle_columns

        records = settle_columns(records, options, notes)
    records = _name_slots(records, options)
    slots = {slot for record in records for slot in record.fields or ()}
    records = _catch_open_tags(records, slots)
    # An export has a place for relations even where nobody marked one.
    if not any(record.relations for record in records) or slots & set(options.slots):
        records = [
            attrs.evolve(record, relations=None)
            if record.relations is not None and record.fields is not None
            else record
            for record in records
        ]
    return records


def read_labelled(
    paths: Iterable[PathLike] | PathLike, options: ReadOptions = DEFAULTS, notes: Notes = no_notes
) -> list[Record]:
    """Read the labelled records, to train or to score. Raise if any record is malformed."""
    given = [paths] if isinstance(paths, str) or not isinstance(paths, Iterable) else list(paths)
    records = read_all(given, options, notes)
    if errors := [record.error for record in records if record.error]:
        more = f" ({len(errors) - 1:,} more; `rapier check` lists them.)" if errors[1:] else ""
        raise RapierError(errors[0] + more)
    labelled = [record for record in records if record.labelled]
    if not labelled:
        names = ", ".join(map(str, given[:3])) + (", ..." if given[3:] else "")
        if not records:
            raise RapierError(f"{names}: there are no records. Give some labelled documents.")
        raise RapierError(
            f"{names}: no labels in {counted(len(records), 'record')}. {HOW_TO_LABEL}"
        )
    for reason, number in skipped(records).items():
        notes(f"Skipped {counted(number, f'{reason} record')}.")
    problems = [
        f"{record.source}: {problem}." for record in labelled for problem in record.problems
    ]
    for problem in problems[:PROBLEMS_SHOWN]:
        notes(problem)
    if more_problems := len(problems[PROBLEMS_SHOWN:]):
        notes(f"{counted(more_problems, 'more label')} like these; `rapier check` lists them.")
    return labelled


def known_as(record: Record) -> str:
    """Name a record in a message about its labels. A row with no id is found by its line."""
    return record.source if record.row and record.row.table.id is None else record.id


def skipped(records: Iterable[Record]) -> dict[str, int]:
    """Count the readable records that have no labels to use, by the reason."""
    unused = (record for record in records if not record.labelled and not record.error)
    return dict(Counter(record.skipped or "unlabelled" for record in unused))


def _name_slots(records: list[Record], options: ReadOptions) -> list[Record]:
    """Spell each slot one way in all the files, and keep only the slots that were asked for."""
    used = Counter(slot for record in records for slot in record.fields or ())
    spelling: dict[str, str] = {}
    for slot in (*options.model_slots, *options.slots, *sorted(used, key=lambda s: (-used[s], s))):
        spelling.setdefault(name_key(slot), slot)
    names = {slot: spelling[name_key(slot)] for slot in used}
    if options.slots and used:
        known = {name_key(slot) for slot in used}
        known |= {name_key(each.type) for record in records for each in record.relations or ()}
        if unknown := [slot for slot in options.slots if name_key(slot) not in known]:
            raise RapierError(
                f"no record has the slot {unknown[0]!r}. "
                f"Give --slots some of: {', '.join(sorted(set(names.values())))}."
            )
        wanted = {name_key(slot) for slot in options.slots}
        names = {slot: name for slot, name in names.items() if name_key(slot) in wanted} or names
    if all(names.get(slot) == slot for slot in used):
        return records
    return [_renamed(record, names) for record in records]


def _renamed(record: Record, names: dict[str, str]) -> Record:
    if record.fields is None:
        return record
    fields: dict[str, list[Value]] = {}
    for slot, values in record.fields.items():
        if slot in names:
            fields.setdefault(names[slot], []).extend(values)
    spans = record.spans and tuple(
        attrs.evolve(span, slot=names[span.slot]) for span in record.spans if span.slot in names
    )
    return attrs.evolve(record, fields=fields, spans=spans)


def _catch_open_tags(records: list[Record], slots: set[str]) -> list[Record]:
    """Refuse a <slot> that is never closed, which one file alone cannot tell from text."""
    if not slots or not any(record.converted and record.spans for record in records):
        return records
    tag = re.compile(f"<({'|'.join(map(re.escape, sorted(slots)))})>")
    checked = []
    for record in records:
        if record.source.endswith(record.id) and (match := tag.search(record.text)):
            problem = f"{record.source}: {match[0]} has no </{match[1]}> after it. Add the tag."
            record = Record(record.id, error=problem, source=record.source)
        checked.append(record)
    return checked
