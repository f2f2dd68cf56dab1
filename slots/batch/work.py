"""The unit of work: a batch of documents, read as little as possible until it is run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.results import Fill, Relation
from rapier.rules import Model
from slots.estimators import GivenTuples, estimator_for, extract_texts
from slots.formats import (
    Document,
    Notes,
    Origin,
    ReadOptions,
    Record,
    Source,
    format_line,
    json_lines,
    parse_document,
    read_source,
)
from slots.formats.records import no_notes
from slots.formats.sources import DOCUMENT_FORMATS

BATCH_BYTES = 2_000_000
ERRORS_KEPT = 10
_OVERHEAD = 200  # What an item costs beside its text, so that empty ones also fill a batch.

Progress = Callable[[str, int, int], None]
Line = tuple[bytes, int, Origin]
Item = Line | Source | Record
Answer = tuple[Sequence[Fill], Sequence[Relation] | None]


@attrs.frozen
class Job:
    """All that decides a document's result, apart from the document."""

    model: Model
    min_confidence: float | None = None
    options: ReadOptions = ReadOptions(labels=False)  # noqa: RUF009
    tuples: GivenTuples = None


@attrs.define
class Tally:
    """How many documents were written, how many of them as errors, and the first of those."""

    documents: int = 0
    errors: int = 0
    examples: list[str] = attrs.field(factory=list)

    @classmethod
    def of(cls, records: Sequence[Record | Document]) -> "Tally":
        errors = [record.error for record in records if record.error is not None]
        return cls(len(records), len(errors), errors[:ERRORS_KEPT])

    def add(self, other: "Tally") -> None:
        self.documents += other.documents
        self.errors += other.errors
        self.examples = (self.examples + other.examples)[:ERRORS_KEPT]


def unreadable(source: Source, error: RapierError) -> Record:
    return Record(source.name, error=str(error), source=source.origin.name)


def items_of(
    files: Sequence[Source], options: ReadOptions, notes: Notes, alone: bool
) -> Iterator[Item]:
    """Stream the documents, leaving to `Worker` what it can parse. A bad file `alone` raises."""
    for source in files:
        try:
            if source.format == "jsonl":
                for number, line in json_lines(source, options):
                    yield line, number, source.origin
            elif source.format in DOCUMENT_FORMATS and source.stream is None and not alone:
                yield source
            else:
                yield from read_source(source, options, notes)
        except RapierError as error:
            if alone:
                raise
            yield unreadable(source, error)


def _size(item: Record | Source) -> int:
    if isinstance(item, Record):
        return len(item.text)
    with suppress(OSError):
        return Path(item.path).stat().st_size
    return 0


def batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += (len(item[0]) if type(item) is tuple else _size(item)) + _OVERHEAD
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Worker:
    """A job made ready to run."""

    def __init__(self, job: Job) -> None:
        self._options, self._relations = job.options, job.model.has_relations
        self._estimator = estimator_for(job.model, job.min_confidence)
        self._tuples = job.tuples

    def answers(self, texts: list[str]) -> list[Answer]:
        results = extract_texts(self._estimator, texts, self._tuples)
        return [((), found) if self._relations else (found, None) for found in results]

    def lines(self, batch: Iterable[Item]) -> tuple[bytes, Tally]:
        """Parse, extract and format: all the work, with only bytes to hand back."""
        records = list(self._records(batch))
        answers = self.answers([record.text for record in records])
        lines = [format_line(r, *answer) for r, answer in zip(records, answers, strict=True)]
        return b"".join(lines), Tally.of(records)

    def _records(self, batch: Iterable[Item]) -> Iterator[Record | Document]:
        for item in batch:
            if isinstance(item, tuple):
                yield parse_document(*item, self._options)
            elif isinstance(item, Record):
                yield item
            else:
                try:
                    yield from read_source(item, self._options, no_notes)
                except RapierError as error:
                    yield unreadable(item, error)
