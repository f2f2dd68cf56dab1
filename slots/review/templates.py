"""Labelling slots: the model learns behind the page, pre-fills, and chooses what comes next."""

import random
from collections.abc import Sequence
from typing import Any

import attrs

from rapier.classes import read_classes
from rapier.estimator import Rapier
from rapier.results import Fill
from rapier.rules import Model, format_model
from rapier.scoring import mean_f1
from slots.formats import Record
from slots.formats.records import counted
from slots.report.components import reason_list
from slots.review.background import Background
from slots.review.learning import Lesson, learn
from slots.review.pool import SLOTS, Pool, key_of
from slots.review.workspace import EDITS, Workspace
from slots.selection import choose_documents

QUEUE = 50  # Documents chosen at a time: more than anyone labels during one retraining.
RANKED_CHARACTERS = 20_000_000  # Of a larger pool, each choice looks at a new random part.


class TemplateWorkspace(Workspace):
    """`learner` has the settings to train with. A `given` model serves until one beats it."""

    def __init__(self, pool: Pool, name: str, learner: Rapier, given: Model | None = None) -> None:
        super().__init__(pool, name)
        classes = read_classes(learner.classes) if learner.classes else ()
        self._learner, self.given = learner, given or Model((), classes)
        self._cache = f"lesson:{key_of(format_model(self.given) + repr(learner))}"
        saved = self.store.recall(self._cache) or {}
        names = tuple(target.name for target in self.given.targets)
        self.lesson = Lesson.from_json(saved) if saved else Lesson(self.given, given=names)
        self._queue: list[str] = saved.get("queue", [])
        self._progress: dict[int, float] = dict(saved.get("progress", ()))
        self._taught: object = None
        self._order = list(pool.documents)
        random.Random(learner.seed).shuffle(self._order)
        self.background = Background(self._learn_and_choose)
        self.changed()

    @property
    def learned(self) -> Model:
        return self.lesson.model

    @property
    def names(self) -> list[str]:
        return self.pool.slots

    def records(self, target: str) -> list[Record]:
        labelled = {k: x.record for k, x in self.pool.labelled().items() if target in x.slots}
        others = (self.pool[key] for key in self._order if key not in labelled)
        return [*labelled.values(), *map(_without_labels, others)]

    def labelled(self) -> list[Record]:
        return [each.record for each in self.pool.labelled().values()]

    def results(self) -> list[tuple[Sequence[Fill], None]]:
        labelled, results = self.pool.labelled(), []
        texts = [record.text for record in self.pool.records]
        for text, fills in zip(texts, self.current().estimator.extract(texts), strict=True):
            if each := labelled.get(key_of(text)):
                fills = each.fills() + [fill for fill in fills if fill.slot not in each.slots]
            results.append((fills, None))
        return results

    def remarks(self) -> list[str]:
        strays = len(self.pool.strays)
        return [f"{counted(strays, 'answer')} for texts not given now, still used"] * bool(strays)

    def changed(self) -> None:
        self.background.request()

    def close(self) -> None:
        self.background.stop()
        self.background.wait(2)
        super().close()

    def state(self) -> dict[str, Any]:
        lesson, labelled = self.lesson, self.pool.labelled().values()
        slots = [
            {
                "name": slot,
                "fixed": slot in self.pool.fixed,
                "given": slot in lesson.given,
                "labels": sum(bool((each.record.fields or {}).get(slot)) for each in labelled),
                "f1": score.f1 if (score := lesson.scores.get(slot)) else None,
            }
            for slot in self.names
        ]
        return {
            "kind": "templates",
            "targets": slots,
            "slotsVersion": self.store[SLOTS].version,
            "labelled": len(labelled),
            "learning": self.background.busy,
            "learnedFrom": lesson.documents,
            "problem": self.background.error,
            "progress": sorted(self._progress.items()),
        }

    def set_slots(self, names: Sequence[str], renamed: dict[str, str], version: int) -> int:
        values = self.pool.with_slots(names, renamed)
        if renamed and self.edits.targets:
            kept = [
                t for t in self.edits.targets if t.name in renamed or t.name not in renamed.values()
            ]
            targets = tuple(attrs.evolve(t, name=renamed.get(t.name, t.name)) for t in kept)
            values[EDITS] = (
                format_model(attrs.evolve(self.edits, targets=targets)) if kept else None
            )
        return self.write("the change to the slots", values, {SLOTS: version})

    def next(self, passed: Sequence[str] = ()) -> str | None:
        """Return the document to label next, other than those `passed` over."""
        waiting = set(self.pool.waiting()).difference(passed)
        return next(
            (key for keys in (self._queue, self._order) for key in keys if key in waiting), None
        )

    def document(self, key: str) -> dict[str, Any]:
        """Describe a document: its labels, and what the model makes of it."""
        record, version, current = self.pool[key], self.pool.version(key), self.current()
        labelled = self.pool.labelled().get(key)
        spans, missing = labelled.placed() if labelled else ([], [])
        explanations = current.estimator.explain(record.text) if current.names else []
        guesses = [
            {
                "slot": each.fill.slot,
                "start": each.fill.start,
                "end": each.fill.end,
                "confidence": each.fill.confidence,
                "accepted": each.accepted,
                "reasons": reason_list(each.reasons),
            }
            for each in explanations
        ]
        return {
            "key": key,
            "id": record.id,
            "text": record.text,
            "version": version,
            "revision": current.revision,
            "slots": current.names,
            "answered": sorted(labelled.slots) if labelled else None,
            "spans": [attrs.asdict(span) for span in spans],
            "missing": [f"{each.slot} “{each.value}”" for each in missing],
            "guesses": guesses,
        }

    def _learn_and_choose(self) -> None:
        labelled, slots = self.pool.labelled(), self.names
        if (teaching := (labelled, slots)) != self._taught:
            # In order of content, so that the model does not depend on the order of the answers.
            examples = [labelled[key] for key in sorted(labelled)]
            checkpoint = self.background.checkpoint
            self._publish(learn(self._learner, examples, slots, self.given, checkpoint))
            self._taught = teaching
        self._choose()
        if self.lesson.model.targets:
            progress = {"queue": self._queue, "progress": list(self._progress.items())}
            self.store.remember(self._cache, self.lesson.to_json() | progress)

    def _publish(self, lesson: Lesson) -> None:
        ready = self.compiled(lesson.model)
        if ready.names:
            ready.estimator.explain("Compile it here, so that no request waits.")
        self._current, self.lesson = ready, lesson
        earlier = {size: f1 for size, f1 in self._progress.items() if size < lesson.documents}
        self._progress = earlier | (
            {lesson.documents: mean_f1(lesson.scores)} if lesson.scores else {}
        )

    def _choose(self) -> None:
        current = self.current()
        if not any(target.rules for target in current.model.targets):
            return
        keys, size = [], 0
        waiting = list(self.pool.waiting())
        for key in random.Random(len(waiting)).sample(waiting, len(waiting)):
            if size < RANKED_CHARACTERS:
                keys.append(key)
                size += len(self.pool[key].text)
        texts = [self.pool[key].text for key in keys]
        known = [record.text for record in self.labelled()]
        chosen = choose_documents(
            current.estimator, texts, QUEUE, labelled=known, seed=self._learner.seed
        )
        self._queue = [keys[index] for index in chosen]


def _without_labels(record: Record) -> Record:
    return (
        attrs.evolve(record, fields=None, spans=None, relations=None) if record.labelled else record
    )
