"""Relations on the NFL reports and CoNLL04, active learning, speed, and MUC-4's case frames."""

import argparse
import itertools
import json
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.corpora import SPLITS, hash_order
from benchmarks.crf import CRF
from benchmarks.report import plot_curves, print_table
from benchmarks.timing import time_call
from rapier.labels import locate
from rapier.results import Argument, Counts, Relation, Span
from rapier.rules import Model
from rapier.syntax import parse
from rapier.text import Analyzer
from slots.formats import Record, read_labelled
from slots.relations import RelationMapper
from slots.relations.active import Question, Session
from slots.scoring.relations import Point, count_relations, curve, recall_at, same_relation

PARTS = ("nfl", "active", "conll04", "time", "frames")
CLASSES = Path(__file__).parent.parent / "datasets" / "nfl" / "classes.toml"
FEW = 27
ANSWERS = (0, 20, 40, 80)
METHODS = ("weighted", "classic")
RECALLS = np.linspace(0.025, 1, 40)

Records = Sequence[Record]
Curves = dict[str, list[Point]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="conll04 and muc4")


def run(data: Path, parts: Sequence[str] = PARTS, split: str = "test") -> None:
    steps: dict[str, Callable[[], None]] = {
        "nfl": lambda: nfl(data / "nfl"),
        "active": lambda: active(data / "nfl"),
        "conll04": lambda: conll04(data / "conll04", split),
        "time": lambda: speed(data / "nfl"),
        "frames": lambda: frames(data / "muc4", split),
    }
    for part in parts:
        steps[part]()


def texts_of(records: Records) -> list[str]:
    return [record.text for record in records]


def gold_of(records: Records) -> list[Sequence[Relation]]:
    return [record.relations or () for record in records]


def fit(records: Records, **settings: Any) -> Model:
    spans = [record.spans for record in records]
    return RelationMapper(**settings).fit(texts_of(records), gold_of(records), spans=spans).model_


def few_shot(train: Records, k: int) -> list[Record]:
    return [record for record in hash_order(train, k) if record.relations][:FEW]


def measure(model: Model, records: Records) -> tuple[dict[str, Counts], Curves]:
    """Return the counts at the model's own thresholds, and each relation's whole curve."""
    mapper, texts, gold = RelationMapper.from_model(model), texts_of(records), gold_of(records)
    counts = count_relations(mapper.extract(texts), gold)
    ranked = mapper.set_params(min_confidence=0.01).extract(texts)
    return counts, {name: curve(ranked, gold, name) for name in counts}


def precisions(points: Sequence[Point]) -> list[float]:
    """The best precision at or beyond each of `RECALLS`; 0 where the curve does not reach."""
    return [max((p.precision for p in points if p.recall >= r), default=0.0) for r in RECALLS]


def mean_curve(curves: Sequence[Sequence[Point]]) -> dict[float, float]:
    table = np.array([precisions(points) for points in curves])
    return {r: p for r, p, ok in zip(RECALLS, table.mean(0), table.all(0), strict=True) if ok}


def nfl(folder: Path) -> None:
    train, test, other = (
        read_labelled(folder / f"{n}.jsonl") for n in ("train", "test", "other-styles")
    )
    names = sorted({relation.type for relations in gold_of(train) for relation in relations})
    rows, panels = [], {name: dict[str, dict[float, float]]() for name in names}
    for method, classes in [*((method, CLASSES) for method in METHODS), ("weighted", None)]:
        label = method if classes else f"{method}, no class file"
        few = [fit(few_shot(train, k), method=method, classes=classes) for k in SPLITS]
        whole = [fit(train, method=method, classes=classes)]
        runs = [(f"{FEW} texts", "test", few, test), ("all", "test", whole, test)]
        for size, on, models, records in [*runs, ("all", "other-styles", whole, other)]:
            results = [measure(model, records) for model in models]
            f1 = [mean(counts[name].f1 for counts, _ in results) for name in names]
            recalls = [mean(recall_at(curves[name]) for _, curves in results) for name in names]
            cells = [f"{a:.2f} / {b:.2f}" for a, b in zip(f1, recalls, strict=True)]
            rows.append([label, size, on, f"{mean(f1):.3f}", *cells])
            if classes and on == "test":
                for name in names:
                    panels[name][f"{method}, {size}"] = mean_curve([c[name] for _, c in results])
    header = ["Method", "Training", "Scored on", "Macro F1", *names]
    print_table("NFL", header, rows, "Each relation has F1 / recall at precision 0.90.")
    plot_curves("relations.svg", panels, "Recall", "Precision", log=False)


def chosen_questions(session: Session, name: str, seed: int) -> Iterator[Question]:
    while choice := session.choose(name):
        yield from session.questions(choice)


def random_questions(session: Session, name: str, seed: int) -> Iterator[Question]:
    """Ask about a random extraction of a random rule. The answer is used as a chosen one is."""
    rng, choices = random.Random(seed), session.choices(name)
    while choices:
        choice = rng.choice(choices)
        if questions := session.questions(choice, 10_000, every=True):
            yield rng.choice(questions)
        else:
            choices.remove(choice)


def taught(model: Model, pool: Records, name: str, policy: Any, seed: int) -> Iterator[Model]:
    """Yield the model after each number of `ANSWERS`, which the pool's labels give."""
    session, gold = Session(model, texts_of(pool), seed=seed), gold_of(pool)
    questions = policy(session, name, seed)
    for count in ANSWERS:
        for question in itertools.islice(questions, count - session.answered):
            right = any(same_relation(question.relation, g) for g in gold[int(question.id)])
            session.answer(question, "correct" if right else "error")
        yield session.model


def active(folder: Path) -> None:
    train, test = (read_labelled(folder / f"{name}.jsonl") for name in ("train", "test"))
    policies = {"chosen": chosen_questions, "random": random_questions}
    rows, panels = [], {}
    for method in METHODS:
        curves: dict[tuple[str, str, int], list[list[Point]]] = {}
        for k in SPLITS:
            model = fit(few := few_shot(train, k), method=method, classes=CLASSES)
            pool = [record for record in train if record not in few]
            for target, policy in itertools.product(model.targets, policies):
                models = taught(model, pool, target.name, policies[policy], k)
                for count, better in zip(ANSWERS, models, strict=True):
                    points = measure(better, test)[1][target.name]
                    curves.setdefault((policy, target.name, count), []).append(points)
        for policy, only in itertools.product(policies, ("GameWinner", None)):
            groups = [
                [points for (p, name, n), some in curves.items() for points in some
                 if (p, n) == (policy, count) and only in (name, None)]
                for count in ANSWERS
            ]  # fmt: skip
            areas = [f"{np.mean([precisions(points) for points in g]):.3f}" for g in groups]
            rows.append([method, only or "all five", policy, *areas])
        winner = {n: mean_curve(curves["chosen", "GameWinner", n]) for n in reversed(ANSWERS)}
        panels[f"GameWinner, {method}"] = {f"{n} answers": line for n, line in winner.items()}
    header = ["Method", "Relation", "Questions", *(f"{count} answers" for count in ANSWERS)]
    note = "Area under the precision-recall curve on test, after so many answers for each relation."
    print_table("Active learning", header, sorted(rows), note)
    plot_curves("active-learning.svg", panels, "Recall", "Precision", log=False)


def conll04(folder: Path, split: str) -> None:
    train, test = (read_labelled(folder / f"{name}.jsonl") for name in ("train", split))
    results = {method: measure(fit(train, method=method), test)[0] for method in METHODS}
    names = list(results[METHODS[0]])
    scores = {method: [counts[name].f1 for name in names] for method, counts in results.items()}
    rows = [[method, *(f"{x:.2f}" for x in (mean(f1), *f1))] for method, f1 in scores.items()]
    print_table(f"CoNLL04 {split}, F1", ["Method", "Macro", *names], rows)


def argument_spans(record: Record) -> list[Span]:
    args = (pair for relation in record.relations or () for pair in relation.args.items())
    return sorted({Span(role, value.start or 0, value.end or 0) for role, value in args})


def speed(folder: Path) -> None:
    few = few_shot(read_labelled(folder / "train.jsonl"), 0)
    texts = [r.text for r in read_labelled([folder / "test.jsonl", folder / "other-styles.jsonl"])]
    texts *= 20
    sentences = len(parse(Analyzer(["word"])(texts)).sentences)
    spans = list(map(argument_spans, few))
    systems: dict[str, Any] = {m: RelationMapper(method=m, classes=CLASSES) for m in METHODS}
    rows = []
    for name, system in (systems | {"CRF (arguments only)": CRF()}).items():
        if name in systems:
            training = time_call(lambda s=system: s.fit(texts_of(few), gold_of(few)), 2)
            running = time_call(lambda s=system: s.extract(texts), 2)
        else:
            training = time_call(lambda s=system: s.fit(texts_of(few), [{}] * FEW, spans=spans), 2)
            running = time_call(lambda s=system: s.predict(texts), 2)
        rows.append([name, f"{training:.2f}", f"{sentences / running:,.0f}"])
    header = ["System", f"Training on {FEW} texts, s", "Sentences a second"]
    print_table("Speed", header, rows, f"On {sentences:,} sentences of raw text.")


ROLES = {"target": "Target", "victim": "Victim"}
_NEAR_CHARACTERS = 200


def key_pairs(story: dict[str, Any], role: str) -> set[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Return each perpetrator and target (or victim) of one incident, as their mentions."""
    return {
        (tuple(perpetrator), tuple(other))
        for incident in story["incidents"]
        for perpetrator in incident.get("PerpInd", []) + incident.get("PerpOrg", [])
        for other in incident.get(ROLES[role], [])
    }


def attacks(story: dict[str, Any]) -> Iterator[Relation]:
    """Yield, by text alone, the mentions of each pair that stand near each other, or any two."""

    def distance(pair: tuple[str, str]) -> int:
        places = itertools.product(*(locate(story["text"], mention) for mention in pair))
        return min((abs(a[0] - b[0]) for a, b in places), default=-1)

    for role in ROLES:
        for entities in sorted(key_pairs(story, role)):
            apart = {pair: distance(pair) for pair in itertools.product(*entities)}
            present = [pair for pair in apart if apart[pair] >= 0]
            near = [pair for pair in present if apart[pair] <= _NEAR_CHARACTERS]
            for first, second in near or present[:1]:
                yield Relation("Attack", {"perpetrator": Argument(first), role: Argument(second)})


def count_pairs(story: dict[str, Any], found: Sequence[Relation], role: str) -> Counts:
    """Match pairs by their last words. Finding a pair of entities again does not count."""

    def head(mention: str) -> str:
        return mention.split()[-1]

    gold = [set(itertools.product(map(head, a), map(head, b))) for a, b in key_pairs(story, role)]
    events = (relation.args for relation in found if {"perpetrator", role} <= relation.args.keys())
    ours = {(head(args["perpetrator"].text), head(args[role].text)) for args in events}
    # Each prediction finds one pair of the key at most.
    hits = {next((at for at, heads in enumerate(gold) if pair in heads), -1) for pair in ours}
    hits.discard(-1)
    return Counts(len(hits), len(ours.difference(*gold)), len(gold) - len(hits))


def frames(folder: Path, split: str) -> None:
    train, test = (
        list(map(json.loads, (folder / f"{name}.jsonl").read_text("utf-8").splitlines()))
        for name in ("train", split)
    )
    texts, events = [story["text"] for story in train], [list(attacks(story)) for story in train]
    rows = []
    for method in ("frames", "weighted"):
        mapper = RelationMapper(method=method)
        row = [method, time_call(lambda m=mapper: m.fit(texts, events))]
        found = mapper.extract([story["text"] for story in test])
        for role in ROLES:
            counts = sum(map(count_pairs, test, found, itertools.repeat(role)), Counts())
            row += [100 * counts.precision, 100 * counts.recall]
        rows.append(row)
    if split == "test":
        templates = [story["fields"] for story in train]
        rows.append(
            ["CRF (slots only)", time_call(lambda: CRF().fit(texts, templates)), *[None] * 4]
        )
    columns = [f"With {role}, {score}" for role in ROLES for score in ("precision", "recall")]
    print_table(f"MUC-4 {split}: perpetrator pairs", ["Method", "Training, s", *columns], rows)
