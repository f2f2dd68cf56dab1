"""Choosing between the two estimators: `Rapier` for templates, `RelationMapper` for relations."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import rapier
from rapier.errors import RapierError
from rapier.files import PathLike
from rapier.rules import Model
from slots.formats import Record
from slots.formats.corpus import known_as

if TYPE_CHECKING:
    from rapier import Rapier
    from slots.openie import Extraction
    from slots.relations import RelationMapper

AnyEstimator: TypeAlias = "Rapier | RelationMapper"
GivenTuples: TypeAlias = "Mapping[str, Sequence[Extraction]] | None"  # By text; None is our own.


def estimator_class(relations: bool) -> "type[Rapier] | type[RelationMapper]":
    if not relations:
        return rapier.Rapier
    from slots.relations import RelationMapper

    return RelationMapper


def estimator_for(model: Model, min_confidence: float | None = None) -> AnyEstimator:
    estimator = estimator_class(model.has_relations).from_model(model)
    estimator.min_confidence = min_confidence
    return estimator


def target_names(model: Model) -> tuple[str, ...]:
    """Name what a model outputs: its relations or, if it has none, its slots."""
    relations = model.has_relations
    targets = (target for target in model.targets if target.settings.get("output") != "no")
    return tuple(target.name for target in targets if bool(target.arguments) == relations)


def given_tuples(path: PathLike | None, records: Sequence[Record], relations: bool) -> GivenTuples:
    """Read another tool's Open IE tuples for these records, if there is a file of them."""
    if path is None:
        return None
    if not relations:
        raise RapierError("--tuples is for relations, not for templates. Drop it.")
    from slots.openie import read_tuples

    texts = list(dict.fromkeys(record.text for record in records))
    return dict(zip(texts, read_tuples(path, texts), strict=True))


def _with_tuples(texts: Sequence[str], tuples: GivenTuples) -> dict[str, Any]:
    return {} if tuples is None else {"tuples": [tuples.get(text, ()) for text in texts]}


def extract_texts(
    estimator: AnyEstimator, texts: list[str], tuples: GivenTuples = None
) -> Sequence[Sequence[Any]]:
    """Return each text's fills or relations."""
    return estimator.extract(texts, **_with_tuples(texts, tuples))


def fit_records(
    estimator: AnyEstimator, records: Sequence[Record], tuples: GivenTuples = None, **more: Any
) -> None:
    """Train on the labels that suit the estimator. `more` goes to its `fit`."""
    texts, templates = [record.text for record in records], isinstance(estimator, rapier.Rapier)
    labels: list[Any] = [record.fields if templates else record.relations for record in records]
    estimator.fit(
        texts,
        labels,
        spans=[record.spans for record in records],
        ids=[known_as(record) for record in records],
        **_with_tuples(texts, tuples),
        **more,
    )
