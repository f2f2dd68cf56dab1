"""Reviewing a model of relations or case frames, by questions about one rule at a time."""

import threading
from collections.abc import Sequence
from typing import Any

from rapier.errors import RapierError
from rapier.results import Fill, Relation
from rapier.rules import Model, format_model
from slots.formats import Record
from slots.formats.records import counted
from slots.relations.active import Question, Session
from slots.review.pool import Pool, key_of
from slots.review.store import ConflictError
from slots.review.workspace import EDITS, Workspace, parsed

ANSWER = "answer:"  # A subject in the store for each question about each model.


class RelationWorkspace(Workspace):
    """Each answer gives a new model, which is stored whole, with the user's edits in it."""

    def __init__(self, pool: Pool, name: str, given: Model, seed: int = 0) -> None:
        super().__init__(pool, name)
        self._given, self._seed = given, seed
        # Answers are about one model's rules: another --model starts its own line of them.
        origin = key_of(format_model(given))
        self._subject, self._answers = f"model:{origin}", f"{ANSWER}{origin}:"
        self._documents = list(pool.documents.values())
        self._latest: tuple[str | None, Model] = None, given  # Saves reading back what was written.
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._versions: dict[str, int] = {}  # Those that the session reflects.
        self._batch: list[Question] = []

    @property
    def learned(self) -> Model:
        text, (known, model) = self.store[self._subject].value, self._latest
        return model if text is known else parsed(text) if text else self._given

    @property
    def names(self) -> list[str]:
        return [t.name for t in sorted(self._given.targets, key=lambda t: not t.arguments)]

    def records(self, target: str) -> list[Record]:
        return self._documents

    def labelled(self) -> list[Record]:
        return [record for record in self.pool.records if record.labelled]

    def results(self) -> list[tuple[Sequence[Fill], Sequence[Relation]]]:
        found = self.current().estimator.extract([record.text for record in self.pool.records])
        pairs = zip(self.pool.records, found, strict=True)
        return [((), ours if r.relations is None else r.relations) for r, ours in pairs]

    def state(self) -> dict[str, Any]:
        answers = [e.value for s, e in self.store.entries.items() if s.startswith(self._answers)]
        targets = [
            {
                "name": name,
                "arguments": self._given[name].arguments,
                "verdicts": [each["verdict"] for each in answers if each["type"] == name],
            }
            for name in self.names
        ]
        return {"kind": "relations", "targets": targets, "answered": len(answers)}

    def remarks(self) -> list[str]:
        subjects = [subject for subject in self.store.entries if subject.startswith(ANSWER)]
        others = sum(not subject.startswith(self._answers) for subject in subjects)
        return [f"{counted(others, 'answer')} about another model, not used here"] * bool(others)

    def question(self, relation: str | None) -> tuple[Question | None, int]:
        """Return the next question, about any relation or this one, and the model's version."""
        with self._lock:
            session = self._up_to_date()
            if not self._batch or relation not in (None, self._batch[0].relation.type):
                choice = session.choose(relation)
                self._batch = list(session.questions(choice)) if choice else []
            return next(iter(self._batch), None), max(self._versions.values())

    def answer(self, key: str, verdict: str, version: int) -> int:
        with self._lock:
            session = self._up_to_date()
            question = next((each for each in self._batch if each.key == key), None)
            if question is None or version != max(self._versions.values()):
                raise ConflictError("Not saved: another tab has changed the model since.")
            relation, seen = question.relation, self._versions
            self._versions = {}  # If saving fails, the session is ahead, and must start afresh.
            model = format_model(session.answer(question, verdict))
            self._latest = model, session.model
            arguments = {role: [a.text, a.start, a.end] for role, a in relation.args.items()}
            answer = {
                "id": question.id,
                "type": relation.type,
                "args": arguments,
                "verdict": verdict,
            }
            values = {self._subject: model, EDITS: None, self._answers + key: answer}
            change = self.write(f"the answer about {relation.type}", values, seen)
            self._versions = dict.fromkeys(seen, change)
            self._batch.remove(question)
        return change

    def _up_to_date(self) -> Session:
        versions = {subject: self.store[subject].version for subject in (self._subject, EDITS)}
        if self._session is None or versions != self._versions:
            pool = [r for r in self._documents if r.relations is None] or self._documents
            texts, ids = [record.text for record in pool], [record.id for record in pool]
            self._session = Session(self.current().model, texts, ids, self._seed)
            self._versions, self._batch = versions, []
        return self._session

    def record(self, number: int) -> Record:
        if not 0 <= number < len(self._documents):
            raise RapierError("There is no such document.")
        return self._documents[number]
