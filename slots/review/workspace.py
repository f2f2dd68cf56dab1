"""What reviewing any model comes to: documents, rules with the user's edits, and undo."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.results import Fill, Relation
from rapier.rules import Model, format_model, parse_model
from slots.estimators import estimator_for
from slots.formats import Record
from slots.report.coverage import Survey, sample
from slots.review.edits import Edit, applied, with_edit
from slots.review.pool import Pool
from slots.review.store import Entry
from slots.scoring.findings import Finding, run

EDITS = "edits"  # The subject in the store: a model file of hand-written and disabled rules.
PREVIEW_DOCUMENTS = 300  # Of each kind, labelled and not.

parsed = functools.lru_cache(8)(parse_model)


@attrs.frozen(eq=False)
class Current:
    """The model in use, and what it was made from."""

    learned: Model
    edits: Entry
    names: list[str]
    estimator: Any
    revision: int

    @property
    def model(self) -> Model:
        model: Model = self.estimator.model_
        return model


class Workspace(ABC):
    def __init__(self, pool: Pool, name: str) -> None:
        self.pool, self.store, self.name = pool, pool.store, name
        self._revisions = itertools.count(1)
        self._current: Current | None = None

    @property
    @abstractmethod
    def learned(self) -> Model:
        """The model without the user's edits."""

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The slots or relations."""

    @abstractmethod
    def records(self, target: str) -> list[Record]:
        """Return every document, with its labels if they speak for this slot or relation."""

    @abstractmethod
    def labelled(self) -> list[Record]:
        """Return the records that have labels, from the data or from the page."""

    @abstractmethod
    def results(self) -> Sequence[tuple[Sequence[Fill], Sequence[Relation] | None]]:
        """Return each record's fills and relations: as the user confirmed them, or as found."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Describe the whole for the page, which asks every second."""

    @abstractmethod
    def remarks(self) -> list[str]:
        """Say what the store holds that does not belong to these documents or this model."""

    def changed(self) -> None:  # noqa: B027
        """Act on a change that has been saved."""

    def close(self) -> None:
        self.store.close()

    @property
    def edits(self) -> Model:
        return parsed(text) if (text := self.store[EDITS].value) else Model(())

    def current(self) -> Current:
        now = self._current
        learned, edits, names = self.learned, self.store[EDITS], self.names
        if now is None or now.learned is not learned or (now.edits, now.names) != (edits, names):
            now = self._current = self.compiled(learned)
        return now

    def compiled(self, learned: Model) -> Current:
        edits, names = self.store[EDITS], self.names
        estimator = estimator_for(applied(self.edits, learned, names))
        return Current(learned, edits, names, estimator, next(self._revisions))

    def survey(self, target: str) -> Survey:
        self._check(target)
        return Survey(self.current().model, sample(self.records(target)))

    def preview(self, edit: Edit) -> tuple[list[Record], list[Finding], list[Finding]]:
        """Return some documents, and what is found in them before and after an edit."""
        after = applied(self._with(edit), self.learned, self.names)
        records = self.records(edit.target)
        labelled = [record for record in records if record.labelled][:PREVIEW_DOCUMENTS]
        tried = labelled + [r for r in records if not r.labelled][:PREVIEW_DOCUMENTS]
        before = self.current().model
        return tried, _found(before, edit.target, tried), _found(after, edit.target, tried)

    def edit(self, edit: Edit, version: int) -> int:
        edits = format_model(self._with(edit))
        return self.write(
            f"the change to a rule of {edit.target}", {EDITS: edits}, {EDITS: version}
        )

    def write(self, description: str, values: dict[str, Any], seen: dict[str, int]) -> int:
        change = self.store.write(description, values, seen)
        self.changed()
        return change

    def undo(self, change: int) -> tuple[str, list[str]]:
        undone = self.store.undo(change)
        self.changed()
        return undone

    def _with(self, edit: Edit) -> Model:
        self._check(edit.target)
        return with_edit(self.edits, self.learned, edit)

    def _check(self, target: str) -> None:
        if target not in self.names:
            raise RapierError(f"There is no slot or relation {target[:40]!r}. Reload the page.")


def _found(model: Model, target: str, records: Sequence[Record]) -> list[Finding]:
    if not model.has_relations:  # Slots do not depend on each other.
        model = attrs.evolve(model, targets=(model[target],))
    # In a model of relations, a slot finds arguments for any of them.
    return [f for f in run(model, records) if f.target == target or not model[target].arguments]
