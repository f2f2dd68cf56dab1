"""From the values that people type to the places where their documents say them."""

from rapier.labels.alignment import Gold, Labels, MissingValue, SlotLabels, align, as_written
from rapier.labels.folding import value_key
from rapier.labels.search import locate, spell
from rapier.labels.templates import NONE_MARKS, normalize_template

__all__ = [
    "NONE_MARKS",
    "Gold",
    "Labels",
    "MissingValue",
    "SlotLabels",
    "align",
    "as_written",
    "locate",
    "normalize_template",
    "spell",
    "value_key",
]
