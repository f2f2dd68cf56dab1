"""What reaches the screen. Users' text is printed as text, never as markup or escape codes."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType

LIST_LIMIT = 10

# Control codes, halves of characters, and the marks that reverse the text after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """Return text on one line, with control characters spelled out."""
    return _UNSAFE.sub(lambda c: " " if c[0].isspace() else ascii(c[0])[1:-1], str(text))


def brief(text: str, width: int = 100) -> str:
    """Return `safe` text with single spaces, and without its middle if it is long."""
    line = re.sub(r"\s+", " ", text)
    half = width // 2 - 2
    return safe(line if len(line) <= width else f"{line[:half]} ... {line[-half:]}")


def described(parts: Iterable[tuple[str, str]]) -> str:
    """Return a relation's roles and arguments, or a filler, whose role is "", on one line."""
    return ", ".join(f"{safe(role)}={brief(text)}" if role else brief(text) for role, text in parts)


def say(line: object = "") -> None:
    """Print a line of results."""
    print(safe(line))


def note(remark: object) -> None:
    """Print a remark to standard error."""
    print(safe(remark), file=sys.stderr, flush=True)


def note_some(remarks: Sequence[object], more: str = "") -> None:
    """Print the first few remarks, then how many are left and `more`, which says where they are."""
    for remark in remarks[:LIST_LIMIT]:
        note(remark)
    if len(remarks) > LIST_LIMIT:
        note(f"... and {len(remarks) - LIST_LIMIT:,} more. {more}".strip())


def show(*parts: "RenderableType", stderr: bool = False) -> None:
    """Print Rich text or tables, in colour only on a terminal. Pass users' text through `safe`."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    # A pipe has no width, and what is cut to fit one is lost.
    width = None if stream.isatty() else 10_000
    console = Console(file=stream, width=width, markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    stream.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], stderr: bool = False) -> None:
    """Print a table. Numbers go to the right, and a float is a share, shown as a percentage."""
    from rich.table import Table

    rows = list(rows)
    grid = Table(box=None, pad_edge=False)
    for at, name in enumerate(header):
        numeric = any(isinstance(row[at], int | float) for row in rows)
        grid.add_column(safe(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(_cell, row))
    show(grid, stderr=stderr)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1%}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else safe(value)


@contextmanager
def progress(wanted: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Yield `report(what, done, total)`, which draws a bar on a terminal. No total is 0."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda what, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
        console=Console(file=sys.stderr, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting", total=None, count="")

        def report(what: str, done: int, total: int) -> None:
            count = f"{done:,}/{total:,}" if total else f"{done:,}"
            bar.update(
                task, description=safe(what), completed=done, total=total or None, count=count
            )

        yield report
