"""What only a whole column shows: whether it is a slot at all, and how far it was filled in."""

from collections.abc import Sequence

import attrs

from rapier.labels import locate, spell
from rapier.labels.folding import folded_key
from rapier.results import Value
from slots.formats.records import Notes, ReadOptions, Record, Table, counted
from slots.formats.tables.cells import SEPARATORS

_SAMPLE = 200

# A column's cells that are not blank, by the position of their record.
Column = dict[int, list[Value]]


def settle_columns(records: Sequence[Record], options: ReadOptions, notes: Notes) -> list[Record]:
    """Leave out the columns that are not slots. A row that had only those is then unlabelled."""
    tables: dict[Table, dict[str, Column]] = {}
    fields: dict[int, dict[str, list[Value]]] = {}
    for at, record in enumerate(records):
        if record.row and record.fields:
            fields[at] = {}
            for slot, values in record.fields.items():
                tables.setdefault(record.row.table, {}).setdefault(slot, {})[at] = values
    for table, columns in tables.items():
        for slot, column in list(columns.items()):
            chosen = slot in options.slots or slot in options.model_slots
            if not chosen and not _is_slot(column, records):
                example = spell(next(values[0] for values in column.values() if values))
                notes(
                    f'{table.path}: Left out the column "{slot}": its values, such as '
                    f"{example!r:.40}, are not in the texts, or only by chance. --slots keeps it."
                )
                del columns[slot]
        labelled = sorted({at for column in columns.values() for at in column})
        for slot, column in columns.items():
            _point_out_unfinished(table, slot, column, labelled, notes)
            for at, values in _split_lists(column).items():
                fields[at][slot] = values
    return [
        attrs.evolve(record, fields=fields[at] or None) if at in fields else record
        for at, record in enumerate(records)
    ]


def _is_slot(column: Column, records: Sequence[Record]) -> bool:
    cells = [(values, records[at].text) for at, values in column.items() if values]
    cells = cells[:: len(cells) // _SAMPLE + 1]

    def found(pairs: Sequence[tuple[list[Value], str]]) -> float:
        return sum(any(locate(text, value) for value in values) for values, text in pairs) / len(
            pairs
        )

    if not cells or (share := found(cells)) >= 0.85:
        return True
    # A rating of 3 is in many a text, but no more often in its own than in another's.
    strangers = [
        (values, text)
        for shift in (1, 2, 3)
        for (values, _), (own, text) in zip(cells, cells[shift:], strict=False)
        if values != own
    ]
    return share >= 0.25 and (not strangers or share > found(strangers) + 0.2)


def _point_out_unfinished(
    table: Table, slot: str, column: Column, labelled: list[int], notes: Notes
) -> None:
    reach = labelled.index(max(column)) + 1
    # The chance that a slot that is merely rare would have all its values so early.
    if reach <= len(labelled) / 2 and (reach / len(labelled)) ** len(column) < 0.05:
        notes(
            f'{table.path}: The column "{slot}" is filled only in the first {reach:,} of '
            f"{counted(len(labelled), 'labelled row')}, so the rest teach that there is no {slot}. "
            'Fill it in, with "-" for none, or choose the columns with --slots.'
        )


def _split_lists(column: Column) -> Column:
    """Split "Python, Java" though its text says just that, if others list both as values."""
    singles = {folded_key(spell(value)) for values in column.values() for value in values}
    if all(len(values) < 2 for values in column.values()):
        return column

    def pieces(value: Value) -> Sequence[Value]:
        if not isinstance(value, str) or "\n" in value:
            return [value]
        parts = [
            part.strip()
            for rough in SEPARATORS[0].split(value)
            for part in SEPARATORS[1].split(rough)
        ]
        return (
            parts if parts[1:] and all(folded_key(part) in singles for part in parts) else [value]
        )

    return {
        at: list(dict.fromkeys(piece for value in values for piece in pieces(value)))
        for at, values in column.items()
    }
