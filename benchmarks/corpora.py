"""The template corpora, their splits and their scores."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import attrs

from rapier.results import Counts
from rapier.scoring import Values, count_slots
from slots.formats import Record, read_labelled
from slots.scoring.templates import count_best_answers

CORPORA = (
    "seminars",
    "job-postings",
    "job-requirements",
    "job-skills",
    "acquisitions",
    "paper-headers",
)
SPLITS = (0, 1, 2)
TOO_RARE_TO_SCORE = {"job-postings": ("salary", "years_experience")}

_Model = TypeVar("_Model")


def hash_order(records: Iterable[Record], k: int) -> list[Record]:
    return sorted(records, key=lambda record: hashlib.sha256(f"{k}:{record.id}".encode()).digest())


@attrs.frozen
class Dataset:
    """Labelled records, and the slots that count towards their score."""

    name: str
    records: Sequence[Record]
    slots: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.records)

    @property
    def texts(self) -> list[str]:
        return [record.text for record in self.records]

    @property
    def templates(self) -> list[dict[str, list[str]]]:
        return [
            {slot: list(map(str, values)) for slot, values in (record.fields or {}).items()}
            for record in self.records
        ]

    def split(self, k: int, size: int | None = None) -> tuple[Self, Self]:
        """Return the training half, or its first `size` documents, and the test half."""
        records, half = hash_order(self.records, k), len(self) // 2
        train, test = records[:half][:size], records[half:]
        return attrs.evolve(self, records=train), attrs.evolve(self, records=test)

    def fit(self, model: _Model) -> _Model:
        """Train anything that has the `fit` of `Rapier` on these records."""
        learner: Any = model
        learner.fit(self.texts, self.templates, spans=[record.spans for record in self.records])
        return model

    def counts(self, found: Sequence[Values]) -> dict[str, Counts]:
        return count_slots(found, self.templates, self.slots)

    def f1(self, found: Sequence[Values]) -> float:
        """Template F1, out of 100."""
        return 100 * sum(count.f1 for count in self.counts(found).values()) / len(self.slots)

    def one_answer(self, found: Sequence[Values]) -> dict[str, Counts]:
        return count_best_answers(found, self.templates, self.slots)


def load(data: Path, name: str) -> Dataset:
    records = read_labelled(data / name / f"{name}.jsonl")
    slots = {slot for record in records for slot in record.fields or ()}
    return Dataset(name, records, tuple(sorted(slots - set(TOO_RARE_TO_SCORE.get(name, ())))))
