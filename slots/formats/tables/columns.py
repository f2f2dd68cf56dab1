"""What only a whole column shows: whether it is a slot at all, and how far it was filled in."""

from collections.abc import Mapping, Sequence

import attrs

from rapier.labels import locate, spell
from rapier.labels.folding import folded_key
from rapier.results import Value
from slots.formats.records import Notes, ReadOptions, Record, Table, counted, name_key, no_notes
from slots.formats.tables.cells import SEPARATORS
from slots.formats.tables.header import is_blank

_SAMPLE = 200
_FEW = 4
_RARE = 0.1  # Labels in fewer of the rows than this were put here and there.

# A column's cells that are not blank, by the position of their record.
Column = dict[int, list[Value]]


def settle_columns(records: Sequence[Record], options: ReadOptions, notes: Notes) -> list[Record]:
    """Leave out the columns that are not slots. A row that had only those is then unlabelled."""
    tables: dict[Table, dict[str, Column]] = {}
    fields: dict[int, dict[str, list[Value]] | None] = {}
    for at, record in enumerate(records):
        if record.row and record.fields:
            fields[at] = None
            for slot, values in record.fields.items():
                tables.setdefault(record.row.table, {}).setdefault(slot, {})[at] = values
    wanted = set(map(name_key, options.slots))
    known = wanted | set(map(name_key, options.model_slots))
    for table, columns in tables.items():
        _drop_strays(table, columns, known, records, no_notes if wanted else notes)
        labelled = sorted({at for column in columns.values() for at in column})
        if wanted:
            columns = {slot: columns[slot] for slot in columns if name_key(slot) in wanted}
            labelled = _rows_read(table, columns, labelled, notes)
        values_of = {at: dict[str, list[Value]]() for at in labelled}
        for slot, column in columns.items():
            _point_out_unfinished(table, slot, column, labelled, notes)
            for at, values in _split_lists(_join_names(column, records)).items():
                values_of[at][slot] = values
        fields |= values_of
        _point_out_gaps(table, labelled, notes)
        _point_out_predictions(table, [records[at] for at in labelled], notes)
    return [
        attrs.evolve(record, fields=fields[at]) if at in fields else record
        for at, record in enumerate(records)
    ]


def _heading(table: Table, slot: str) -> str:
    return next(table.columns[at].strip() for at, name in table.slots.items() if name == slot)


def _drop_strays(
    table: Table,
    columns: dict[str, Column],
    known: set[str],
    records: Sequence[Record],
    notes: Notes,
) -> None:
    def drop(slot: str, reason: str) -> None:
        del columns[slot]
        name = _heading(table, slot)
        notes(f'{table.path}: Left out the column "{name}": {reason}. --slots keeps it.')

    for slot, column in list(columns.items()):
        if name_key(slot) not in known and not _is_slot(column, records):
            example = spell(next(values[0] for values in column.values() if values))
            reason = f"its values, such as {example!r:.40}, are not in the texts, or only by chance"
            drop(slot, reason)
    # An order number may be in every text, and would make every row a labelled one.
    rows = sorted({at for column in columns.values() for at in column})
    top = rows[: int(_RARE * len(rows))] if len(rows) > _SAMPLE else []
    full = [slot for slot, column in columns.items() if len(column) > (1 - _RARE) * len(rows)]
    others = [column for slot, column in columns.items() if slot not in full]
    if top and others and all(len(c) > _FEW and max(c) <= top[-1] for c in others):
        for slot in full:
            if name_key(slot) not in known:
                drop(slot, "it is filled throughout, and the other labels only at the top")


def _rows_read(
    table: Table, chosen: Mapping[str, Column], labelled: list[int], notes: Notes
) -> list[int]:
    """Return the rows that are labelled for the chosen slots, of those that are for any slot."""
    filled = sorted({at for column in chosen.values() for at in column})
    reach = labelled.index(filled[-1]) + 1 if filled else 0
    # Another column may have come with the table, and say nothing of which rows were read.
    if not filled or len(filled) < _RARE * reach:
        return filled
    rows = labelled[:reach] if _stops_early(len(filled), reach, len(labelled)) else labelled
    if len(rows) > len(filled):
        notes(
            f"{table.path}: Taking {counted(len(rows) - len(filled), 'row')} with labels only in "
            f"other columns to have no {' or '.join(chosen)}."
        )
    return rows


def _stops_early(filled: int, reach: int, rows: int) -> bool:
    """Tell whether a slot that is merely rare would hardly have all its values so early."""
    return (reach / rows) ** filled < 0.05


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
    if reach <= len(labelled) / 2 and _stops_early(len(column), reach, len(labelled)):
        notes(
            f'{table.path}: The column "{_heading(table, slot)}" is filled only in the first '
            f"{reach:,} of {counted(len(labelled), 'labelled row')}, so the rest teach that there "
            f"is no {slot}. "
            'Fill it in, with "-" for none, or choose the columns with --slots.'
        )


def _point_out_gaps(table: Table, labelled: list[int], notes: Notes) -> None:
    gaps = labelled[-1] - labelled[0] + 1 - len(labelled) if labelled else 0
    if _FEW < gaps < len(labelled) / _RARE:
        notes(
            f"{table.path}: {gaps:,} rows among the labelled ones are blank, and are skipped. "
            'If their texts have no values, put "-" in them.'
        )


def _point_out_predictions(table: Table, labelled: Sequence[Record], notes: Notes) -> None:
    names = {f"{name_key(slot)}_confidence" for slot in table.slots.values()}
    places = [at for at, column in enumerate(table.columns) if name_key(column) in names]
    rows = (record.row.cells for record in labelled if record.row)
    if filled := sum(any(not is_blank(cells[at]) for at in places) for cells in rows):
        notes(
            f"{table.path}: The values that `rapier extract` put in {counted(filled, 'row')} "
            "count as labels. Delete the rows that you have not checked."
        )


def _join_names(column: Column, records: Sequence[Record]) -> Column:
    """Take "Acme, Inc." for the text's "Acme Inc.", in a column that holds no real lists."""
    joined: Column = {}
    alone = {folded_key(spell(values[0])) for values in column.values() if len(values) == 1}
    for at, values in column.items():
        if len(values) > 1:
            text, name = records[at].text, " ".join(map(spell, values))
            adjacent = any("\n" not in text[start:end] for start, end in locate(text, name))
            if not adjacent or alone.issuperset(folded_key(spell(value)) for value in values):
                return column
            joined[at] = [name]
    return {**column, **joined} if 2 * len(joined) < len(column) else column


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
