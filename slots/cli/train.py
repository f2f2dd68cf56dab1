"""`rapier train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rapier.errors import RapierError
from slots.cli import options, terminal
from slots.cli.outputs import check_output, check_replaceable
from slots.formats import ReadOptions
from slots.formats.records import counted

if TYPE_CHECKING:
    from rapier.rules import Model
    from slots.estimators import AnyEstimator


@options.reads
def train(
    data: options.Data,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="MODEL", help="The file of rules to write.")
    ],
    method: options.Method = "weighted",
    features: options.Features = None,
    classes: options.Classes = None,
    max_rules: options.MaxRules = None,
    seed: options.Seed = 0,
    tuples: options.Tuples = None,
    keep: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Keep this model's hand-written rules, not MODEL's."),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Replace MODEL, with its hand-written rules.")
    ] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Learn rules from labelled documents."""
    from slots.cli.models import new_estimator, read_examples
    from slots.estimators import fit_records, given_tuples

    if output == "-":
        raise RapierError("a model is written to a file. Give -o its name.")
    check_output(output, [*data, classes, tuples])
    check_replaceable(output, by_model=True)
    old = _model_to_keep(output, keep, fresh)
    records, relations = read_examples(data, reading, method=method)
    if old and _kept_rules(old) and old.has_relations != relations:
        raise RapierError(
            f"the hand-written rules of {keep or output} are for another kind of model than this "
            "data gives. Give -o another name, or train with --fresh."
        )
    estimator = new_estimator(
        relations, method=method, features=features, classes=classes, max_rules=max_rules, seed=seed
    )
    given = given_tuples(tuples, records, relations)
    with terminal.progress() as report:
        fit_records(estimator, records, given, keep=old, progress=report)
    estimator.save(output)
    if old and (kept := _kept_rules(old)):
        remedy = "" if keep else " --fresh drops them."
        terminal.note(f"Kept {counted(kept, 'hand-written rule')} from {keep or output}.{remedy}")
    _summarise(estimator, len(records), output)


def _model_to_keep(output: str, keep: str | None, fresh: bool) -> "Model | None":
    from rapier.storage import read_model

    if keep:
        return read_model(keep)
    if fresh or not Path(output).is_file() or not Path(output).stat().st_size:
        return None
    try:
        return read_model(output)
    except RapierError as error:
        raise RapierError(
            f"{output} exists, and cannot be read as a model. Give -o another name, or --fresh to "
            f"replace it. ({error})"
        ) from None


def _kept_rules(model: "Model") -> int:
    rules = (rule for target in model.targets for rule in target.rules)
    return sum(rule.by_hand or not rule.enabled for rule in rules)


def _summarise(estimator: "AnyEstimator", documents: int, output: str) -> None:
    from slots.estimators import target_names

    # One document leaves nothing to hold out.
    model, scores = estimator.model_, estimator.scores_ if documents > 1 else {}
    header = ["relation" if model.has_relations else "slot", "rules"]
    rows = []
    for name in target_names(model):
        row: list[object] = [name, len(model[name].rules)]
        if counts := scores.get(name):
            row += [counts.right + counts.missed, counts.precision, counts.recall, counts.f1]
        elif scores:
            row += [None] * 4
        rows.append(row)
    terminal.table(header + ["values", "precision", "recall", "F1"] * bool(scores), rows)
    rules = counted(sum(len(target.rules) for target in model.targets), "rule")
    scoring = "Scores are cross-validated." if scores else "`rapier evaluate` scores them."
    terminal.say(f"Wrote {rules} from {counted(documents, 'document')} to {output}. {scoring}")
    if empty := [name for name in target_names(model) if not model[name].rules]:
        terminal.note(f"No rule was learned for {', '.join(empty)}. Label more examples.")
