"""Around every command: failures as one line, warnings as plain lines, and the exit status."""

import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import typer

from rapier.errors import RapierError, RapierWarning
from slots.cli.app import COMMANDS, build_app
from slots.cli.terminal import LIST_LIMIT, note


def run(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _invoke(arguments or ["--help"])
        sys.stdout.flush()
    except BrokenPipeError:
        status = 1  # The reader has all that it wants.
    except typer.TyperException as error:
        command = f"rapier {arguments[0]}" if arguments[0] in COMMANDS else "rapier"
        problem = getattr(error, "format_message", error.__str__)()
        note(f"error: {problem.rstrip('.')}. See `{command} --help`.".replace("?.", "?"))
        status = 2
    except RapierError as error:
        note(f"error: {error}")
        status = 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        note(f"error: {place}{error.strerror or error}.")
        status = 1
    except MemoryError:
        note("error: there is not enough memory. Give fewer or shorter documents at a time.")
        status = 1
    if status == 130:
        note("Interrupted.")
    _drop_unwritable_output()
    return status


def _invoke(arguments: list[str]) -> int:
    with ExitStack() as stack:
        stack.enter_context(_plain_warnings())
        if threading.current_thread() is threading.main_thread():
            # Unwinding removes scratch files and stops workers; dying at once would not.
            before = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, before)
        if arguments[0] in COMMANDS.keys() - {"check"} and not {"-h", "--help"} & set(arguments):
            stack.enter_context(_compiling_noted())
        app = build_app(arguments)
        return int(app(arguments, prog_name="rapier", standalone_mode=False) or 0)


def _drop_unwritable_output() -> None:
    """Keep Python from reporting, as it exits, a failure to write that was handled already."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _plain_warnings() -> Iterator[None]:
    seen: set[str] = set()

    def show(message: Warning | str, *where: Any) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            if len(seen) <= LIST_LIMIT:
                note(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", RapierWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            yield
        finally:
            if len(seen) > LIST_LIMIT:
                note(
                    f"{len(seen) - LIST_LIMIT:,} more not shown. "
                    "`rapier check` lists every problem with the labels."
                )


@contextmanager
def _compiling_noted() -> Iterator[None]:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, started: object) -> None:
            if not self.said:
                self.said = True
                note("Compiling for this machine. The next such run will start at once.")

        def on_end(self, ended: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
