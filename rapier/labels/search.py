"""Where a typed value stands in a text, and what comes nearest when it stands nowhere."""

import datetime
import heapq
import re
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import accumulate

from rapier.labels.folding import Folded, Place, fold
from rapier.labels.moments import find_moment
from rapier.labels.quantities import find_number, find_series
from rapier.results import Value

_DIGIT = re.compile(r"\d")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,20})?e[+-]?\d\d?")
_WORD = re.compile(r"\w{1,30}")
# The nearest text is only a hint, so it is not worth reading a whole book for.
_HINT_TEXT = 200_000
_HINT_VALUE = 200


def spell(value: Value) -> str:
    """Write a value as plain text: 9.0 as 9, and dates and times as in ISO 8601."""
    if isinstance(value, float):
        return format(Decimal(f"{value:.15g}"), "f")
    if isinstance(value, datetime.datetime):
        midnight = value.time() == datetime.time()
        return str(value.date() if midnight else value.replace(microsecond=0, tzinfo=None))
    if isinstance(value, datetime.time):
        return value.replace(microsecond=0, tzinfo=None).isoformat()
    return str(value)


def locate(text: str, value: Value) -> list[Place]:
    """Return every place where `text` says `value`, from the start of a token to the end of one.

    Case, spacing, kinds of quote and dash and the composition of accents never count. Other
    spellings of a number, a date or a time count only if the typed one is not there.

    >>> locate("Total: 1,200.00", 1200)
    [(7, 15)]
    """
    return find(Folded(text), value)


def find(document: Folded, value: Value) -> list[Place]:
    typed = fold(spell(value)).strip()
    places = _find_folded(document, typed)
    if not places and typed.endswith(".") and typed[-2:-1].isalnum():
        # A full stop that was typed after the value.
        places = _find_folded(document, typed[:-1])
    return [document.unfold(place) for place in places]


def _find_folded(document: Folded, typed: str) -> list[Place]:
    if not _DIGIT.search(typed):
        return document.find(typed)
    places = find_number(document, typed)
    if places is None:
        places = document.find(typed)
    if not places and _EXPONENT.fullmatch(typed):
        places = find_number(document, spell(float(typed.replace(",", "."))))
    return places or find_moment(document.text, typed) or find_series(document.text, typed)


def _trigrams(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[start : start + 3] for start in range(len(word))}


def nearest(text: str, value: str) -> str:
    """Return the stretch of `text` that is most like `value`, or "" if none is much like it."""
    wanted = fold(value[:_HINT_VALUE])
    parts = _WORD.findall(wanted)
    grams = {gram for part in parts for gram in _trigrams(part)}
    words = list(_WORD.finditer(text, 0, _HINT_TEXT))
    shared = [0, *accumulate(len(grams & _trigrams(fold(word[0]))) for word in words)]
    stretches = []
    for length in range(max(1, len(parts) - 1), len(parts) + 2):
        starts = range(len(words) - length + 1)
        best = heapq.nlargest(4, starts, key=lambda at: shared[at + length] - shared[at])
        stretches += [text[words[at].start() : words[at + length - 1].end()] for at in best]
    likeness = {
        stretch: SequenceMatcher(None, wanted, fold(stretch), autojunk=False).ratio()
        for stretch in (" ".join(stretch.split())[: 2 * _HINT_VALUE] for stretch in stretches)
    }
    closest = max(likeness, key=likeness.__getitem__, default="")
    return closest if likeness.get(closest, 0) >= 0.4 else ""
