"""The documents under review, their slots, and their labels from the data and from the page."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from rapier.errors import RapierError
from rapier.labels import NONE_MARKS, MissingValue, align, value_key
from rapier.results import Fill, Span, Value
from slots.formats import Record
from slots.formats.records import name_key
from slots.review.store import ConflictError, Store

MOST_SLOTS = 200
NAME_CHARACTERS = 100

# Subjects in the store: the list of slots, and an answer for each document.
SLOTS, DOCUMENT = "slots", "document:"


def key_of(text: str) -> str:
    """Name a text by its content, so that answers outlast renamed files and reordered rows."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


class Labelled(NamedTuple):
    """A labelled record says nothing of slots that were named later: it speaks for `slots`."""

    record: Record
    slots: frozenset[str]
    answered: bool

    def placed(self) -> tuple[list[Span], list[MissingValue]]:
        """Place the record's values in its text, and return those that are not there."""
        labels = align([self.record.text], [self.record.fields], [self.record.spans])
        spans = [
            Span(slot, *place)
            for slot, own in labels.documents[0].items()
            for gold in own.values
            for place in gold.marked or gold.occurrences[:1]
        ]
        return spans, labels.missing

    def fills(self) -> list[Fill]:
        spans, missing = self.placed()
        text = self.record.text
        fills = [Fill(s.slot, text[s.start : s.end], s.start, s.end, 1.0, ()) for s in spans]
        fills += [Fill(each.slot, each.value, 0, 0, 1.0, ()) for each in missing]
        return list({(fill.slot, value_key(fill.text)): fill for fill in fills}.values())


class Pool:
    """Records of the same text are one document. `fixed` slots come from the data or a model."""

    def __init__(self, store: Store, records: Sequence[Record], slots: Sequence[str] = ()) -> None:
        self.store, self.records = store, list(records)
        self.documents: dict[str, Record] = {}
        for record in records:
            key = key_of(record.text)
            if record.text.strip() and (key not in self.documents or record.labelled):
                self.documents[key] = record
        self._given = {key: r for key, r in self.documents.items() if r.fields is not None}
        self._given_slots = [slot for r in self._given.values() for slot in r.fields or ()]
        self._given_slots = list(dict.fromkeys(self._given_slots))
        self.fixed = list(dict.fromkeys([*slots, *self._given_slots]))
        # An answer holds its text, so it is not lost with its file.
        self.strays = {
            key: Record(answer["id"], answer["text"])
            for key, answer in self.answers().items()
            if key not in self.documents
        }
        self.documents |= self.strays
        self.records += self.strays.values()

    @property
    def slots(self) -> list[str]:
        return list(dict.fromkeys([*(self.store[SLOTS].value or ()), *self.fixed]))

    def __getitem__(self, key: str) -> Record:
        if key not in self.documents:
            raise RapierError("That document is not among those under review. Reload the page.")
        return self.documents[key]

    def version(self, key: str) -> int:
        return self.store[DOCUMENT + key].version

    def answers(self) -> dict[str, dict[str, Any]]:
        """Return the answers given on the page, oldest first. A skip has None for its `spans`."""
        entries = sorted(self.store.entries.items(), key=lambda item: item[1].version)
        return {s.removeprefix(DOCUMENT): e.value for s, e in entries if s.startswith(DOCUMENT)}

    def labelled(self) -> dict[str, Labelled]:
        given, slots = frozenset(self._given_slots), self.slots
        labelled = {key: Labelled(record, given, False) for key, record in self._given.items()}
        for key, answer in self.answers().items():
            if answer["spans"] is not None:
                spans = tuple(Span(*span) for span in answer["spans"] if span[0] in slots)
                record = _with_spans(self.documents[key], spans)
                labelled[key] = Labelled(record, frozenset(answer["slots"]), True)
        return labelled

    def waiting(self) -> Iterator[str]:
        """Yield the documents that are neither skipped nor labelled for every slot."""
        slots = set(self.slots)
        done = set(self._given) if slots <= set(self._given_slots) else set()
        done |= {key for key, answer in self.answers().items() if slots <= set(answer["slots"])}
        done |= {key for key, answer in self.answers().items() if answer["spans"] is None}
        return (key for key in self.documents if key not in done)

    def answer(self, key: str, spans: Sequence[Span], slots: Sequence[str], version: int) -> int:
        """Label a document for `slots`, which are those that the user was shown."""
        record = self[key]
        if not {*slots, *(span.slot for span in spans)} <= set(self.slots):
            raise ConflictError("Not saved: another tab has changed the slots.")
        align([record.text], None, [spans], [record.id])  # Refuses spans that are not in the text.
        marks = [
            list(attrs.astuple(span))
            for span in sorted(set(spans), key=lambda s: (s.start, s.end, s.slot))
        ]
        return self._write(f"the labels of {record.id}", key, marks, slots, version)

    def skip(self, key: str, version: int) -> int:
        if key in self.labelled():
            raise ConflictError("Not skipped: this document has labels.")
        return self._write(f"skipping {self[key].id}", key, None, (), version)

    def _write(self, about: str, key: str, spans: object, slots: Sequence[str], seen: int) -> int:
        record = self[key]
        answer = {"id": record.id, "text": record.text, "spans": spans, "slots": list(slots)}
        return self.store.write(about, {DOCUMENT + key: answer}, {DOCUMENT + key: seen})

    def with_slots(self, names: Sequence[str], renamed: dict[str, str]) -> dict[str, Any]:
        """Return what to write so that the slots are `names`. A removed slot's labels stay."""
        check_names(names)
        if lost := [name for name in self.fixed if name not in names or name in renamed]:
            raise RapierError(f"{lost[0]!r} comes from your files. Rename or remove it there.")
        values: dict[str, Any] = {SLOTS: list(names)}
        for key, answer in self.answers().items() if renamed else ():
            if answer["spans"] is not None:
                # The labels of a slot that was removed do not pass to one that takes its name.
                new = {slot: slot for slot in answer["slots"] if slot not in renamed.values()}
                new |= renamed
                values[DOCUMENT + key] = answer | {
                    "slots": [new[slot] for slot in answer["slots"] if slot in new],
                    "spans": [[new[s], *place] for s, *place in answer["spans"] if s in new],
                }
        return values


def check_names(names: Sequence[str]) -> None:
    if len(names) > MOST_SLOTS:
        raise RapierError(f"There may be at most {MOST_SLOTS} slots.")
    keys = [name_key(name) for name in names]
    for name, key in zip(names, keys, strict=True):
        if not key or name in NONE_MARKS or not name.isprintable() or name != name.strip():
            raise RapierError(f"{name[:40]!r} cannot name a slot. Use a word or two.")
        if len(name) > NAME_CHARACTERS:
            raise RapierError(f"A slot's name may have at most {NAME_CHARACTERS} characters.")
        if keys.count(key) > 1:
            raise RapierError(f"Two slots are named {name!r}. Rename one.")


def _with_spans(record: Record, spans: tuple[Span, ...]) -> Record:
    fields: dict[str, list[Value]] = {}
    for span in spans:
        if (value := record.text[span.start : span.end]) not in fields.setdefault(span.slot, []):
            fields[span.slot].append(value)
    return attrs.evolve(record, fields=fields, spans=spans, relations=None)
