"""`rapier evaluate`."""

import itertools
import json
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import typer

from rapier.errors import RapierError
from rapier.results import Counts
from slots.cli import options, terminal
from slots.cli.outputs import check_output, check_replaceable, is_model
from slots.formats import ReadOptions, Record
from slots.formats.records import counted

if TYPE_CHECKING:
    from slots.estimators import AnyEstimator
    from slots.scoring.evaluation import Evaluation
    from slots.scoring.findings import Finding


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
    report: Annotated[
        str | None,
        typer.Option(metavar="FILE.html", help="Write scores, curves, mistakes and rules here."),
    ] = None,
    min_confidence: options.MinConfidence = None,
    folds: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Cross-validate in N parts, not 5.")
    ] = None,
    method: options.Method = "weighted",
    features: options.Features = None,
    classes: options.Classes = None,
    max_rules: options.MaxRules = None,
    seed: options.Seed = 0,
    tuples: options.Tuples = None,
    *,
    reading: ReadOptions,
) -> None:
    """Score a model on labelled documents or, without one, cross-validate on them."""
    from slots.cli.models import new_estimator, read_examples
    from slots.estimators import fit_records, given_tuples
    from slots.scoring import evaluation

    if is_model(data[0]):
        raise RapierError(f"{data[0]} is a model, not data. Put --model before it.")
    check_output(report, [*data, model, classes, tuples])
    check_replaceable(report)
    settings = {"features": features, "classes": classes, "max_rules": max_rules}
    if model:
        training = settings | {"folds": folds, "method": method != "weighted", "seed": seed}
        if unused := [name.replace("_", "-") for name, value in training.items() if value]:
            raise RapierError(f"--{unused[0]} is for cross-validation. Drop it, or drop --model.")
        estimator, records = _model_and_records(model, min_confidence, data, reading)
        relations = estimator.model_.has_relations
    else:
        records, relations = read_examples(data, reading, method=method)
        estimator = new_estimator(
            relations, method=method, min_confidence=min_confidence, seed=seed, **settings
        )
    given, floor = given_tuples(tuples, records, relations), _floor(report)
    if model:
        result = evaluation.evaluate(estimator, records, floor, given)
    else:
        with terminal.progress() as progress:
            folds = folds or evaluation.FOLDS
            result = evaluation.cross_validate(estimator, records, folds, progress, floor, given)
            if report:  # It lists rules, so it needs a model.
                fit_records(estimator, records, given, progress=progress)
    about = f"Scores of {model}" if model else "Cross-validated"
    if report:
        from slots.report import write_report

        write_report(report, estimator.model_, records, result.found, result.ranked, about)
    if as_json:
        print(json.dumps(_as_object(result, not model, mistakes), indent=2))
    else:
        _print_mistakes(result.mistakes if mistakes else [])
        _print_scores(result, "relation" if relations else "slot")
        terminal.say(f"{about} on {counted(len(records), 'document')}.")


def _floor(report: str | None) -> float | None:
    if not report:
        return None
    from slots.report import RANKED

    return RANKED


def _model_and_records(
    path: str, min_confidence: float | None, data: list[str], reading: ReadOptions
) -> "tuple[AnyEstimator, list[Record]]":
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
    return estimator_for(model, min_confidence), records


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


def _kind(mistake: "Finding") -> str:
    return "missed" if mistake.verdict == "missed" else "spurious"


def _mistake_object(mistake: "Finding") -> dict[str, Any]:
    places = {
        role: {"text": text} | ({"start": start, "end": end} if end > start else {})
        for role, text, start, end in mistake.parts
    }
    item: dict[str, Any] = {"id": mistake.record.id, "slot": mistake.target, "kind": _kind(mistake)}
    item.update(places.get("", {"args": places}))
    if mistake.confidence is not None:
        item |= {"confidence": mistake.confidence, "rules": mistake.rules}
    return item


def _print_scores(result: "Evaluation", kind: str) -> None:
    rows: list[list[object]] = []
    for name, c in result.counts.items():
        ratios = [None] * 3 if c == Counts() else [c.precision, c.recall, c.f1]
        rows.append([name, *ratios, c.right, c.spurious, c.missed])
    rows.append(["mean", None, None, result.f1, None, None, None])
    terminal.table([kind, "precision", "recall", "F1", "right", "spurious", "missed"], rows)


def _print_mistakes(mistakes: "list[Finding]") -> None:
    for _, group in itertools.groupby(mistakes, lambda mistake: id(mistake.record)):
        own = sorted(group, key=lambda mistake: mistake.target)
        terminal.say(own[0].record.id)
        for each in own:
            why = ""
            if each.confidence is not None:
                why = f"  ({', '.join([f'{each.confidence:.0%}', *each.rules])})"
            value = terminal.described((part.role, part.text) for part in each.parts)
            terminal.say(f"  {_kind(each):8}  {each.target}: {value}{why}")
    if mistakes:
        terminal.say()
