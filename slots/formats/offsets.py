"""From the offsets that annotation tools store to the characters that their users marked."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import attrs

from rapier.errors import RapierError
from rapier.labels.folding import Place, is_boundary
from rapier.results import Argument, Relation, Span, Value
from slots.formats.records import Record

_ASTRAL = "[\U00010000-\U0010ffff]"


class Mark(NamedTuple):
    """A labelled stretch as a tool stored it. A discontinuous one has several `pieces`.

    A mark without a slot is only the argument of a relation, which refers to it by `key`.
    """

    slot: str | None
    pieces: tuple[Place, ...]
    stored: str | None = None
    key: Hashable = None


class Link(NamedTuple):
    """A relation between marks, by their keys."""

    type: str
    args: Mapping[str, Hashable]


class Unit(NamedTuple):
    """A way to count: where it counts one `more` than Python does, and where one `fewer`."""

    more: str = ""
    fewer: str = ""


CODE_POINTS = (Unit(),)
# Browsers count an emoji twice. A text may also have gained or lost its CRs since it was labelled.
ANY_UNIT = (
    Unit(),
    Unit(_ASTRAL),
    Unit("", "\r(?=\n)"),
    Unit(_ASTRAL, "\r(?=\n)"),
    Unit("(?<!\r)\n"),
    Unit(f"{_ASTRAL}|(?<!\r)\n"),
)
UTF16_FIRST = (ANY_UNIT[1], ANY_UNIT[3], ANY_UNIT[0], ANY_UNIT[2])


def _converter(text: str, unit: Unit) -> Callable[[int], int]:
    changes = sorted(
        (match.start(), change)
        for pattern, change in ((unit.more, 1), (unit.fewer, -1))
        if pattern
        for match in re.finditer(pattern, text)
    )
    counted_at, shifts = [], [0]
    for position, change in changes:
        counted_at.append(position + shifts[-1])
        shifts.append(shifts[-1] + change)
    return lambda offset: offset - shifts[bisect_left(counted_at, offset)]


def _squeezed(text: str) -> str:
    return "".join(text.replace("\\n", " ").split())


def _agrees(text: str, mark: Mark) -> bool:
    if not all(0 <= start <= end <= len(text) for start, end in mark.pieces):
        return False
    marked = "".join(text[start:end] for start, end in mark.pieces)
    return not mark.stored or _squeezed(mark.stored) == _squeezed(marked)


def _doubt(text: str, marks: Sequence[Mark]) -> tuple[int, int]:
    """Count the marks that cannot be right, and then the edges that cut a word."""
    edges = (edge for mark in marks for piece in mark.pieces for edge in piece)
    wrong = sum(not _agrees(text, mark) for mark in marks)
    return wrong, sum(not is_boundary(text, edge) for edge in edges)


def _in_code_points(text: str, marks: Sequence[Mark], units: Sequence[Unit]) -> Sequence[Mark]:
    """Read all of a document's offsets in the unit that fits best, or the first of those."""
    if len(units) == 1:
        return marks
    readings = []
    for unit in units:
        convert = _converter(text, unit)
        reading = [
            mark._replace(
                pieces=tuple((convert(start), convert(end)) for start, end in mark.pieces)
            )
            for mark in marks
        ]
        doubt = _doubt(text, reading)
        if doubt == (0, 0):
            return reading
        readings.append((doubt, reading))
    return min(readings, key=lambda pair: pair[0])[1]


def _places(text: str, mark: Mark) -> list[Place]:
    """Trim a mark's pieces, and join those that only white space keeps apart."""
    places: list[Place] = []
    for start, end in sorted(mark.pieces):
        piece = text[start:end]
        if piece.strip():
            start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
            if places and not text[places[-1][1] : start].strip():
                start, reached = places.pop()
                end = max(end, reached)
            places.append((start, end))
    return places


def with_marks(
    record: Record,
    marks: Sequence[Mark],
    links: Iterable[Link] = (),
    units: Sequence[Unit] = ANY_UNIT,
) -> Record:
    """Label a record. A mark that contradicts its stored text counts as a value with no place."""
    text = record.text
    spans: set[Span] = set()
    unplaced: list[tuple[str, str]] = []
    arguments: dict[Hashable, Argument] = {}
    problems = []
    for given, mark in zip(marks, _in_code_points(text, marks, units), strict=True):
        start, end = given.pieces[0][0], given.pieces[-1][1]
        what = f"{mark.slot or 'the argument'} at {start}..{end}"
        if _agrees(text, mark):
            places = _places(text, mark)
            if places:
                spans.update(Span(mark.slot, *place) for place in places if mark.slot)
                start, end = places[0][0], places[-1][1]
                arguments[mark.key] = Argument(text[start:end], start, end)
            else:
                problems.append(f"{what} marks no text, and is left out")
        elif mark.stored:
            problems.append(
                f"{what} is stored as {mark.stored!r:.60} but the text there is "
                f"{text[start:end]!r:.60}; the stored value is used without its offsets"
            )
            arguments[mark.key] = Argument(mark.stored.strip())
            unplaced += [(mark.slot, mark.stored.strip())] if mark.slot else []
        else:
            raise RapierError(
                f"{what} is not within the text's {len(text)} characters. Correct it."
            )
    ordered = tuple(sorted(spans, key=lambda span: (span.start, span.end, span.slot)))
    relations = []
    for link in links:
        if all(key in arguments for key in link.args.values()):
            relations.append(Relation(link.type, {r: arguments[k] for r, k in link.args.items()}))
        else:
            problems.append(
                f"a {link.type} relation refers to a span that is not there, and is left out"
            )
    return attrs.evolve(
        record,
        fields=_gather(
            [*((span.slot, text[span.start : span.end]) for span in ordered), *unplaced]
        ),
        spans=ordered,
        relations=tuple(relations),
        problems=(*record.problems, *problems),
    )


def _gather(pairs: Iterable[tuple[str, str]]) -> dict[str, list[Value]]:
    fields: dict[str, list[Value]] = {}
    for slot, value in dict.fromkeys(pairs):
        fields.setdefault(slot, []).append(value)
    return fields
