"""Extraction on this machine, as a stream from files to one output."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any, TypeVar

import attrs

from rapier.errors import RapierError
from rapier.files import PathLike
from slots.batch.work import Job, Progress, Tally, Worker, batches, items_of
from slots.estimators import given_tuples, target_names
from slots.formats import LinesWriter, Notes, Record, Source, Writer, open_writer, read_sources
from slots.formats.records import no_notes

_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def extract_files(
    job: Job,
    files: Sequence[Source],
    output: PathLike | None,
    format: str | None = None,
    jobs: int = 1,
    notes: Notes = no_notes,
    progress: Progress = lambda what, done, total: None,
    tuples: PathLike | None = None,
) -> Tally:
    """Write a result for each document, in order. `jobs` of 0 means one process for each core.

    With a file of `tuples`, which may be in any order, all the documents are held at once.
    """
    relations, tally = job.model.has_relations, Tally()
    slots = () if relations else target_names(job.model)
    records: Iterable[Record] = read_sources(files, job.options, notes)
    items: Iterable[Any] = items_of(files, job.options, notes, alone=len(files) == 1)
    if tuples:
        items = records = list(records)
        job = attrs.evolve(job, tuples=given_tuples(tuples, records, relations))
    with open_writer(output, slots, format, relations, notes) as writer:
        if isinstance(writer, LinesWriter):
            steps = _write_lines(job, items, writer, jobs)
        else:
            steps = _write_records(job, records, writer, jobs)
        with closing(steps):
            for step in steps:
                tally.add(step)
                progress("Extracting", tally.documents, 0)
        if not tally.documents:
            raise RapierError(f"{files[0].origin.name}: there are no documents. Check the input.")
    return tally


def _write_lines(
    job: Job, items: Iterable[Any], writer: LinesWriter, jobs: int
) -> Generator[Tally, None, None]:
    for lines, tally in _results(job, Worker.lines, batches(items), jobs):
        writer.write_bytes(lines)
        yield tally


def _write_records(
    job: Job, records: Iterable[Record], writer: Writer, jobs: int
) -> Generator[Tally, None, None]:
    """Keep the records here, since the writer needs their rows, and send out only the texts."""
    held: deque[list[Record]] = deque()

    def texts() -> Iterator[list[str]]:
        for batch in batches(records):
            held.append(batch)
            yield [record.text for record in batch]

    for answers in _results(job, Worker.answers, texts(), jobs):
        batch = held.popleft()
        for record, answer in zip(batch, answers, strict=True):
            writer.write(record, *answer)
        yield Tally.of(batch)


def _results(
    job: Job, task: Callable[[Worker, Any], _Result], work: Iterator[Any], jobs: int
) -> Iterator[_Result]:
    first = list(islice(work, jobs or cores()))
    if len(first) > 1:
        from slots.batch.processes import in_processes

        return in_processes(job, task, chain(first, work), len(first))
    worker = Worker(job)
    return (task(worker, batch) for batch in chain(first, work))
