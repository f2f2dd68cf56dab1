"""A model's scores and mistakes on labelled records, or a learner's by cross-validation."""

import hashlib
import warnings
from collections.abc import Callable, Sequence

import attrs

from rapier.errors import RapierError, RapierWarning
from rapier.estimator import Rapier
from rapier.labels import value_key
from rapier.results import Counts
from rapier.scoring import mean_f1
from slots.estimators import (
    AnyEstimator,
    GivenTuples,
    estimator_for,
    extract_texts,
    fit_records,
    target_names,
)
from slots.formats import Record
from slots.scoring.findings import Answers, Finding, by_target, count, judge

FOLDS = 5

_Answer = tuple[Answers, Answers]  # What is found in a text, and what is ranked.


@attrs.frozen
class Evaluation:
    """What was `found` in each record, fills or relations, and how it compares with the labels.

    If a `floor` was given, `ranked` holds all that each record has down to that confidence.
    """

    records: Sequence[Record]
    found: Sequence[Answers]
    counts: dict[str, Counts]
    mistakes: list[Finding]
    ranked: Sequence[Answers] = ()

    @property
    def f1(self) -> float:
        return mean_f1(self.counts)


def evaluate(
    estimator: AnyEstimator,
    records: Sequence[Record],
    floor: float | None = None,
    tuples: GivenTuples = None,
) -> Evaluation:
    """Score a trained estimator on its slots or relations."""
    model = estimator.fitted_model()
    answers = _answers(estimator, [record.text for record in records], floor, tuples)
    return _compare(records, answers, target_names(model), model.has_relations)


def _answers(
    estimator: AnyEstimator, texts: list[str], floor: float | None, tuples: GivenTuples
) -> list[_Answer]:
    ranked: Sequence[Answers] = [()] * len(texts)
    if floor is not None:
        ranked = extract_texts(estimator_for(estimator.fitted_model(), floor), texts, tuples)
    return list(zip(extract_texts(estimator, texts, tuples), ranked, strict=True))


def cross_validate(
    estimator: AnyEstimator,
    records: Sequence[Record],
    folds: int = FOLDS,
    progress: Callable[[str, int, int], None] = lambda what, done, total: None,
    floor: float | None = None,
    tuples: GivenTuples = None,
) -> Evaluation:
    """Score an estimator's settings: each record is filled by a model trained without it."""
    homes = assign_folds([record.text for record in records], folds, estimator.seed)
    if len(set(homes)) < 2:
        raise RapierError("Cross-validation needs two different labelled documents. Label more.")
    answers: list[_Answer] = [((), ())] * len(records)
    failures = []
    for fold in range(max(homes) + 1):
        progress("Cross-validating", fold, max(homes) + 1)
        learner = type(estimator)(**estimator.get_params())
        training = [record for record, home in zip(records, homes, strict=True) if home != fold]
        try:
            fit_records(learner, training, tuples)
        except RapierError as error:
            failures.append(error)
            continue
        held_out = [at for at, home in enumerate(homes) if home == fold]
        results = _answers(learner, [records[at].text for at in held_out], floor, tuples)
        for at, result in zip(held_out, results, strict=True):
            answers[at] = result
    # One fold may hold the only values that there are. More failures mean a fault in all.
    if len(failures) > 1:
        raise failures[0]
    for failure in failures:
        warnings.warn(f"One fold found nothing: {failure}", RapierWarning, stacklevel=2)
    relations = not isinstance(estimator, Rapier)
    return _compare(records, answers, label_names(records, relations), relations)


def assign_folds(texts: Sequence[str], folds: int, seed: int) -> list[int]:
    """Deal texts into folds, whatever their order. Copies stay together, or they would leak."""
    keys = [hashlib.sha256(f"{seed}:{value_key(text)}".encode()).digest() for text in texts]
    homes = {key: rank % folds for rank, key in enumerate(sorted(set(keys)))}
    return [homes[key] for key in keys]


def label_names(records: Sequence[Record], relations: bool) -> list[str]:
    """Name the types of relation, or the slots, that the records have labels for."""
    if relations:
        return sorted({each.type for record in records for each in record.relations or ()})
    return sorted({slot for r in records for slot, values in (r.fields or {}).items() if values})


def _compare(
    records: Sequence[Record], answers: Sequence[_Answer], names: Sequence[str], relations: bool
) -> Evaluation:
    found, ranked = [answer[0] for answer in answers], [answer[1] for answer in answers]
    findings = [each for each in judge(records, found, relations) if each.target in names]
    groups = by_target(findings)
    counts = {name: count(groups.get(name, ())) for name in names}
    mistakes = [each for each in findings if each.verdict != "right"]
    return Evaluation(records, found, counts, mistakes, ranked)
