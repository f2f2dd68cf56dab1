"""Extraction on a Dask cluster. Workers read and write for themselves; only counts come back."""

import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rapier.errors import RapierError

try:
    import dask
    import distributed
except ImportError:
    raise RapierError(
        '--cluster needs Dask. In rapier\'s source folder, run: pip install ".[cluster]"'
    ) from None

from rapier.rules import format_model
from rapier.storage import fingerprints
from slots.batch import partitions
from slots.batch.local import cores
from slots.batch.partitions import Partition, Piece
from slots.batch.parts import Parts, part_key
from slots.batch.work import Job, Progress, Tally, Worker, batches
from slots.formats import Notes
from slots.formats.records import counted, no_notes
from slots.formats.sources import SUFFIXES, split_name

CONNECT_SECONDS = 15

_thread = threading.local()


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _received(job: Job) -> Job:
    return job


def _run(job: Job, name: str, partition: Partition, alone: bool, folder: str, key: str) -> Tally:
    if getattr(_thread, "name", None) != name:
        _thread.worker, _thread.name = Worker(job), name
    parts, tally = Parts(folder), Tally()
    with parts.scratch() as scratch:
        with parts.fs.open(scratch, "wb") as file:
            for batch in batches(partitions.read_partition(partition, job.options, alone)):
                lines, step = _thread.worker.lines(batch)
                file.write(lines)
                tally.add(step)
        parts.publish(scratch, key, tally.errors)
    return tally


@contextmanager
def _connected(address: str, workers: int | None) -> Iterator[Any]:
    with ExitStack() as stack:
        target: Any = address
        if address == "local":
            stack.enter_context(dask.config.set({"distributed.admin.tick.limit": "1h"}))
            target = distributed.LocalCluster(
                n_workers=workers or cores(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(target)
        try:
            client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise RapierError(
                f"no Dask scheduler answers at {address}. Give its tcp://HOST:PORT, or local."
            ) from None
        yield stack.enter_context(client)


def _gather(futures: list[Any], client: Any, what: str, progress: Progress) -> list[Any]:
    progress(what, 0, len(futures))
    results = {}
    try:
        finished = distributed.as_completed(futures, client.loop, with_results=True)
        for future, result in finished:
            if isinstance(result, BaseException):
                raise result
            results[future.key] = result
            progress(what, len(results), len(futures))
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        cause = (
            "workers keep dying" if isinstance(error, distributed.KilledWorker) else "it is gone"
        )
        raise RapierError(f"the cluster failed: {cause}. Run again to do what is left.") from None
    return [results[future.key] for future in futures]


def extract_on_cluster(
    job: Job,
    inputs: Sequence[str],
    output: str,
    address: str,
    workers: int | None = None,
    notes: Notes = no_notes,
    progress: Progress = lambda what, done, total: None,
    partition_bytes: int = partitions.PARTITION_BYTES,
) -> Tally:
    """Write JSON Lines into the folder `output`, or into one file if it is named like one.

    Partitions that an earlier run finished are not done again, and only their errors are counted.
    """
    one_file = SUFFIXES.get(split_name(output)[1]) == "jsonl"
    url = output if "://" in output else str(Path(output).absolute())
    folder = f"{url}.parts" if one_file else url.rstrip("/")
    files = partitions.list_files(inputs, job.options, notes)
    _check_files(files, url)
    tables = fingerprints(job.model.attributes())
    name = _digest(
        format_model(job.model), job.min_confidence, job.options, tables, version("rapier-ie")
    )
    parts = Parts(folder)
    with _connected(address, workers) as client:
        if not client.nthreads():
            notes(f"{address} has no workers yet. Waiting for one.")
        divided = partitions.divide(files, job.options, partition_bytes)
        plan = _plan(client, divided, name, progress)
        todo = _missing(plan, parts, one_file, notes)
        # As the result of a task, the model goes once to each worker, new ones included.
        sent = client.submit(_received, job, key=f"rapier-job-{name}")
        futures = [
            client.submit(_run, sent, name, plan[key], len(files) == 1, folder, key, pure=False)
            for key in todo
        ]
        tally = Tally()
        for step in _gather(futures, client, "Extracting", progress):
            tally.add(step)
    done = parts.finished()
    if plan.keys() - done.keys():
        raise RapierError(f"the workers' {output} is not ours. Give -o a place that all can see.")
    tally.errors = sum(done[key][1] for key in plan)
    if one_file:
        parts.join(list(plan), url)
    else:
        parts.sweep()
    return tally


def _check_files(files: Sequence[Piece], output: str) -> None:
    fs, path = partitions.locate(output)
    for file in files:
        if f"{file.path}/".startswith((f"{path}/", f"{path}.parts/")) and file.fs == fs:
            raise RapierError(f"{output} is among the inputs. Write the results somewhere else.")
    if not any(file.size for file in files):
        raise RapierError(f"{files[0].origin.name}: there are no documents. Check the input.")


def _plan(
    client: Any, divided: list[Partition], name: str, progress: Progress
) -> dict[str, Partition]:
    """Name each partition's results by the job and the content, which the workers read."""
    futures = [client.submit(partitions.survey, each, pure=False) for each in divided]
    digests, lines = zip(*_gather(futures, client, "Surveying", progress), strict=True)
    return {
        part_key(at, _digest(name, digests[at], partition[0].lines_before)): partition
        for at, partition in enumerate(partitions.numbered(divided, lines))
    }


def _missing(plan: dict[str, Partition], parts: Parts, scratch: bool, notes: Notes) -> list[str]:
    parts.fs.makedirs(parts.path, exist_ok=True)
    done = parts.finished()
    if stale := [key for key in done if key not in plan]:
        if not scratch:
            raise RapierError(
                f"{parts.path} holds {counted(len(stale), 'part')} from another model, options or "
                "input. Give -o another folder, or delete that one."
            )
        parts.sweep(stale)
    todo = [key for key in plan if key not in done]
    if len(todo) < len(plan):
        notes(f"{len(plan) - len(todo):,} of {counted(len(plan), 'partition')} were done before.")
    return todo
