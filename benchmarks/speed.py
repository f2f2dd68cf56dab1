"""Speed beside the peers, on announcements. See `scaling` for growth and memory."""

import argparse
import filecmp
import functools
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import corpora
from benchmarks.crf import CRF
from benchmarks.report import print_table
from benchmarks.timing import RAPIER, Cost, time_call, time_command
from benchmarks.variants import TOKEN, up_to, variants, write
from rapier import Rapier, RapierWarning
from slots.formats import read

TOKENS = 16_000_000


class Row(NamedTuple):
    """Seconds for us and for the peer, and how many times as fast we should be."""

    work: str
    ours: float
    peer: str
    theirs: float | None
    target: float | None
    remark: str = ""


class Bench:
    """The models and files that the rows share, each made when it is first needed."""

    def __init__(self, data: Path, scale: float, folder: Path) -> None:
        self.scale, self.folder = scale, folder
        self.seminars = corpora.load(data, "seminars")
        self.train, self.test = self.seminars.split(0)

    def texts(self, tokens: int) -> list[str]:
        return [record.text for record in up_to(tokens * self.scale, variants(self.test.records))]

    @functools.cached_property
    def model(self) -> Path:
        self.train.fit(Rapier()).save(path := self.folder / "seminars.rules")
        time_command(*RAPIER, "extract", path, self.one_document)  # Fills the caches.
        return path

    @functools.cached_property
    def crf(self) -> Path:
        self.train.fit(CRF()).save(path := self.folder / "seminars.crf")
        return path

    @functools.cached_property
    def one_document(self) -> Path:
        return write(self.folder / "one.jsonl", up_to(1, self.test.records))

    @functools.cached_property
    def announcements(self) -> Path:
        records = up_to(TOKENS * self.scale, variants(self.seminars.records))
        return write(self.folder / "announcements.jsonl", records)

    def extract(self, jobs: int) -> Cost:
        output = self.folder / f"{jobs}.jsonl"
        command = ("extract", self.model, self.announcements, "-o", output, "--jobs", jobs)
        return time_command(*RAPIER, *command, cores=jobs, repeats=3)

    @functools.cached_property
    def one_job(self) -> Cost:
        return self.extract(1)


def whole_command(bench: Bench) -> Row:
    ours = bench.one_job
    files = (bench.crf, bench.announcements, bench.folder / "crf.jsonl")
    theirs = time_command(sys.executable, "-m", "benchmarks.crf", *files)
    documents, tokens, spellings = 0, 0, set()
    for record in read(bench.announcements):
        found = TOKEN.findall(record.text)
        documents, tokens = documents + 1, tokens + len(found)
        spellings.update(found)
    remark = (
        f"{documents:,} documents, {len(spellings):,} spellings; "
        f"{tokens / ours.seconds / 1e6:.1f}M tokens/s in {ours.megabytes:.0f} MB"
    )
    work = f"`rapier extract`, {tokens / 1e6:.1f}M tokens"
    return Row(work, ours.seconds, "the CRF's command", theirs.seconds, 30, remark)


def classic_model(bench: Bench) -> Row:
    from benchmarks.spacy_peer import SpacyRules, expressible

    learned = bench.train.fit(Rapier(method="classic", features="word,tag")).model_
    model, texts = expressible(learned), bench.texts(500_000)
    Rapier.from_model(model).predict(bench.train.texts[:1])
    # Each starts with no words known, and is run on the texts once.
    found: list[Sequence[object]] = []
    ours = time_call(lambda: found.append(list(map(set, Rapier.from_model(model).predict(texts)))))
    theirs = time_call(lambda: found.append(SpacyRules(model).matched_slots(texts)))
    rules = [sum(len(target.rules) for target in each.targets) for each in (model, learned)]
    agreement = mean(a == b for a, b in zip(*found, strict=True))
    remark = (
        f"{rules[0]} of {rules[1]} word and tag rules; the same slots in {agreement:.1%} of texts"
    )
    return Row(f"Classic model, {len(texts):,} texts", ours, "spaCy's Matcher", theirs, 30, remark)


def training(bench: Bench) -> Row:
    bench.seminars.split(1, 25)[0].fit(Rapier())
    ours = time_call(lambda: bench.train.fit(Rapier()))
    theirs = time_call(lambda: bench.train.fit(CRF()))
    return Row(f"Training on {len(bench.train)} documents", ours, "the CRF", theirs, 1)


def live_training(bench: Bench) -> Row:
    bench.seminars.split(0, 10)[0].fit(Rapier())
    sets = [bench.seminars.split(k, 25)[0] for k in corpora.SPLITS]
    ours = mean(time_call(functools.partial(each.fit, Rapier())) for each in sets)
    return Row("Training on 25 documents", ours, "", None, None, "the target is about 1 s")


def cold_start(bench: Bench) -> Row:
    ours = time_command(*RAPIER, "extract", bench.model, bench.one_document, repeats=7)
    theirs = time_command(sys.executable, "-c", "import spacy", repeats=7)
    return Row("`rapier extract`, one document", ours.seconds, "`import spacy`", theirs.seconds, 1)


def one_at_a_time(bench: Bench) -> Row:
    texts, times = bench.texts(1_000_000), []
    for model in (Rapier.load(bench.model), CRF().load(bench.crf)):
        model.predict(bench.train.texts[:1])
        times.append(time_call(lambda model=model: [model.predict([text]) for text in texts]))
    remark = f"{times[0] / len(texts) * 1e6:.0f} µs a document"
    return Row(f"`predict`, {len(texts):,} calls", times[0], "the CRF", times[1], 10, remark)


def two_jobs(bench: Bench) -> Row:
    one, two = bench.one_job, bench.extract(2)
    if not filecmp.cmp(bench.folder / "1.jsonl", bench.folder / "2.jsonl", shallow=False):
        raise SystemExit("--jobs 2 wrote other results than --jobs 1.")
    # Two cores may be the threads of one. Separate commands show what the machine can give.
    command = *RAPIER, "extract", bench.model, bench.announcements, "-o"
    with ThreadPoolExecutor(2) as pool:
        outputs = (bench.folder / f"{jobs}.jsonl" for jobs in (1, 2))
        costs = pool.map(lambda out: time_command(*command, out, cores=2, repeats=3), outputs)
        gain = 2 * one.seconds / mean(cost.seconds for cost in costs)
    remark = f"identical output; two separate commands at once gain {gain:.2f} times"
    return Row("`--jobs 2`", two.seconds, "`--jobs 1`", one.seconds, 1.7, remark)


ROWS: dict[str, Callable[[Bench], Row]] = {
    "extract": whole_command,
    "matcher": classic_model,
    "train": training,
    "live": live_training,
    "cold": cold_start,
    "single": one_at_a_time,
    "jobs": two_jobs,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=tuple(ROWS))
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the text to use")


def run(data: Path, rows: Sequence[str] = tuple(ROWS), scale: float = 1.0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(data, scale, Path(folder))
        with warnings.catch_warnings(action="ignore", category=RapierWarning):
            cells = [_cells(ROWS[name](bench)) for name in rows]
    print_table(
        "Speed on `seminars`",
        ["Work", "rapier", "Peer", "Peer's time", "Times as fast", "Target", "Notes"],
        cells,
        "Wall time on one core, or two for `--jobs 2`. Short commands get their best of 3 to 7.",
    )


def _cells(row: Row) -> list[object]:
    if row.theirs is None or row.target is None:
        return [row.work, f"{row.ours:.2f} s", None, None, None, None, row.remark]
    ratio = row.theirs / row.ours
    target = f"{row.target:g}: {'met' if ratio >= row.target else 'missed'}"
    times = f"{row.ours:.2f} s", row.peer, f"{row.theirs:.2f} s"
    return [row.work, *times, f"{ratio:.2f}", target, row.remark]
