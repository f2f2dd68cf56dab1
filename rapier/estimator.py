"""The estimator that learns to fill templates."""

import pkgutil
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Self

from rapier.attributes import ATTRIBUTES, FEATURES, Recognizer
from rapier.base import (
    Estimator,
    check_choice,
    check_confidence,
    check_count,
    check_model,
    checked_texts,
    names_in,
)
from rapier.errors import RapierError, RapierWarning
from rapier.files import PathLike
from rapier.markup import Html
from rapier.matching.extractor import Extractor
from rapier.notebook import highlight
from rapier.results import Counts, Explanation, Fill, Span, Template, template_of
from rapier.rules import Model
from rapier.storage import fingerprints, with_kept_rules
from rapier.text import Analyzer

if TYPE_CHECKING:
    from rapier.labels import Labels, MissingValue
    from rapier.learning.task import Progress

__all__ = ["METHODS", "Estimator", "Rapier"]

METHODS = ("weighted", "classic", "autoslog")


class Rapier(Estimator):
    """Learns extraction rules from texts and their filled templates.

    `method` is one of `METHODS`. `features` limits what rules may look at, and `slots` what is
    learned. `classes` names a TOML file of class recognizers. `max_rules` limits each slot's rules.
    `min_confidence` replaces the learned thresholds. The same `seed` gives the same model.

    After `fit`, `model_` holds the rules, `scores_` each slot's cross-validated counts, and
    `missing_` the given values that their documents lack.
    """

    scores_: dict[str, Counts]
    missing_: "list[MissingValue]"

    def __init__(
        self,
        *,
        method: str = "weighted",
        features: str | Sequence[str] | None = None,
        slots: str | Sequence[str] | None = None,
        classes: PathLike | None = None,
        max_rules: int | None = None,
        min_confidence: float | None = None,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.features = features
        self.slots = slots
        self.classes = classes
        self.max_rules = max_rules
        self.min_confidence = min_confidence
        self.seed = seed

    def fit(
        self,
        texts: Iterable[str],
        templates: Iterable[Template | None] | None,
        *,
        spans: Iterable[Sequence[Span] | None] | None = None,
        ids: Iterable[object] | None = None,
        keep: Model | None = None,
        progress: "Progress | None" = None,
    ) -> Self:
        """Learn from one {slot: value or values} for each text, and from `spans` where given.

        `ids` name the documents in messages. The hand-written rules of `keep` are carried over.
        """
        from rapier.labels import align
        from rapier.labels.templates import as_list
        from rapier.learning.task import Options, TrainingSet, examples_of, stand_in_sentences

        self._check_settings()
        check_model(keep)
        texts = as_list(texts, "texts")
        labels = align(texts, templates, spans, ids, names_in(self.slots) if self.slots else None)
        _report_missing(labels)
        attributes, classes = self._attributes(), self._recognizers()
        corpus = Analyzer(attributes, classes)(texts)
        examples = {slot: examples_of(corpus, labels, slot) for slot in labels.slots}
        data = TrainingSet(corpus, examples, attributes)
        if not any(len(found.spans) for found in examples.values()):
            raise RapierError("There is nothing to learn from. Give values that are in the texts.")
        if self.method == "weighted" and not self.features and stand_in_sentences(data):
            attributes |= _attributes_of(["clause"])
            data = TrainingSet(Analyzer(attributes, classes)(texts), examples, attributes)
        options = Options(int(self.seed), self.max_rules, *([progress] if progress else []))
        learn = pkgutil.resolve_name(f"rapier.learning.{self.method}:learn")
        learned = learn(data, options)
        model = Model(learned.targets, classes + learned.classes, fingerprints(attributes))
        self.model_ = with_kept_rules(model, keep) if keep else model
        self.scores_, self.missing_ = dict(learned.scores), labels.missing
        return self

    def extract(self, texts: Iterable[str]) -> list[list[Fill]]:
        """Return each text's fills with offsets, confidence and rules: by slot, best first."""
        return self._extractor().extract(
            checked_texts(texts), check_confidence(self.min_confidence)
        )

    def predict(self, texts: Iterable[str]) -> list[dict[str, list[str]]]:
        """Return each text's template: the values of each slot that has any, best first."""
        return [template_of(fills) for fills in self.extract(texts)]

    def explain(self, text: str) -> list[Explanation]:
        """Return the rules behind each fill of a text, and the runner-up of each empty slot."""
        least = check_confidence(self.min_confidence)
        return self._extractor().explain(checked_texts([text])[0], least)

    def highlight(self, texts: str | Iterable[str]) -> Html:
        """Return one text or several as HTML with the fills marked, which a notebook shows."""
        listed = checked_texts([texts] if isinstance(texts, str) else texts)
        return highlight(listed, self.extract(listed), [t.name for t in self.model_.targets])

    def score(self, texts: Iterable[str], templates: Iterable[Template]) -> float:
        """Return the template F1, averaged over the model's slots."""
        from rapier.labels import as_written
        from rapier.labels.templates import as_list
        from rapier.scoring import count_slots, mean_f1

        texts, given = checked_texts(texts), as_list(templates, "templates")
        if len(texts) != len(given):
            raise RapierError(f"There are {len(texts)} texts but {len(given)} templates.")
        gold = [as_written(text, template) for text, template in zip(texts, given, strict=True)]
        slots = [target.name for target in self.fitted_model().targets]
        return mean_f1(count_slots(self.predict(texts), gold, slots))

    def _extractor(self) -> Extractor:
        model = self.fitted_model()
        if self._compiled is None or self._compiled.model is not model:
            if model.has_relations:
                raise RapierError("This model finds relations. Use slots.RelationMapper.")
            self._compiled = Extractor(model)
        extractor: Extractor = self._compiled
        return extractor

    def _check_settings(self) -> None:
        check_choice("method", self.method, METHODS)
        check_count("seed", self.seed, 0)
        check_confidence(self.min_confidence)
        if self.max_rules is not None:
            check_count("max_rules", self.max_rules, 1)

    def _attributes(self) -> frozenset[str]:
        features = names_in(self.features) if self.features else list(FEATURES)
        for feature in features:
            check_choice("feature", feature, (*FEATURES, "clause"))
        if self.method == "autoslog":
            features.append("clause")
        return _attributes_of(features)

    def _recognizers(self) -> tuple[Recognizer, ...]:
        if self.classes is None:
            return ()
        from rapier.classes import read_classes

        return read_classes(self.classes)


def _attributes_of(features: Sequence[str]) -> frozenset[str]:
    return frozenset(name for name, known in ATTRIBUTES.items() if known.feature in features)


def _report_missing(labels: "Labels") -> None:
    for missing in labels.missing:
        warnings.warn(str(missing), RapierWarning, stacklevel=3)
