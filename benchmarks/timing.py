"""Timing whole commands and calls, by the clock on the wall."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
RAPIER = (sys.executable, "-m", "slots.cli")

# A command is started from a small process, because it inherits its parent's peak memory.
_LAUNCHER = """
import os, resource, subprocess, sys, time
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(sys.argv[1]):])
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
start = time.perf_counter()
status = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def time_command(*command: object, cores: int = 1, repeats: int = 1) -> Cost:
    """Run a command on so many cores, and return the cost of its fastest run."""
    launch = [sys.executable, "-c", _LAUNCHER, str(cores), *map(str, command)]
    costs = []
    for _ in range(repeats):
        done = subprocess.run(launch, cwd=ROOT, capture_output=True, text=True)
        # `check` exits with 1 when it has something to report.
        if done.returncode and ("check" not in command or done.stderr):
            raise SystemExit(f"{' '.join(launch[4:])} failed:\n{done.stderr}")
        costs.append(Cost(*map(float, done.stdout.split())))
    return min(costs)


@contextmanager
def _one_core() -> Iterator[None]:
    """Hold this thread, and those that it starts, to one core where the system can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [max(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@_one_core()
def time_call(call: Callable[[], object], repeats: int = 1) -> float:
    """Return the seconds that the fastest of some calls takes on one core."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)
