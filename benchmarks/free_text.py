"""Free text: the MUC-4 terrorism stories, by head F1."""

import argparse
import re
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from benchmarks.report import print_table
from rapier import Rapier
from rapier.errors import RapierWarning
from rapier.learning.autoslog import NAME, TRIGGERS
from rapier.results import Counts
from rapier.rules import Model
from rapier.scoring import Values
from slots.discovery import Bootstrap, Pattern, Survey, keep, new_model, seeded

ROLES = ("PerpInd", "PerpOrg", "Target", "Victim", "Weapon")
PARTS = ("default", "autoslog", "exdisco", "crf")
REVIEWED = 2_000
SEEDS = (
    ("<subj> was kidnapped", "<subj> was murdered", "<subj> exploded"),
    ("<subj> was kidnapped", "<subj> was assassinated", "<subj> was bombed"),
    ("attack on <np>", "<subj> was injured", "kidnapped <obj>"),
)
# Riloff (1996), as Neumann and Xu's slides list them.
PUBLISHED = (
    "<subj> exploded; murder of <np>; assassination of <np>; <subj> was killed; "
    "<subj> was kidnapped; attack on <np>; <subj> was injured; exploded in <np>; death of <np>; "
    "<subj> took_place; caused <dobj>; claimed <dobj>; <subj> was wounded; <subj> occurred; "
    "<subj> was located; took_place on <np>; responsibility for <np>; occurred on <np>; "
    "was wounded in <np>; destroyed <dobj>; <subj> was murdered; one of <np>; <subj> kidnapped; "
    "exploded on <np>; <subj> died"
)

Stories = Sequence[dict[str, Any]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="tune on dev")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)


def _head(value: str) -> str:
    return str(re.findall(r"[^\W_]+", value.lower())[-1:])


def count_heads(found: Sequence[Values], stories: Stories, role: str) -> Counts:
    """An answer is right if it ends as a mention does. More answers for an entity are ignored."""
    total = Counts()
    for template, story in zip(found, stories, strict=True):
        entities = [set(map(_head, mentions)) for mentions in story["entities"].get(role, ())]
        answers = list(map(_head, template.get(role, ())))
        right = sum(not entity.isdisjoint(answers) for entity in entities)
        spurious = sum(all(answer not in entity for entity in entities) for answer in answers)
        total += Counts(right, spurious, len(entities) - right)
    return total


def _scores(found: Sequence[Values], stories: Stories) -> list[float]:
    scores = [100 * count_heads(found, stories, role).f1 for role in ROLES]
    return [*scores, sum(scores) / len(scores)]


def _texts(stories: Stories) -> list[str]:
    return [story["text"] for story in stories]


def _fit(learner: Any, stories: Stories) -> float:
    started = time.process_time()
    with warnings.catch_warnings(action="ignore", category=RapierWarning):
        learner.fit(_texts(stories), [story["fields"] for story in stories])
    return time.process_time() - started


def _row(name: str, model: Model, seconds: float, test: Stories) -> list[object]:
    found = Rapier.from_model(model).predict(_texts(test))
    return [name, *_scores(found, test), sum(len(t.rules) for t in model.targets), seconds]


def _learned(train: Stories, **settings: Any) -> tuple[Model, float]:
    _fit(Rapier(**settings), train[:20])  # Loads the tables and the compiled code.
    learner = Rapier(**settings)
    seconds = _fit(learner, train)
    return learner.model_, seconds


def _review(patterns: Sequence[Pattern], key: Model) -> Model:
    """Give each pattern the slots and classes that the answer key supports, as a user would."""
    offered, model = {pattern.trigger: pattern for pattern in patterns}, new_model(key.classes)
    for target in key.targets:
        for rule in target.rules:
            head = {c.attribute: c.values for c in rule.filler[-1].constraints}
            trigger = next((name, head[name][0]) for name in TRIGGERS if name in head)
            if trigger in offered:
                classes = ["name"] if NAME.attribute in head else head.get("class", ())
                model = keep(model, offered[trigger], target.name, classes)
    return model


def _autoslog(train: Stories, test: Stories) -> list[list[object]]:
    typed, seconds = _learned(train, method="autoslog")
    untyped, fewer_seconds = _learned(train, method="autoslog", features="clause")
    started = time.process_time()
    ranked = Survey(_texts(train)).rank([story["relevant"] for story in train])
    ranking = time.process_time() - started
    pairs = zip(range(1, 26), (p.label for p in ranked), PUBLISHED.split("; "), strict=False)
    rows = [(rank, f"`{ours}`", f"`{theirs}`") for rank, ours, theirs in pairs]
    print_table("AutoSlog-TS: the top 25", ("Rank", "Ours", "Published"), rows)
    return [
        _row("autoslog", typed, seconds, test),
        _row("AutoSlog-TS", _review(ranked[:REVIEWED], typed), ranking, test),
        _row("autoslog, no classes", untyped, fewer_seconds, test),
        _row("AutoSlog-TS, no classes", _review(ranked[:REVIEWED], untyped), ranking, test),
    ]


def _filtering(model: Model, test: Stories) -> tuple[float, float]:
    marked = Rapier.from_model(model).extract(_texts(test))
    verdicts = [story["relevant"] for story, fills in zip(test, marked, strict=True) if fills]
    relevant = sum(story["relevant"] for story in test)
    return 100 * sum(verdicts) / max(1, len(verdicts)), 100 * sum(verdicts) / relevant


def _exdisco(train: Stories, test: Stories) -> None:
    rows = []
    for seeds in SEEDS:
        started = time.process_time()
        survey = Survey(_texts(train))
        start = seeded(new_model(), seeds, survey)
        growth = Bootstrap(survey, start)
        added, seconds = len(growth.run()), time.process_time() - started
        before, after = _filtering(start, test), _filtering(growth.model, test)
        named = ", ".join(f"`{seed}`" for seed in seeds)
        rows.append((named, *before, added, *after, after[1] / before[1], seconds))
    header = ("Seeds", "Precision", "Recall", "Added", "Precision", "Recall", "Gain", "Seconds")
    share = sum(story["relevant"] for story in test) / len(test)
    print_table("ExDisco: finding relevant stories", header, rows, f"{share:.0%} are relevant.")


def _crf(train: Stories, test: Stories) -> list[object]:
    from benchmarks.crf import CRF

    seconds = _fit(peer := CRF(), train)
    decodings = [_scores(found, test) for found in peer.predict_both(_texts(test))]
    return ["CRF", *max(decodings, key=lambda scores: scores[-1]), None, seconds]


def run(data: Path, split: str = "test", parts: Sequence[str] = PARTS) -> None:
    train, test = (
        list(map(orjson.loads, (data / "muc4" / f"{name}.jsonl").read_bytes().splitlines()))
        for name in ("train", split)
    )
    rows = [_row("default", *_learned(train), test)] if "default" in parts else []
    rows += _autoslog(train, test) if "autoslog" in parts else []
    rows += [_crf(train, test)] if "crf" in parts else []
    if rows:
        header = ("Method", *ROLES, "Head F1", "Rules", "Training seconds")
        print_table(f"MUC-4, {split}", header, rows)
    if "exdisco" in parts:
        _exdisco(train, test)
