"""Learning from the labels so far, and setting the result beside a model that the user brought."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

import attrs

from rapier.errors import RapierError
from rapier.estimator import Rapier
from rapier.learning.task import Progress
from rapier.results import Counts
from rapier.rules import Model, format_model, parse_model
from rapier.storage import with_kept_rules
from slots.estimators import fit_records
from slots.formats import Record
from slots.review.pool import Labelled
from slots.scoring.evaluation import FOLDS, cross_validate
from slots.scoring.findings import count, run

# A given model's slot stands until so many answers can speak for a new one.
FEWEST_TO_REPLACE = 10


@attrs.frozen(eq=False)
class Lesson:
    """Rules from so many `documents`. The slots that are still as `given` are scored on answers."""

    model: Model
    scores: dict[str, Counts] = attrs.field(factory=dict)
    documents: int = 0
    given: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        scores = {slot: attrs.astuple(counts) for slot, counts in self.scores.items()}
        model = format_model(self.model)
        return {"model": model, "scores": scores, "documents": self.documents, "given": self.given}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        scores = {slot: Counts(*counts) for slot, counts in saved["scores"].items()}
        return cls(parse_model(saved["model"]), scores, saved["documents"], tuple(saved["given"]))


def learn(
    learner: Rapier,
    labelled: Sequence[Labelled],
    slots: Sequence[str],
    given: Model,
    progress: Progress,
) -> Lesson:
    """Learn each slot from the documents that were labelled for it."""
    answered = {s: [x.record for x in labelled if x.answered and s in x.slots] for s in slots}
    targets = {target.name: target for target in given.targets}
    scores = {
        name: count(run(attrs.evolve(given, targets=(target,)), answered[name]))
        for name, target in targets.items()
        if answered[name]
    }
    stands, model = set(targets), given
    open_slots = [s for s in slots if s not in stands or len(answered[s]) >= FEWEST_TO_REPLACE]
    for numbers, group in _by_documents(labelled, open_slots).items():
        records = [labelled[number].record for number in numbers]
        fitted = Rapier(**learner.get_params()).set_params(slots=group)
        fit_records(fitted, records, progress=progress)
        classes = {each.name: each for each in (*model.classes, *fitted.model_.classes)}
        model = attrs.evolve(fitted.model_, classes=tuple(classes.values()))
        validated = _cross_validated(fitted, records, progress)
        for target in fitted.model_.targets:
            name, score = target.name, validated.get(target.name)
            if name not in stands or (score and score.f1 > scores[name].f1):
                stands.discard(name)
                targets[name] = target
                scores |= {name: score} if score else {}
    model = attrs.evolve(model, targets=tuple(targets[slot] for slot in slots if slot in targets))
    return Lesson(with_kept_rules(model, given), scores, len(labelled), tuple(sorted(stands)))


def _cross_validated(
    learner: Rapier, records: Sequence[Record], progress: Progress
) -> dict[str, Counts]:
    """Return a learner's own scores or, if its method gives none, work them out."""
    if len(records) < FOLDS:
        return {}
    if learner.scores_:
        return learner.scores_
    with suppress(RapierError):  # The folds have too few values between them.
        return cross_validate(learner, records, FOLDS, progress).counts
    return {}


def _by_documents(
    labelled: Sequence[Labelled], slots: Sequence[str]
) -> dict[tuple[int, ...], list[str]]:
    """Group the slots that have any value by the documents that speak for them."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for slot in slots:
        numbers = tuple(number for number, each in enumerate(labelled) if slot in each.slots)
        if any((labelled[number].record.fields or {}).get(slot) for number in numbers):
            groups.setdefault(numbers, []).append(slot)
    return groups
