"""The `rapier` component of a spaCy pipeline, which puts a model's fills in `doc.spans`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from rapier.errors import RapierError
from rapier.estimator import Rapier
from rapier.files import PathLike
from rapier.results import Fill
from rapier.rules import Model, format_model, parse_model
from rapier.storage import read_model

_FILE = "model.rules"


class RapierComponent:
    """Each fill becomes a span labelled with its slot, widened to spaCy's tokens if need be.

    The group's `attrs` hold a list of `scores`, as spaCy's span categorizer has it, and of
    `fills`, whose offsets are exact. The rules are saved with the pipeline.
    """

    def __init__(self, model: str | None, spans_key: str, min_confidence: float | None) -> None:
        self.spans_key, self.min_confidence = spans_key, min_confidence
        # The file is read on first use: a saved pipeline has its own copy, and may have moved.
        self._path = model
        self._estimator: Rapier | None = None

    @property
    def estimator(self) -> Rapier:
        if self._estimator is None:
            if self._path is None:
                raise RapierError('The rapier component has no rules. Give config={"model": PATH}.')
            return self.use(read_model(self._path))
        return self._estimator

    @property
    def labels(self) -> tuple[str, ...]:
        if self._estimator is None and not (self._path and Path(self._path).exists()):
            return ()
        return tuple(target.name for target in self.estimator.model_.targets)

    def use(self, model: Model) -> Rapier:
        """Run these rules from now on."""
        self._estimator = Rapier.from_model(model).set_params(min_confidence=self.min_confidence)
        return self._estimator

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self.estimator.extract([doc.text])[0])

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        stream = iter(docs)
        while batch := list(islice(stream, batch_size)):
            yield from map(self._annotate, batch, self.estimator.extract([d.text for d in batch]))

    def _annotate(self, doc: Doc, fills: Sequence[Fill]) -> Doc:
        spans: list[Any] = [
            doc.char_span(f.start, f.end, f.slot, alignment_mode="expand") for f in fills
        ]
        details = {
            "scores": [fill.confidence for fill in fills],
            "fills": [fill._asdict() | {"rules": list(fill.rules)} for fill in fills],
        }
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, spans=spans, attrs=details)
        return doc

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.estimator.save(Path(path, _FILE))

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        self.use(read_model(Path(path, _FILE)))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return format_model(self.estimator.model_).encode()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.use(parse_model(data.decode()))
        return self


@Language.factory(
    "rapier",
    default_config={"model": None, "spans_key": "rapier", "min_confidence": None},
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language, name: str, model: str | None, spans_key: str, min_confidence: float | None
) -> RapierComponent:
    return RapierComponent(model, spans_key, min_confidence)
