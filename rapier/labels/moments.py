"""Dates and times, which a spreadsheet keeps without their spelling."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress

from rapier.labels.folding import Place
from rapier.labels.months import MONTHS

_MONTH = rf"(?<![a-z])(?P<name>{'|'.join(MONTHS)})(?![a-z])"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|[º°])?"
_GAP = r"[-/.,\s]{0,12}(?:(?:of|del?)\s)?"
_YEAR = rf"(?:{_GAP}(?P<year>\d{{4}}|(?<!\s)\d\d|\d\d(?!\s?[ap]\.?m))(?![\d:]))?"
# A spreadsheet's long date starts with the day of the week, which the text may lack.
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,?\s+")
_NAMED = [
    re.compile(_DAY + _GAP + _MONTH + _YEAR),
    re.compile(_MONTH + _GAP + _DAY + _YEAR),
]
_NUMERIC = re.compile(
    r"(?<!\d)(\d{4}|\d\d?)(?:[-/年]|\. ?)(\d\d?)(?:[-/月]|\. ?)(\d{4}|\d\d?)(?!\d)日?"
)
_TIME = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d))?)?(?![\d:])"
    r"(?:\s{0,12}(?P<half>[ap])(?:\.\s?m\.?|m)(?![a-z]))?|\b(?P<word>noon|midnight)\b"
)
# A date cell that has lost its format shows Excel's count of days, here from 1954 to 2064.
_SERIAL = re.compile(r"[2-5]\d{4}")
_DAY_ZERO = datetime.date(1899, 12, 30)
_BETWEEN = re.compile(r"[\s,@t-]{0,12}(?:at\s{1,12})?")
_STAMP = re.compile(r"(.{6,20}?)[ t](\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)(?:\.0+)?(?:z|\+00:00)?")


def _dates(*triples: tuple[str, str, str]) -> set[datetime.date]:
    dates = set()
    for year, month, day in triples:
        for century in {2: (1900, 2000), 4: (0,)}.get(len(year), ()):
            with suppress(ValueError):
                dates.add(datetime.date(century + int(year), int(month), int(day)))
    return dates


def _numeric_readings(match: re.Match[str]) -> set[datetime.date]:
    first, second, third = match.groups()
    if len(first) == 4:
        return _dates((first, second, third))
    return _dates((third, second, first), (third, first, second))


def _named_readings(match: re.Match[str], year: str) -> set[datetime.date]:
    return _dates((match["year"] or year, str(MONTHS[match["name"]]), match["day"]))


def _numbers(match: re.Match[str]) -> tuple[int, ...]:
    return tuple(int(part) % 100 for part in match.groups())


def _find_day(text: str, dates: set[datetime.date], needs_year: bool = False) -> list[Place]:
    year = f"{max(dates).year:04}"
    numeric = [match for match in _NUMERIC.finditer(text) if dates & _numeric_readings(match)]
    named = [
        match
        for pattern in _NAMED
        for match in pattern.finditer(text)
        if dates & _named_readings(match, year)
    ]
    if len({_numbers(match) for match in numeric if len(match[1]) < 4}) > 1:
        # Both 01/02 and 02/01 stand here, and only one of them is meant.
        order = _day_positions(text)
        numeric = [
            match
            for match in numeric
            if len(match[1]) == 4 or order == {_numbers(match).index(max(dates).day)}
        ]
    dated = [*numeric, *(match for match in named if match["year"])]
    return sorted({match.span() for match in (dated if dated or needs_year else named)})


def _day_positions(text: str) -> set[int]:
    """Return where the day stands in those of the text's dates that leave no doubt."""
    return {
        position
        for match in _NUMERIC.finditer(text)
        if len(match[1]) < 4 and _numeric_readings(match)
        for position in (0, 1)
        if _numbers(match)[position] > 12
    }


def _find_date(text: str, value: str) -> list[Place]:
    if match := _NUMERIC.fullmatch(value):
        dates = _numeric_readings(match)
        if len({(date.month, date.day) for date in dates}) > 1:
            # 1/2/2018 may be either of two days, so only the same numbers in order will do.
            same = [m.span() for m in _NUMERIC.finditer(text) if _numbers(m) == _numbers(match)]
            if same or value.count(".") < 2:
                return same
            # With full stops, the day comes first.
            dates = _dates((match[3], match[2], match[1]))
    elif named := _NAMED[0].fullmatch(value) or _NAMED[1].fullmatch(value):
        if not named["year"]:
            return _find_day_of_any_year(text, named)
        dates = _named_readings(named, "")
    else:
        return []
    return _find_day(text, dates) if dates else []


def _find_day_of_any_year(text: str, typed: re.Match[str]) -> list[Place]:
    """Find "1-Jan", which is what a spreadsheet makes of "January 1"."""

    def day(match: re.Match[str]) -> tuple[int, int]:
        return MONTHS[match["name"]], int(match["day"])

    return sorted(m.span() for each in _NAMED for m in each.finditer(text) if day(m) == day(typed))


def _clock(match: re.Match[str]) -> tuple[int, int, int] | None:
    if match["word"]:
        return (12 if match["word"] == "noon" else 0), 0, 0
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p")
    elif not match["minute"]:
        return None
    return hour, int(match["minute"] or 0), int(match["second"] or 0)


def _find_time(text: str, value: str) -> list[Place]:
    typed = _TIME.fullmatch(value)
    if not typed or not (clock := _clock(typed)):
        return []
    matches = list(_TIME.finditer(text))
    exact = [match for match in matches if _clock(match) == clock]
    # An afternoon's 3:30 is often written with no PM, and typed with none.
    twin = ((clock[0] + 12) % 24, *clock[1:])
    loose = [
        match
        for match in matches
        if _clock(match) == twin and not match["word"]
        if (not match["half"] and twin[0] < 12)
        or (match["half"] and not typed["half"] and clock[0] < 12)
    ]
    return [match.span() for match in exact or loose]


def _side_by_side(text: str, firsts: list[Place], seconds: list[Place]) -> Iterator[Place]:
    ends = dict(seconds)
    for start, end in firsts:
        gap = _BETWEEN.match(text, end)
        if gap and gap.end() in ends:
            yield start, ends[gap.end()]


def find_moment(text: str, value: str) -> list[Place]:
    """Find a folded value in a folded text as a date, a time or both, however it is spelled."""
    if len(value) > 50:
        return []
    value = _WEEKDAY.sub("", value)
    if _SERIAL.fullmatch(value):
        return _find_day(text, {_DAY_ZERO + datetime.timedelta(int(value))}, needs_year=True)
    stamp = _STAMP.fullmatch(value)
    if not stamp:
        return _find_date(text, value) or _find_time(text, value)
    dates, times = _find_date(text, stamp[1]), _find_time(text, stamp[2])
    both = sorted([*_side_by_side(text, dates, times), *_side_by_side(text, times, dates)])
    # A spreadsheet keeps a date as its midnight.
    return both or ([] if stamp[2].strip("0:") else dates)
