"""What choosing documents saves in labels, and how soon the review page gets the next one."""

import argparse
import itertools
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs
import httpx

from benchmarks.corpora import SPLITS, Dataset, load
from benchmarks.report import plot_curves, print_table
from rapier import Rapier, RapierWarning
from rapier.labels import locate
from slots.formats import Record, labelled_line
from slots.selection import choose_documents

CORPORA = ("seminars", "job-postings")
BATCH, BUDGET = 10, 100
POOL, LABELLED, ANSWERS = 10_000, 20, 40
PARTS = ("choice", "wait")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)


def run(data: Path, parts: Sequence[str] = PARTS) -> None:
    warnings.simplefilter("ignore", RapierWarning)
    if "choice" in parts:
        _compare_curves([load(data, name) for name in CORPORA])
    if "wait" in parts:
        _time_answers(load(data, CORPORA[0]))


def learning_curve(pool: Dataset, test: Dataset, chosen: bool) -> dict[float, float]:
    """Label a pool batch by batch, with its key as the oracle. The first batch is random."""
    labelled, left, curve = list(pool.records[:BATCH]), list(pool.records[BATCH:]), {}
    while len(labelled) <= BUDGET:
        model = attrs.evolve(pool, records=labelled).fit(Rapier())
        curve[float(len(labelled))] = test.f1(model.predict(test.texts))
        texts = [record.text for record in left]
        known = [record.text for record in labelled]
        picks = choose_documents(model, texts, BATCH, labelled=known) if chosen else range(BATCH)
        labelled += [left[at] for at in picks]
        left = [record for at, record in enumerate(left) if at not in picks]
    return curve


def _mean_curve(corpus: Dataset, chosen: bool) -> dict[float, float]:
    curves = [learning_curve(*corpus.split(k), chosen) for k in SPLITS]
    return {size: statistics.fmean(curve[size] for curve in curves) for size in curves[0]}


def _needed(curve: Mapping[float, float], goal: float) -> str:
    return next((f"{size:.0f}" for size, f1 in curve.items() if f1 >= goal), f"over {BUDGET}")


def _compare_curves(corpora: Sequence[Dataset]) -> None:
    panels = {
        corpus.name: {"chosen": _mean_curve(corpus, True), "random": _mean_curve(corpus, False)}
        for corpus in corpora
    }
    rows = [
        [name, how, *curve.values(), _needed(curve, curves["random"][BUDGET])]
        for name, curves in panels.items()
        for how, curve in curves.items()
    ]
    sizes = map(str, range(BATCH, BUDGET + 1, BATCH))
    print_table(
        "Template F1 by documents labelled",
        ["Corpus", "Order", *sizes, f"To match {BUDGET} random"],
        rows,
        f"Mean of {len(SPLITS)} splits. The target is at most 70.",
    )
    plot_curves("selection.svg", panels, "documents labelled", "template F1", log=False)


@contextmanager
def _review(records: Sequence[Record]) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "slots.cli", "review", "pool.jsonl", "--port", "0"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pool.jsonl").write_bytes(b"".join(map(labelled_line, records)))
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = re.findall(r"http://\S+", server.stdout.readline())[0]
                with httpx.Client(base_url=f"{address}api", timeout=120, trust_env=False) as client:
                    yield client
            finally:
                server.kill()


def _until_learned(client: httpx.Client) -> float:
    start = time.perf_counter()
    while client.get("state").json()["learning"]:
        time.sleep(0.1)
    return time.perf_counter() - start


def _time_answers(corpus: Dataset) -> None:
    """Answer four times a second, so that the model is always learning behind the page."""
    copies = zip(range(POOL), itertools.cycle(corpus.records))
    key = {str(n): attrs.evolve(r, id=str(n), text=f"{r.text}\n{n}") for n, r in copies}
    records = [r if int(n) < LABELLED else Record(n, r.text) for n, r in key.items()]
    waits = []
    with _review(records) as client:
        _until_learned(client)
        shown = client.post("next", json={}).json()
        for _ in range(ANSWERS):
            record = key[shown["id"]]
            spans = [
                {"slot": slot, "start": start, "end": end}
                for slot, values in (record.fields or {}).items()
                for value in values
                for start, end in locate(record.text, value)[:1]
            ]
            answer = {"spans": spans, "slots": shown["slots"], "version": shown["version"]}
            start = time.perf_counter()
            client.post(f"documents/{shown['key']}", json=answer).raise_for_status()
            shown = client.post("next", json={}).json()
            waits.append(1000 * (time.perf_counter() - start))
            time.sleep(0.25)
        _until_learned(client)
        client.post("undo", json={"change": client.get("history").json()[-1]}).raise_for_status()
        retraining = _until_learned(client)
    print_table(
        f"From an answer to the next pre-filled document, in a pool of {POOL:,}",
        ["Median, ms", "Worst, ms", "Retraining and choosing, s"],
        [[statistics.median(waits), max(waits), retraining]],
        f"{ANSWERS} answers over HTTP while the model retrains. The target is 200 ms.",
    )
