"""A model's scores and mistakes on labelled records, or a learner's by cross-validation."""

import hashlib
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Literal

import attrs

from rapier.errors import RapierError, RapierWarning
from rapier.estimator import Rapier
from rapier.labels import as_written, value_key
from rapier.results import Counts, Fill, Relation, template_of
from rapier.scoring import Values, count_slots, mean_f1
from slots.estimators import AnyEstimator, estimator_for, fit_records, target_names
from slots.formats import Record
from slots.scoring.relations import count_relations, same_relation

FOLDS = 5

_Answer = tuple[Sequence[Any], Sequence[Any]]  # What is found in a text, and what is ranked.


@attrs.frozen
class Mistake:
    """A value or a relation that was wrongly `found`, or was in the labels and is `missed`."""

    record: Record
    slot: str
    kind: Literal["spurious", "missed"]
    text: str
    found: Fill | Relation | None = None


@attrs.frozen
class Evaluation:
    """What was `found` in each record, fills or relations, and how it compares with the labels.

    If a `floor` was given, `ranked` holds all that each record has down to that confidence.
    """

    records: Sequence[Record]
    found: Sequence[Sequence[Any]]
    counts: dict[str, Counts]
    mistakes: list[Mistake]
    ranked: Sequence[Sequence[Any]] = ()

    @property
    def f1(self) -> float:
        return mean_f1(self.counts)


def evaluate(
    estimator: AnyEstimator, records: Sequence[Record], floor: float | None = None
) -> Evaluation:
    """Score a trained estimator on its slots or relations."""
    answers = _answers(estimator, [record.text for record in records], floor)
    return _compare(estimator, records, answers, target_names(estimator.fitted_model()))


def _answers(estimator: AnyEstimator, texts: list[str], floor: float | None) -> list[_Answer]:
    found: Sequence[Sequence[Any]] = estimator.extract(texts)
    ranked: Sequence[Sequence[Any]] = [()] * len(texts)
    if floor is not None:
        ranked = estimator_for(estimator.fitted_model(), floor).extract(texts)
    return list(zip(found, ranked, strict=True))


def cross_validate(
    estimator: AnyEstimator,
    records: Sequence[Record],
    folds: int = FOLDS,
    progress: Callable[[str, int, int], None] = lambda what, done, total: None,
    floor: float | None = None,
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
        try:
            fit_records(
                learner, [r for r, home in zip(records, homes, strict=True) if home != fold]
            )
        except RapierError as error:
            failures.append(error)
            continue
        held_out = [at for at, home in enumerate(homes) if home == fold]
        results = _answers(learner, [records[at].text for at in held_out], floor)
        for at, result in zip(held_out, results, strict=True):
            answers[at] = result
    # One fold may hold the only values that there are. More failures mean a fault in all.
    if len(failures) > 1:
        raise failures[0]
    for failure in failures:
        warnings.warn(f"One fold found nothing: {failure}", RapierWarning, stacklevel=2)
    return _compare(
        estimator, records, answers, label_names(records, not isinstance(estimator, Rapier))
    )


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
    estimator: AnyEstimator,
    records: Sequence[Record],
    answers: Sequence[_Answer],
    names: Collection[str],
) -> Evaluation:
    found, ranked = [answer[0] for answer in answers], [answer[1] for answer in answers]
    mistakes: list[Mistake] = []
    if isinstance(estimator, Rapier):
        templates = [as_written(record.text, record.fields or {}) for record in records]
        counts = count_slots(list(map(template_of, found)), templates, names)
        for record, fills, template in zip(records, found, templates, strict=True):
            mistakes += _wrong_values(record, fills, template)
    else:
        by_type = count_relations(found, [record.relations or () for record in records])
        counts = {name: by_type.get(name, Counts()) for name in names}
        for record, relations in zip(records, found, strict=True):
            mistakes += _wrong_relations(record, relations)
    return Evaluation(records, found, counts, [m for m in mistakes if m.slot in counts], ranked)


def _wrong_values(record: Record, fills: Sequence[Fill], gold: Values) -> Iterator[Mistake]:
    ours = {(fill.slot, value_key(fill.text)): fill for fill in reversed(fills)}
    theirs = {(slot, value_key(value)): value for slot in gold for value in gold[slot]}
    for key in sorted(ours.keys() ^ theirs.keys(), key=lambda key: (key[0], key in theirs, key)):
        if key in ours:
            yield Mistake(record, key[0], "spurious", ours[key].text, ours[key])
        else:
            yield Mistake(record, key[0], "missed", theirs[key])


def _wrong_relations(record: Record, found: Sequence[Relation]) -> Iterator[Mistake]:
    missed = list(record.relations or ())
    for relation in sorted(found, key=lambda relation: -relation.confidence):
        if match := next((gold for gold in missed if same_relation(relation, gold)), None):
            missed.remove(match)
        else:
            yield Mistake(record, relation.type, "spurious", arguments_of(relation), relation)
    for relation in missed:
        yield Mistake(record, relation.type, "missed", arguments_of(relation))


def arguments_of(relation: Relation) -> str:
    return ", ".join(f"{role}: {argument.text}" for role, argument in relation.args.items())
