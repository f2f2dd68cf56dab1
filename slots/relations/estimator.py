"""The estimator that learns to find relations."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

import attrs

from rapier.attributes import Recognizer
from rapier.base import (
    Estimator,
    check_choice,
    check_confidence,
    check_count,
    check_model,
    checked_texts,
)
from rapier.errors import RapierError, RapierWarning
from rapier.files import PathLike
from rapier.labels.templates import as_list
from rapier.results import Counts, Relation, Span
from rapier.rules import Model
from rapier.scoring import mean_f1
from rapier.storage import with_kept_rules
from slots.relations.extractor import RelationExplanation, RelationExtractor
from slots.relations.labels import as_relations
from slots.relations.scene import Given
from slots.scoring.relations import count_relations

if TYPE_CHECKING:
    from rapier.learning.task import Progress

METHODS = ("weighted", "classic", "frames")


class RelationMapper(Estimator):
    """Learns rules that find relations, from texts and the relations that they state.

    `method` is one of `METHODS`. `classes` names a TOML file of class recognizers, or lists them.
    `max_rules` limits each relation's rules. `min_confidence` replaces the learned thresholds.

    After `fit`, `model_` holds the rules and `scores_` each relation's cross-validated counts.
    """

    scores_: dict[str, Counts]

    def __init__(
        self,
        *,
        method: str = "weighted",
        classes: PathLike | Sequence[Recognizer] | None = None,
        max_rules: int | None = None,
        min_confidence: float | None = None,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.classes = classes
        self.max_rules = max_rules
        self.min_confidence = min_confidence
        self.seed = seed

    def fit(
        self,
        texts: Iterable[str],
        relations: Iterable[Any],
        *,
        spans: Iterable[Sequence[Span] | None] | None = None,
        ids: Iterable[object] | None = None,
        keep: Model | None = None,
        progress: "Progress | None" = None,
        tuples: Given | None = None,
    ) -> Self:
        """Learn from a list of relations for each text; a text with None is unlabelled.

        `spans` are entities, and `tuples` replace our own Open IE tuples. `ids` name the documents
        in messages. The hand-written rules of `keep` are carried over.
        """
        from rapier.learning.task import Options
        from slots.relations.training import Labelled, train

        self._check_settings()
        check_model(keep)
        texts = checked_texts(texts)
        given = _one_each(relations, texts, "lists of relations")
        kept = [at for at, listed in enumerate(given) if listed is not None]
        names = range(len(texts)) if ids is None else _one_each(ids, texts, "ids")
        entities = [None] * len(texts) if spans is None else _one_each(spans, texts, "span lists")
        tuples = None if tuples is None else _one_each(tuples, texts, "lists of tuples")
        if tuples is not None and self.method != "classic":
            message = f"The {self.method} method does not use tuples. Choose classic to use them."
            warnings.warn(message, RapierWarning, stacklevel=2)
        data = Labelled(
            [texts[at] for at in kept],
            [f"Document {names[at]}" for at in kept],
            [as_relations(given[at], f"Document {names[at]}") for at in kept],
            [listed and list(map(_as_span, listed)) for listed in map(entities.__getitem__, kept)],
            None if tuples is None else [tuples[at] for at in kept],
        )
        options = Options(int(self.seed), self.max_rules, *([progress] if progress else []))
        model, self.scores_ = train(data, self.method, self._recognizers(), options)
        self.model_ = with_kept_rules(model, keep) if keep else model
        return self

    def extract(self, texts: Iterable[str], *, tuples: Given | None = None) -> list[list[Relation]]:
        """Return each text's relations with their offsets, confidence and rules."""
        texts = checked_texts(texts)
        tuples = None if tuples is None else _one_each(tuples, texts, "lists of tuples")
        return self._extractor().extract(texts, check_confidence(self.min_confidence), tuples)

    def predict(
        self, texts: Iterable[str], *, tuples: Given | None = None
    ) -> list[list[dict[str, Any]]]:
        """Return each text's relations as plain dictionaries, in the form that `fit` takes."""
        return [
            [
                {"type": r.type, "args": {name: attrs.asdict(a) for name, a in r.args.items()}}
                for r in relations
            ]
            for relations in self.extract(texts, tuples=tuples)
        ]

    def explain(self, text: str) -> list[RelationExplanation]:
        """Return the rules behind each relation of a text, and the runner-up of each other type."""
        least = check_confidence(self.min_confidence)
        return self._extractor().explain(checked_texts([text])[0], least)

    def score(self, texts: Iterable[str], relations: Iterable[Any]) -> float:
        """Return F1, averaged over the types of relation. Unlabelled texts are left out."""
        texts = checked_texts(texts)
        given = _one_each(relations, texts, "lists of relations")
        kept = [at for at, listed in enumerate(given) if listed is not None]
        gold = [as_relations(given[at], f"Document {at}") for at in kept]
        return mean_f1(count_relations(self.extract([texts[at] for at in kept]), gold))

    def _extractor(self) -> RelationExtractor:
        model = self.fitted_model()
        if self._compiled is None or self._compiled.model is not model:
            if not model.has_relations:
                raise RapierError("This model fills templates. Use rapier.Rapier.")
            self._compiled = RelationExtractor(model)
        extractor: RelationExtractor = self._compiled
        return extractor

    def _check_settings(self) -> None:
        check_choice("method for relations", self.method, METHODS)
        check_count("seed", self.seed, 0)
        check_confidence(self.min_confidence)
        if self.max_rules is not None:
            check_count("max_rules", self.max_rules, 1)

    def _recognizers(self) -> tuple[Recognizer, ...]:
        from rapier.classes import read_classes

        if isinstance(self.classes, str | os.PathLike):
            return read_classes(self.classes)
        return tuple(self.classes or ())


def _one_each(given: Iterable[Any], texts: Sequence[str], what: str) -> list[Any]:
    listed = as_list(given, what)
    if len(listed) != len(texts):
        raise RapierError(f"There are {len(texts)} texts but {len(listed)} {what}. Give one each.")
    return listed


def _as_span(given: Any) -> Span:
    try:
        return (
            given
            if isinstance(given, Span)
            else Span(*(given[k] for k in ("slot", "start", "end")))
        )
    except (KeyError, TypeError, IndexError):
        raise RapierError(
            f"{str(given)[:60]} is not a span. Give its slot, start and end."
        ) from None
