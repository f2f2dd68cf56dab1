"""Running the command line in tests, and a small hand-written model to run it with."""

import contextlib
import io
import json
import sys
from typing import NamedTuple

from slots.cli import main

RAPIER = [sys.executable, "-m", "slots.cli"]
RULES = """rapier-rules 1
slot city  values=many  length=1..1  bias=-3  threshold=0.5
  +2.0 [word=in] <[kind=capital]>
  +2.5 <[kind=capital]> [word=","]
  -1.0 <[word=may]>
slot salary
  <[word="$"] [kind=number]>
"""


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def failed_with(self, words):
        return self.status != 0 and self.err.count("\n") == 1 and words in self.err


def rapier(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(list(map(str, arguments)))
    remarks = [line for line in err.getvalue().splitlines(True) if not line.startswith("Compiling")]
    return Ran(status, out.buffer.getvalue().decode(), "".join(remarks))


def write_lines(path, records):
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def postings(count):
    """Documents that differ, of which every seventh has no id."""
    return [
        {"text": f"Job {n} pays ${n} in Town{'abcdefg'[n % 7] * (n % 5)}, é. " + "word " * (n % 40)}
        | ({"id": f"job-{n}"} if n % 7 else {})
        for n in range(count)
    ]
