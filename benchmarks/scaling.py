"""Every command and estimator method at usual size and at ten times that, and peak memory."""

import argparse
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks import corpora
from benchmarks.report import print_table
from benchmarks.timing import RAPIER, time_call, time_command
from benchmarks.variants import up_to, variants, write
from rapier import RapierWarning
from slots.estimators import estimator_class, fit_records
from slots.formats import Record, read_labelled

FILES = {name: f"{name}/{name}.jsonl" for name in corpora.CORPORA} | {
    "nfl": "nfl/train.jsonl",
    "conll04": "conll04/train.jsonl",
    "muc4": "muc4/train.jsonl",
}
PARTS = ("commands", "methods", "memory")
LABELLED, UNLABELLED = 50, 1_000  # The usual numbers of documents.
MOST_GROWTH = 12

Times = dict[str, float]


def _commands(labelled: list[Record], texts: list[Record], folder: Path) -> Times:
    """Time the commands. The first model that is trained in `folder` serves every size."""
    data, documents = write(folder / "data.jsonl", labelled), write(folder / "in.jsonl", texts)
    few, model = write(folder / "few.jsonl", texts[: len(labelled)]), folder / "usual.rules"
    if not model.exists():
        time_command(*RAPIER, "train", data, "-o", model)
    commands: dict[str, tuple[object, ...]] = {
        "train": ("train", data, "-o", folder / "new.rules"),
        "train --method classic": ("train", data, "-o", folder / "new.rules", "--method=classic"),
        "evaluate": ("evaluate", data),
        "evaluate --model": ("evaluate", documents, "--model", model),
        "extract": ("extract", model, documents, "-o", folder / "out.jsonl"),
        "extract -o .csv": ("extract", model, documents, "-o", folder / "out.csv"),
        "explain": ("explain", model, few),
        "check": ("check", documents),
        "tuples": ("tuples", documents),
    }
    if labelled[0].relevant is not None:
        commands["discover"] = ("discover", data)
    return {f"`rapier {name}`": time_command(*RAPIER, *c).seconds for name, c in commands.items()}


def _methods(labelled: list[Record], texts: list[Record], folder: Path) -> Times:
    relations = any(record.relations for record in labelled)
    kind, path = estimator_class(relations), folder / "usual.rules"
    learner = kind()
    if not path.exists():
        fit_records(learner, labelled)
        learner.save(path)
    model: Any = kind.load(path)
    plain = [record.text for record in texts]
    labels = [record.relations if relations else record.fields for record in texts]
    model.explain(plain[0])
    calls = {
        "fit": lambda: fit_records(learner, labelled),
        "save": lambda: learner.save(folder / "new.rules"),
        "load": lambda: kind.load(folder / "new.rules"),
        "predict": lambda: kind.from_model(model.model_).predict(plain),
        "extract": lambda: kind.from_model(model.model_).extract(plain),
        "explain": lambda: [model.explain(text) for text in plain[: len(labelled)]],
        "score": lambda: kind.from_model(model.model_).score(plain, labels),
    }
    return {f"`{kind.__name__}.{name}`": time_call(call) for name, call in calls.items()}


def _growth(
    data: Path, name: str, parts: Sequence[str], sizes: list[int]
) -> Iterator[list[object]]:
    records = corpora.hash_order(read_labelled(data / FILES[name]), 0)
    pool = list(islice(variants(records), 10 * sizes[1]))
    with tempfile.TemporaryDirectory() as folder:
        for part, measure in {"commands": _commands, "methods": _methods}.items():
            if part in parts:
                usual, tenfold = (
                    measure(pool[: n * sizes[0]], pool[: n * sizes[1]], Path(folder))
                    for n in (1, 10)
                )
                for work, seconds in usual.items():
                    growth = tenfold[work] / seconds
                    verdict = "" if growth <= MOST_GROWTH else "too steep"
                    yield [work, f"{seconds:.3f}", f"{tenfold[work]:.3f}", growth, verdict]


def _memory(data: Path, scale: float) -> Iterator[list[object]]:
    seminars = corpora.load(data, "seminars").records
    with tempfile.TemporaryDirectory() as folder:
        source, model = Path(folder, "in.jsonl"), Path(folder, "model.rules")
        documents = max(10, int(5_000 * scale))
        write(source, islice(variants(seminars), documents))
        cost = time_command(*RAPIER, "train", source, "-o", model)
        yield [f"`train`, {documents:,} documents", cost.seconds, round(cost.megabytes), 4_000]
        for tokens in (1_600_000 * scale, 16_000_000 * scale):
            # So flat a law makes nearly every replaced word a new one.
            write(source, up_to(tokens, variants(seminars, flatness=1e9)))
            cost = time_command(*RAPIER, "extract", model, source, "-o", Path(folder, "out.jsonl"))
            work = f"`extract`, {tokens / 1e6:g}M tokens with ever new words"
            yield [work, cost.seconds, round(cost.megabytes), 500]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", dest="chosen", nargs="+", choices=FILES, default=tuple(FILES))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of each size to use")


def run(
    data: Path, chosen: Sequence[str] = tuple(FILES), parts: Sequence[str] = PARTS, scale: float = 1
) -> None:
    sizes = [max(5, int(size * scale)) for size in (LABELLED, UNLABELLED)]
    for name in chosen if set(parts) - {"memory"} else ():
        with warnings.catch_warnings(action="ignore", category=RapierWarning):
            print_table(
                f"Growth on `{name}` (target: at most {MOST_GROWTH} times)",
                ["Work", "Usual size, s", "Ten times, s", "Growth", ""],
                _growth(data, name, parts, sizes),
                f"The usual size is {sizes[0]:,} documents to learn from or to explain, "
                f"and {sizes[1]:,} for the rest.",
            )
    if "memory" in parts:
        print_table("Peak memory", ["Work", "Seconds", "MB", "Limit"], _memory(data, scale))
