"""Running batches in other processes, in order, with only a few in hand at a time.

Each process has a pipe of its own, so that its death is seen as the pipe's end. The standard
pools share one, and wait for ever if a process dies halfway through a result.
"""

import gc
import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from rapier.errors import RapierError
from slots.batch.work import Job, Worker

_AHEAD = 3  # Batches for each process, so that none waits for the reader or a slow neighbour.
_FORK = sys.platform == "linux"

_Result = TypeVar("_Result")
Task = Callable[[Worker, Any], _Result]


def _serve(pipe: Connection, ready: Worker | Job, task: Task[Any], others: Sequence[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for inherited in others:
        inherited.close()  # Or the parent's death would not end the pipe.
    worker = Worker(ready) if isinstance(ready, Job) else ready
    with suppress(EOFError, OSError):
        while True:
            batch = pipe.recv()
            try:
                result = task(worker, batch)
            except (RapierError, MemoryError) as error:
                result = error
            pipe.send(result)


class _Process:
    def __init__(self, ready: Worker | Job, task: Task[Any], earlier: "Sequence[_Process]") -> None:
        context: Any = multiprocessing.get_context("fork" if _FORK else "spawn")
        self.pipe, theirs = context.Pipe()
        inherited = [each.pipe for each in (*earlier, self)] if _FORK else []
        self._process = context.Process(
            target=_serve, args=(theirs, ready, task, inherited), daemon=True
        )
        self._process.start()
        theirs.close()
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._sent = self._received = 0

    def load(self) -> int:
        return self._sent - self._received

    def submit(self, batch: object) -> Future[Any]:
        self._sent += 1
        sending = self._sender.submit(self.pipe.send, batch)
        return self._receiver.submit(self._receive, sending)

    def _receive(self, sending: Future[None]) -> Any:
        try:
            sending.result()
            result = self.pipe.recv()
        except (EOFError, OSError):
            raise RapierError(
                "a worker process died, perhaps for lack of memory. Run again with fewer --jobs."
            ) from None
        self._received += 1
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._sender.shutdown()
        self._receiver.shutdown()
        self.pipe.close()


def in_processes(
    job: Job, task: Task[_Result], batches: Iterable[Any], jobs: int
) -> Iterator[_Result]:
    """Yield `task(worker, batch)` for each batch."""
    ready: Worker | Job = job
    with ExitStack() as stack:
        if _FORK:
            # A forked process then starts with the libraries, tables and kernels loaded.
            ready = Worker(job)
            ready.answers(["The first text loads them."])
            gc.freeze()
            stack.callback(gc.unfreeze)
        processes: list[_Process] = []
        for _ in range(jobs):
            processes.append(_Process(ready, task, processes))
            stack.callback(processes[-1].stop)
        waiting: deque[Future[_Result]] = deque()
        for batch in batches:
            waiting.append(min(processes, key=_Process.load).submit(batch))
            while waiting and (len(waiting) > _AHEAD * jobs or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
