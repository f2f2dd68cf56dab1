"""What the LGG, the beam, WordNet and the limit on rules are worth to the default learner."""

import argparse
import functools
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import corpora
from benchmarks.report import print_table
from rapier import Rapier, RapierWarning
from rapier.learning import weighted
from rapier.learning.weighted.scorecard import Settings

PLAIN = "No LGG or beam"
# Each version's settings, and its arguments to `Rapier`.
VERSIONS: dict[str, tuple[Settings, dict[str, str]]] = {
    "Default": (Settings(), {}),
    "No beam": (Settings(grow=False), {}),
    PLAIN: (Settings(widest=1, grow=False), {}),
    "No WordNet": (Settings(), {"features": "word,tag,shape,layout"}),
    "Up to 3,000 rules": (Settings(max_rules=3000), {}),
}
BUDGETS = (20, 40, 80, 160, 300, 1000)
BUDGETED = ("seminars", "job-postings")

Run = tuple[str, str, int | None, int | None]  # Corpus, version, documents, and most rules.

_load = functools.cache(corpora.load)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--splits", nargs="+", type=int, default=corpora.SPLITS)
    parser.add_argument("--jobs", type=int, default=1, help="processes; no figure here is a time")


def measure(data: Path, splits: Sequence[int], run: Run) -> str:
    """Return the mean F1 and, in brackets, the mean rules a slot."""
    corpus, version, documents, budget = run
    settings, arguments = VERSIONS[version]
    results = []
    for split in splits:
        train, test = _load(data, corpus).split(split, documents)
        learn = functools.partial(weighted.learn, settings=settings)
        with (
            patch.object(weighted, "learn", learn),
            warnings.catch_warnings(action="ignore", category=RapierWarning),
        ):
            model = train.fit(Rapier(max_rules=budget, **arguments))
        rules = [len(t.rules) for t in model.model_.targets if t.name in test.slots]
        results.append((test.f1(model.predict(test.texts)), np.mean(rules)))
    return "{:.1f} ({:.0f})".format(*np.mean(results, 0))


def run(data: Path, splits: Sequence[int] = corpora.SPLITS, jobs: int = 1) -> None:
    measured = functools.partial(measure, data, splits)
    with ProcessPoolExecutor(jobs) as pool:
        rows = []
        for corpus, documents in product(corpora.CORPORA, (25, None)):
            cells = pool.map(measured, [(corpus, name, documents, None) for name in VERSIONS])
            rows.append([corpus, documents or "all", *cells])
        print_table("Template F1 (rules a slot)", ["Corpus", "Documents", *VERSIONS], rows)
        rows = []
        for corpus, version in product(BUDGETED, ("Default", PLAIN)):
            cells = pool.map(measured, [(corpus, version, None, most) for most in BUDGETS])
            rows.append([corpus, version, *cells])
        header = ["Corpus", "Version", *map(str, BUDGETS)]
        print_table("Template F1 (rules a slot) by `--max-rules`, on all documents", header, rows)
