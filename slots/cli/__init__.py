"""The `rapier` command."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. With no `arguments`, this is the process's job."""
    if arguments is None:
        arguments = sys.argv[1:]
        # Threads for linear algebra take longer to start than they ever save here.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Imports and batches make many objects and few cycles.
        gc.set_threshold(200_000, 20, 20)
        atexit.register(gc.freeze)  # Spares a last search for them as the process ends.
    try:
        from slots.cli.running import run

        return run(list(arguments))
    except KeyboardInterrupt:
        return 130
