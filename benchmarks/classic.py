"""Classic RAPIER beside its published results and the CRF."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from benchmarks.corpora import SPLITS, Dataset, load
from benchmarks.crf import CRF
from benchmarks.report import print_table
from rapier import Rapier
from rapier.results import Counts
from rapier.text import Analyzer

SLOTS = ("stime", "etime", "location", "speaker")
# Precision and recall for each slot, from Neumann and Xu's slides on Califf (1998).
PUBLISHED = {
    "RAPIER": ((93.9, 92.9), (95.8, 94.6), (91.0, 60.5), (80.9, 39.4)),
    "RAPIER, word and tag": ((96.5, 95.3), (94.9, 94.4), (91.0, 61.5), (79.0, 40.0)),
    "RAPIER, word": ((96.5, 95.9), (96.8, 96.6), (90.0, 54.8), (76.9, 29.1)),
    "naive Bayes": ((98.2, 98.2), (49.5, 95.7), (57.3, 58.8), (34.5, 25.6)),
    "SRV": ((98.6, 98.4), (67.3, 92.6), (74.5, 70.1), (54.4, 58.4)),
    "WHISK": ((86.2, 100.0), (85.0, 87.2), (83.6, 55.4), (52.6, 11.1)),
    "WHISK, pruned": ((96.2, 100.0), (89.5, 87.2), (93.8, 36.1), (0.0, 0.0)),
}
VERSIONS = (None, "word,tag,class", "word,tag", "word")
SIZES = (10, 25, 50, 100, None)

classic = partial(Rapier, method="classic")


class Trial(NamedTuple):
    """One split: the test half, what was found in it, and the processor seconds taken."""

    test: Dataset
    found: list[dict[str, list[str]]]
    training: float
    passes: tuple[float, float]  # Over the test half: the first, and with every word known.


def trials(make: Callable[[], Any], dataset: Dataset, size: int | None = None) -> list[Trial]:
    results = []
    for k in SPLITS:
        train, test = dataset.split(k, size)
        texts, start = test.texts, time.process_time()
        model = train.fit(make())
        trained = time.process_time()
        found = model.predict(texts)
        first = time.process_time()
        model.predict(texts)
        passes = first - trained, time.process_time() - first
        results.append(Trial(test, found, trained - start, passes))
    return results


def _template_f1(results: Sequence[Trial]) -> float:
    return mean(trial.test.f1(trial.found) for trial in results)


def _cell(precision: float, recall: float, f1: float) -> str:
    return f"{f1:.1f} ({precision:.1f}/{recall:.1f})"


def _measured(splits: Sequence[Counts]) -> str:
    names = ("precision", "recall", "f1")
    return _cell(*(100 * mean(getattr(counts, name) for counts in splits) for name in names))


def _print_seminars(runs: Mapping[str, Sequence[Trial]]) -> None:
    rows: list[list[object]] = []
    for name, results in runs.items():
        splits = [trial.test.one_answer(trial.found) for trial in results]
        cells = [_measured([counts[slot] for counts in splits]) for slot in SLOTS]
        rows.append([name, *cells, _template_f1(results)])
    for name, pairs in PUBLISHED.items():
        cells = [_cell(p, r, 2 * p * r / (p + r or 1)) for p, r in pairs]
        rows.append([f"published: {name}", *cells, None])
    title = "Seminars: one-answer F1 (precision/recall)"
    print_table(title, ["System", *SLOTS, "Template F1"], rows)


def _print_speed(runs: Mapping[str, Sequence[Trial]]) -> None:
    first = next(iter(runs.values()))
    tokens = sum(int(Analyzer(["word"])(trial.test.texts).real.sum()) for trial in first)
    rows = []
    for name, results in runs.items():
        row: list[object] = [name, mean(trial.training for trial in results)]
        for which in (0, 1):
            own, peer = (sum(t.passes[which] for t in each) for each in (results, runs["CRF"]))
            row.append(f"{tokens / own:,.0f} ({peer / own:.1f}×)")
        rows.append(row)
    header = ["System", "Training (s)", "First pass (tokens/s)", "Second pass (tokens/s)"]
    note = (
        "Processor time, from raw text. RAPIER's first pass also compiles the model and looks up"
        " each new word; the CRF keeps the words that it has met from one split to the next."
    )
    print_table("Speed on half of seminars", header, rows, note)


def _print_postings(postings: Dataset) -> None:
    curve = [trials(classic, postings, size) for size in SIZES]
    header = ["Training documents", *postings.slots, "Mean"]
    rows = []
    for size, results in zip(SIZES, curve, strict=True):
        splits = [trial.test.counts(trial.found) for trial in results]
        scores = [100 * mean(counts[slot].f1 for counts in splits) for slot in postings.slots]
        rows.append([size or len(postings) // 2, *scores, mean(scores)])
    print_table("Job postings: template F1 of classic RAPIER", header, rows)


def run(data: Path) -> None:
    seminars = load(data, "seminars")
    for make in (classic, CRF):  # Compiling kernels and loading lexicons is not timed.
        trials(make, seminars, 5)
    runs = {
        f"classic: {features or 'all features'}": trials(
            partial(classic, features=features), seminars
        )
        for features in VERSIONS
    }
    runs["CRF"] = trials(CRF, seminars)
    _print_seminars(runs)
    _print_speed(runs)
    _print_postings(load(data, "job-postings"))
