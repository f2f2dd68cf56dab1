"""Choosing between the two estimators: `Rapier` for templates, `RelationMapper` for relations."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from rapier.estimator import Rapier
from rapier.rules import Model
from slots.formats import Record

if TYPE_CHECKING:
    from slots.relations import RelationMapper

AnyEstimator: TypeAlias = "Rapier | RelationMapper"


def estimator_class(relations: bool) -> "type[Rapier] | type[RelationMapper]":
    if not relations:
        return Rapier
    from slots.relations import RelationMapper

    return RelationMapper


def estimator_for(model: Model, min_confidence: float | None = None) -> AnyEstimator:
    estimator = estimator_class(model.has_relations).from_model(model)
    estimator.min_confidence = min_confidence
    return estimator


def target_names(model: Model) -> tuple[str, ...]:
    """Name what a model outputs: its relations or, if it has none, its slots."""
    relations = model.has_relations
    return tuple(target.name for target in model.targets if bool(target.arguments) == relations)


def fit_records(estimator: AnyEstimator, records: Sequence[Record], **more: Any) -> None:
    """Train on the labels that suit the estimator. `more` goes to its `fit`."""
    templates = isinstance(estimator, Rapier)
    labels: list[Any] = [record.fields if templates else record.relations for record in records]
    estimator.fit(
        [record.text for record in records],
        labels,
        spans=[record.spans for record in records],
        ids=[record.id for record in records],
        **more,
    )
