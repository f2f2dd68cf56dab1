"""`rapier evaluate`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import typer

from rapier.errors import RapierError
from rapier.results import Counts, Fill
from slots.cli import options, terminal
from slots.formats import ReadOptions
from slots.formats.records import counted

if TYPE_CHECKING:
    from slots.estimators import AnyEstimator
    from slots.scoring.evaluation import Evaluation, Mistake


@options.reads
def evaluate(
    data: options.Data,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="MODEL", help="Score this, and do not train."),
    ] = None,
    as_json: options.Json = False,
    mistakes: Annotated[
        bool, typer.Option("--mistakes", help="List each spurious and each missed value.")
    ] = False,
    min_confidence: options.MinConfidence = None,
    folds: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Cross-validate in N parts, not 5.")
    ] = None,
    method: options.Method = "weighted",
    features: options.Features = None,
    classes: options.Classes = None,
    max_rules: options.MaxRules = None,
    seed: options.Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Score a model on labelled documents or, without one, cross-validate on them."""
    from slots.cli.models import new_estimator, read_examples
    from slots.scoring.evaluation import FOLDS, cross_validate

    settings = {"features": features, "classes": classes, "max_rules": max_rules}
    if model:
        training = settings | {"folds": folds, "method": method != "weighted", "seed": seed}
        if given := [name.replace("_", "-") for name, value in training.items() if value]:
            raise RapierError(f"--{given[0]} is for cross-validation. Drop it, or drop --model.")
        estimator, result = _score_model(model, min_confidence, data, reading)
        relations = estimator.model_.has_relations
    else:
        records, relations = read_examples(data, reading)
        estimator = new_estimator(
            relations, method=method, min_confidence=min_confidence, seed=seed, **settings
        )
        with terminal.progress() as report:
            result = cross_validate(estimator, records, folds or FOLDS, report)
    if as_json:
        print(json.dumps(_as_object(result, not model, mistakes), indent=2))
        return
    if mistakes:
        _print_mistakes(result.mistakes)
    _print_scores(result, "relation" if relations else "slot")
    how = f"Scores of {model}" if model else "Cross-validated"
    terminal.say(f"{how} on {counted(len(result.records), 'document')}.")


def _score_model(
    path: str, min_confidence: float | None, data: list[str], reading: ReadOptions
) -> "tuple[AnyEstimator, Evaluation]":
    from rapier.storage import read_model
    from slots.cli.models import for_model, only, read_examples
    from slots.estimators import estimator_for, target_names
    from slots.scoring import evaluation

    whole = read_model(path)
    model = only(whole, reading.slots)
    records, relations = read_examples(data, for_model(reading, whole, True), model.has_relations)
    ours, theirs = set(target_names(model)), set(evaluation.label_names(records, relations))
    if theirs and not ours & theirs:
        raise RapierError(
            f"{path} finds {', '.join(sorted(ours))}, but the labels are for "
            f"{', '.join(sorted(theirs))}. Give the model's own kind of data."
        )
    if theirs - ours:
        terminal.note(f"Not in the model, so not scored: {', '.join(sorted(theirs - ours))}.")
    if ours - theirs:
        terminal.note(
            f"No document has a value for {', '.join(sorted(ours - theirs))}, so whatever is found "
            "there counts as spurious. --slots chooses what to score."
        )
    estimator = estimator_for(model, min_confidence)
    return estimator, evaluation.evaluate(estimator, records)


def _figures(counts: Counts) -> dict[str, float]:
    ratios = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}
    return {name: round(ratio, 4) for name, ratio in ratios.items()} | attrs.asdict(counts)


def _as_object(result: "Evaluation", cross_validated: bool, mistakes: bool) -> dict[str, Any]:
    report = {
        "documents": len(result.records),
        "cross_validated": cross_validated,
        "f1": round(result.f1, 4),
        "slots": {slot: _figures(counts) for slot, counts in result.counts.items()},
        "total": _figures(sum(result.counts.values(), Counts())),
    }
    return report | ({"mistakes": list(map(_mistake_object, result.mistakes))} if mistakes else {})


def _mistake_object(mistake: "Mistake") -> dict[str, Any]:
    found = mistake.found
    item: dict[str, Any] = {"id": mistake.record.id, "slot": mistake.slot}
    item |= {"kind": mistake.kind, "text": mistake.text}
    if isinstance(found, Fill):
        item |= {"start": found.start, "end": found.end}
    return item | ({"confidence": found.confidence, "rules": found.rules} if found else {})


def _print_scores(result: "Evaluation", kind: str) -> None:
    rows: list[list[object]] = []
    for name, c in result.counts.items():
        ratios = [None] * 3 if c == Counts() else [c.precision, c.recall, c.f1]
        rows.append([name, *ratios, c.right, c.spurious, c.missed])
    rows.append(["mean", None, None, result.f1, None, None, None])
    terminal.table([kind, "precision", "recall", "F1", "right", "spurious", "missed"], rows)


def _print_mistakes(mistakes: "list[Mistake]") -> None:
    record = None
    for mistake in mistakes:
        if mistake.record is not record:
            record = mistake.record
            terminal.say(record.id)
        found = mistake.found
        why = f"  ({', '.join([f'{found.confidence:.0%}', *found.rules])})" if found else ""
        terminal.say(f"  {mistake.kind:8}  {mistake.slot}: {terminal.brief(mistake.text)}{why}")
    if mistakes:
        terminal.say()
