"""Turning templates and spans into the places that a learner learns from."""

import numbers
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.labels.folding import Folded, Place, fold, folded_key, value_key
from rapier.labels.search import find, nearest, spell
from rapier.labels.templates import as_list, is_absent, normalize_template
from rapier.limits import DOCUMENT_CHARACTERS
from rapier.results import Span, Template, Value


@attrs.frozen
class Gold:
    """A right value: the spans `marked` for it, if any, and all its `occurrences`, in order."""

    marked: tuple[Place, ...]
    occurrences: tuple[Place, ...]


@attrs.frozen
class SlotLabels:
    """A slot's values in one document. It is not `complete` if another was given and not found."""

    values: tuple[Gold, ...]
    complete: bool = True


@attrs.frozen
class MissingValue:
    """A value that its document does not hold."""

    document: str
    slot: str
    value: str
    text: str = attrs.field(repr=False, eq=False)

    @property
    def nearest(self) -> str:
        """The text that is most like the value, or "" if there is none."""
        return nearest(self.text, self.value)

    def __str__(self) -> str:
        close = self.nearest
        hint = f"the nearest text is {_quote(close)}" if close else "nothing in it is close"
        return (
            f"document {self.document}: {self.slot} {_quote(self.value)} is not in the text; {hint}"
        )


@attrs.frozen
class Labels:
    """The labels of a corpus. A slot that a document lacks has no value there."""

    slots: tuple[str, ...]
    documents: list[dict[str, SlotLabels]]
    missing: list[MissingValue]


def _quote(text: str) -> str:
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= 80 else f'"{line[:77]}..."'


def align(
    texts: Iterable[str],
    templates: Iterable[Template | None] | None,
    spans: Iterable[Sequence[Span] | None] | None = None,
    ids: Iterable[object] | None = None,
    slots: Iterable[str] | None = None,
) -> Labels:
    """Find each template's values in its text. Documents are numbered from 0 if not given `ids`.

    A document that has `spans` needs no template. `slots` keeps only the slots that it names.
    """
    documents = as_list(texts, "texts")
    count = len(documents)
    names = [str(name) for name in _column(range(count) if ids is None else ids, "ids", count)]
    rows = zip(
        names,
        documents,
        _column(templates, "templates", count),
        _column(spans, "spans", count),
        strict=True,
    )
    wanted = None if slots is None else {slots} if isinstance(slots, str) else set(slots)
    labelled, missing, named = [], [], set[str]()
    for name, text, template, marks in rows:
        try:
            values, marked = _check_document(text, template, marks)
        except RapierError as error:
            raise RapierError(f"document {name}: {error}") from None
        document, labels = Folded(text), {}
        named.update(values, marked)
        for slot in sorted({*values, *marked}):
            if wanted is None or slot in wanted:
                golds, lost = _align_slot(document, values.get(slot, []), marked.get(slot, []))
                missing += [MissingValue(name, slot, value, text) for value in lost]
                if golds or lost:
                    labels[slot] = SlotLabels(golds, complete=not lost)
        labelled.append(labels)
    if wanted and (unknown := sorted(wanted - named)):
        raise RapierError(
            f"no template has the slot {unknown[0]!r}. Choose among: {', '.join(sorted(named))}."
        )
    filled = {slot for labels in labelled for slot in labels}
    return Labels(tuple(sorted(filled)), labelled, missing)


def as_written(text: str, template: Template) -> dict[str, list[str]]:
    """Return a template's values as the text spells them, or as given where it does not."""
    document = Folded(text)
    return {
        slot: list(dict.fromkeys(_as_written(document, value) for value in values))
        for slot, values in normalize_template(template).items()
    }


def _as_written(document: Folded, value: Value) -> str:
    typed = spell(value)
    spellings = [document.original[start:end] for start, end in find(document, value)]
    key = value_key(typed)
    same = (spelling for spelling in spellings if value_key(spelling) == key)
    return next(same, spellings[0] if spellings else typed)


def _column(items: Any, name: str, count: int) -> list[Any]:
    column = [None] * count if items is None else as_list(items, name)
    if len(column) != count:
        raise RapierError(
            f"there are {count} texts but {len(column)} {name}. Give one for each text."
        )
    return column


def _check_document(
    text: object, template: Any, spans: Iterable[object] | None
) -> tuple[dict[str, list[Value]], dict[str, list[Place]]]:
    if not isinstance(text, str):
        raise RapierError(f"its text is {text!r:.40}. Give each text as a str.")
    if len(text) > DOCUMENT_CHARACTERS:
        raise RapierError(f"it has over {DOCUMENT_CHARACTERS:,} characters. Split it.")
    if spans is None:
        return normalize_template(template), {}
    if not isinstance(spans, Iterable):
        raise RapierError(f"its spans are {spans!r:.40}. Give a list of rapier.Span.")
    marked: dict[str, list[Place]] = {}
    for span in spans:
        if not isinstance(span, Span):
            raise RapierError(f"{span!r:.40} is not a span. Give rapier.Span(slot, start, end).")
        marked.setdefault(span.slot, []).append(_trim(text, span))
    return {} if is_absent(template) else normalize_template(template), marked


def _trim(text: str, span: Span) -> Place:
    whole = all(isinstance(offset, numbers.Integral) for offset in (span.start, span.end))
    if not whole or not 0 <= span.start < span.end <= len(text):
        raise RapierError(f"{span} is not within its {len(text)} characters. Correct the offsets.")
    start, end = int(span.start), int(span.end)
    while start < end and not fold(text[start]).strip():
        start += 1
    while start < end and not fold(text[end - 1]).strip():
        end -= 1
    if start == end:
        raise RapierError(f"{span} holds only white space. Correct the offsets.")
    return start, end


def _align_slot(
    document: Folded, values: list[Value], marks: list[Place]
) -> tuple[tuple[Gold, ...], list[str]]:
    """Return a slot's gold values, and the given values that were not found."""
    text = document.original
    by_key: dict[str, set[Place]] = {}
    for start, end in marks:
        by_key.setdefault(folded_key(text[start:end]), set()).add((start, end))
    golds = []
    for places in by_key.values():
        marked = tuple(sorted(places))
        others = find(document, text[slice(*marked[0])])
        golds.append(Gold(marked, tuple(sorted({*marked, *others}))))
    taken = {place for gold in golds for place in gold.occurrences}
    lost = []
    # Sorted, so that the order in which they were given cannot matter.
    for key, value in sorted({folded_key(spell(v)): v for v in values}.items()):
        if key in by_key:
            continue
        found = find(document, value)
        if not found:
            lost.append(spell(value))
        elif new := tuple(place for place in found if place not in taken):
            golds.append(Gold((), new))
            taken.update(new)
    if len(golds) > 1:
        golds = sorted(_without_nested(golds), key=lambda gold: gold.occurrences)
    return tuple(golds), lost


def _without_nested(golds: list[Gold]) -> Iterable[Gold]:
    """Drop the C that stands inside C++, unless it is marked or C stands nowhere else."""
    places = sorted((start, -end) for gold in golds for start, end in gold.occurrences)
    reach = [0, *accumulate((-end for _, end in places), max)]
    for gold in golds:
        marked = set(gold.marked)
        free = tuple(
            (start, end)
            for start, end in gold.occurrences
            if (start, end) in marked or reach[bisect_right(places, (start, -end - 1))] < end
        )
        yield Gold(gold.marked, free or gold.occurrences)
