"""Checking the templates that callers give, in whatever containers they have them."""

import datetime
import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from rapier.errors import RapierError
from rapier.results import Template, Value

# What people put in a cell to say that there is no value.
NONE_MARKS = frozenset({"-", "–", "—"})


def is_absent(value: object) -> bool:
    """Tell None, NaN, and the NA and NaT of pandas from real values."""
    if isinstance(value, numbers.Real):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _value(value: object, slot: str) -> Value | None:
    if isinstance(value, str):
        text = value.strip()
        return text if text and text not in NONE_MARKS else None
    if is_absent(value):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value
    if isinstance(value, Decimal):
        return str(value) if value.is_finite() else None
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    raise RapierError(
        f"slot {slot!r} has the {type(value).__name__} {value!r:.40}. "
        "Give text, a number, a date or a time, or a list of them."
    )


def normalize_template(template: Template) -> dict[str, list[Value]]:
    """Give each slot a list of distinct values. None, NaN, "" and "-" stand for no value."""
    if not hasattr(template, "items"):
        raise RapierError(
            f"a template is a dict from slots to values, not {template!r:.40}. "
            "Give {} for a text that has no values."
        )
    normal = {}
    for slot, given in template.items():
        if not isinstance(slot, str) or not slot.strip():
            raise RapierError(f"{slot!r:.40} is not a slot's name. Name each slot with a word.")
        several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
        items: Any = given if several else [given]
        values = (_value(item, slot) for item in items)
        normal[slot] = list(dict.fromkeys(value for value in values if value is not None))
    return normal


def as_list(items: Any, name: str) -> list[Any]:
    """Return the items of an argument that has one for each document."""
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise RapierError(
            f"{name} is a single {type(items).__name__}. Give a list with one item for each text."
        )
    if hasattr(items, "columns") and hasattr(items, "to_dict"):
        if name != "templates":
            raise RapierError(f"{name} is a whole table. Give one of its columns.")
        return _finished(items.to_dict("records"))  # type: ignore[attr-defined,unused-ignore]
    if name == "templates" and isinstance(slot := getattr(items, "name", None), str):
        # A named Series may hold one slot's values, as scikit-learn's y does.
        return _finished([item if isinstance(item, Mapping) else {slot: item} for item in items])
    return list(items)


def _finished(rows: list[Any]) -> list[Any]:
    """Refuse a frame that is labelled only at the top, whose blanks would teach "none" falsely."""
    filled = [at for at, row in enumerate(rows) if not row or not all(map(is_absent, row.values()))]
    reach = filled[-1] + 1 if filled else 0
    if filled and reach <= len(rows) / 2 and (reach / len(rows)) ** len(filled) < 1e-6:
        raise RapierError(
            f"only the first {reach:,} of {len(rows):,} rows have values. Give just the labelled "
            'rows or, if the other texts have no values, fill their blanks with "-".'
        )
    return rows
