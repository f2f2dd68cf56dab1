"""Template F1 of the default model beside the CRF, by the number of training documents."""

import argparse
import functools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from benchmarks import corpora
from benchmarks.crf import CRF
from benchmarks.report import plot_curves, print_table
from rapier import Rapier, RapierWarning
from rapier.labels import value_key
from rapier.results import template_of

SIZES = ("10", "25", "50", "100", "all")
TARGETS = {
    "seminars": {"25": 78, "all": 89},
    "job-postings": {"25": 69, "all": 85},
    "job-requirements": {"25": 76, "all": 79},
    "job-skills": {"25": 31, "all": 43},
    "acquisitions": {"25": 33, "all": 48},
    "paper-headers": {"25": 60, "all": 86.5},
}
SURE = 0.9
SHORT, CLASSIC = "--max-rules 40", "--method classic"
SETTINGS: dict[str, dict[str, Any]] = {
    "rapier": {},
    SHORT: {"max_rules": 40},
    CLASSIC: {"method": "classic"},
}
COMPARED_WITH_CLASSIC = ("seminars", "job-postings")

_load = functools.cache(corpora.load)


class Run(NamedTuple):
    corpus: str
    learner: str
    documents: int
    split: int


class Result(NamedTuple):
    """The F1 of each way of decoding, the rules a slot, and whether each sure fill was right."""

    f1: tuple[float, ...]
    rules: float = 0
    sure: tuple[bool, ...] = ()


def measure(data: Path, run: Run) -> Result:
    train, test = _load(data, run.corpus).split(run.split, run.documents)
    if run.learner == "CRF":
        return Result(tuple(map(test.f1, train.fit(CRF()).predict_both(test.texts))))
    with warnings.catch_warnings(action="ignore", category=RapierWarning):
        model = train.fit(Rapier(**SETTINGS[run.learner]))
    found = model.extract(test.texts)
    sure = tuple(
        value_key(fill.text) in map(value_key, gold.get(fill.slot, ()))
        for fills, gold in zip(found, test.templates, strict=True)
        for fill in fills
        if fill.confidence >= SURE and fill.slot in test.slots
    )
    rules = mean(len(target.rules) for target in model.model_.targets if target.name in test.slots)
    return Result((test.f1(list(map(template_of, found))),), rules, sure)


class Results:
    """Every run's result, summed up over the splits."""

    def __init__(self, results: Mapping[Run, Result], sizes: Mapping[str, dict[str, int]]) -> None:
        self._results, self.sizes = results, sizes

    def of(self, corpus: str, learner: str, size: str) -> list[Result]:
        key = (corpus, learner, self.sizes[corpus][size])
        return [result for run, result in self._results.items() if run[:3] == key]

    def f1(self, corpus: str, learner: str, size: str) -> float:
        """The mean over the splits, for whichever decoding has the better one."""
        return max(map(mean, zip(*(r.f1 for r in self.of(corpus, learner, size)), strict=True)))

    def rules(self, corpus: str, learner: str, size: str) -> str:
        return f"{mean(result.rules for result in self.of(corpus, learner, size)):.0f}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpora", dest="chosen", nargs="+", choices=corpora.CORPORA, default=corpora.CORPORA
    )
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--splits", nargs="+", type=int, default=corpora.SPLITS)
    parser.add_argument("--jobs", type=int, default=1, help="processes; no figure here is a time")


def run(
    data: Path,
    chosen: Sequence[str] = corpora.CORPORA,
    sizes: Sequence[str] = SIZES,
    splits: Sequence[int] = corpora.SPLITS,
    jobs: int = 1,
) -> None:
    counts = {name: _documents(len(_load(data, name)) // 2, sizes) for name in chosen}
    runs = list(dict.fromkeys(_runs(counts, splits)))
    with ProcessPoolExecutor(jobs) as pool:
        measured = pool.map(functools.partial(measure, data), runs)
        results = Results(dict(zip(runs, measured, strict=True)), counts)
    _print_f1(results, sizes, splits)
    _print_confidence_and_size(results, sizes)
    if "all" in sizes:
        _print_short_models(results)
    # A partial run must not replace the published picture.
    if (tuple(chosen), tuple(sizes), tuple(splits)) == (corpora.CORPORA, SIZES, corpora.SPLITS):
        _plot(results)


def _documents(half: int, sizes: Sequence[str]) -> dict[str, int]:
    return {size: half if size == "all" else min(half, int(size)) for size in sizes}


def _runs(counts: Mapping[str, dict[str, int]], splits: Sequence[int]) -> Iterable[Run]:
    for corpus, sizes in counts.items():
        for size, documents in sizes.items():
            extra = [SHORT, CLASSIC] if size == "all" and corpus in COMPARED_WITH_CLASSIC else []
            for learner in ("rapier", "CRF", *extra):
                yield from (Run(corpus, learner, documents, split) for split in splits)


def _print_f1(results: Results, sizes: Sequence[str], splits: Sequence[int]) -> None:
    rows: list[list[object]] = []
    for corpus in results.sizes:
        ours = {size: results.f1(corpus, "rapier", size) for size in sizes}
        cells = [f"**{ours[size]:.1f}** ({results.f1(corpus, 'CRF', size):.1f})" for size in sizes]
        targets = [
            f"{target:g} with {size}: {'met' if ours[size] >= target else 'missed'}"
            for size, target in TARGETS[corpus].items()
            if size in sizes
        ]
        rows.append([corpus, *cells, "; ".join(targets)])
    print_table(
        "Template F1 by training documents: rapier (CRF)",
        ["Corpus", *sizes, "Targets"],
        rows,
        f"The mean of splits {', '.join(map(str, splits))}. The CRF has the better of its two "
        "decodings in each cell. A size past the training half uses that half.",
    )


def _print_confidence_and_size(results: Results, sizes: Sequence[str]) -> None:
    def precision(names: Iterable[str], size: str) -> str:
        sure = [ok for name in names for r in results.of(name, "rapier", size) for ok in r.sure]
        return f"{mean(sure):.1%} of {len(sure):,}" if sure else "none"

    groups = {name: [name] for name in results.sizes} | {"together": list(results.sizes)}
    print_table(
        f"Fills with a confidence of {SURE} or more that are right (target: 88%)",
        ["Corpus", *sizes],
        [[title, *(precision(names, size) for size in sizes)] for title, names in groups.items()],
    )
    print_table(
        "Mean rules a slot (target: at most 300)",
        ["Corpus", *sizes],
        [
            [name, *(results.rules(name, "rapier", size) for size in sizes)]
            for name in results.sizes
        ],
    )


def _print_short_models(results: Results) -> None:
    rows = [
        [
            name,
            *(
                f"{results.f1(name, way, 'all'):.1f} ({results.rules(name, way, 'all')})"
                for way in SETTINGS
            ),
        ]
        for name in COMPARED_WITH_CLASSIC
        if name in results.sizes
    ]
    if rows:
        header = ["Corpus", "default", f"`{SHORT}`", f"`{CLASSIC}`"]
        print_table("Short models on the whole training half: F1 (rules a slot)", header, rows)


def _plot(results: Results) -> None:
    panels = {
        corpus: {
            learner: {count: results.f1(corpus, learner, size) for size, count in sizes.items()}
            for learner in ("rapier", "CRF")
        }
        for corpus, sizes in results.sizes.items()
    }
    path = plot_curves("learning-curves.svg", panels, "Labelled documents", "Template F1")
    print(f"![Learning curves](images/{path.name})\n")
