"""Numbers, which a spreadsheet spells its own way: 9 for 9.00, 1200 for 1,200."""

import re
import unicodedata
from decimal import Decimal

from rapier.labels.folding import Folded, Place

# A number between signs such as $, - or %. With letters beside it, 3.1 is not 3.10.
_AMOUNT = re.compile(r"([^\w.]{0,4})(\d[\d.,' ]{0,40}(?<=\d))(\W{0,4})")
_DIGITS = re.compile(r"\d+(?:[.,']\d+)*")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3}){1,6}(?:[.,]\d+)?(?!\d)")
_COMPOUND = re.compile(r"(?<!\d)\d++(?:(?:[:/.,']\d++)+|(?:-\d++){2,})")
# Nine digits or more in groups, as in a telephone or account number. No date has so many.
_SERIES = re.compile(r"(?<![\d.,])\+?\(?\d(?:[-./ ()]{0,3}\d){8,24}(?!\d)")
_CONVENTIONS = [
    re.compile(
        rf"(\d+|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{point}](\d+))?"
    )
    for group, point in (",.", ".,")
]


def _readings(number: str) -> set[Decimal]:
    """Return what a spelling may mean: 1,200 is 1200 or, with a decimal comma, 1.2."""
    matches = [convention.fullmatch(number) for convention in _CONVENTIONS if len(number) < 50]
    return {
        Decimal("".join(filter(str.isdecimal, match[1])) + "." + (match[2] or "0"))
        for match in matches
        if match
    }


def find_number(document: Folded, value: str) -> list[Place] | None:
    """Find a folded value as a number. Return None if it is not one."""
    amount = _AMOUNT.fullmatch(value)
    if not amount or not (meanings := _readings(amount[2])):
        return None
    text = document.text
    # Characters of a longer number, date or time, and whether that whole is a number.
    inside = {
        position: bool(_readings(match[0]))
        for match in _COMPOUND.finditer(text)
        for position in range(match.start() + 1, match.end())
    }

    def whole(places: list[Place]) -> list[Place]:
        return [(start, end) for start, end in places if start not in inside and end not in inside]

    as_typed = document.find(value)
    if places := whole(as_typed):
        return places
    numbers = {*_DIGITS.findall(text), *_SPACED.findall(text)}
    spellings = [number for number in numbers if meanings & _readings(number)]
    for before, after in _signs(amount[1], amount[3]):
        if places := [p for s in spellings for p in whole(document.find(before + s + after))]:
            return sorted(set(places))
    # The year of a date is a value, but the 9 of 9.50 is not.
    return [
        (start, end) for start, end in as_typed if not inside.get(start) and not inside.get(end)
    ]


def _signs(before: str, after: str) -> list[tuple[str, str]]:
    """List the signs to look for around a number. A cell's format adds and moves a currency's."""
    sign = (before + after).strip()
    if len(sign) == 1 and unicodedata.category(sign) == "Sc":
        return [(before, after), (after, before), ("", "")]
    return [(before, after)]


def find_series(text: str, value: str) -> list[Place]:
    """Find a long row of digits, however it is grouped: 4155550100 as (415) 555-0100."""

    def digits(series: str) -> str:
        # A single point makes it an amount.
        return "" if re.fullmatch(r"\d+\.\d+", series) else re.sub(r"\D", "", series)

    if not _SERIES.fullmatch(value) or not digits(value):
        return []
    return [match.span() for match in _SERIES.finditer(text) if digits(match[0]) == digits(value)]
