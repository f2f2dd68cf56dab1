"""Keeping or rejecting the patterns that AutoSlog-TS finds in texts marked relevant or not."""

import functools
import threading
from collections.abc import Sequence

from fastapi import APIRouter
from pydantic import BaseModel

from rapier.base import names_in
from rapier.errors import RapierError
from rapier.markup import Html, tag
from rapier.rules import format_model, format_rule
from slots import discovery
from slots.discovery import Pattern
from slots.formats import Record
from slots.report.components import in_context, notation
from slots.review.app import Json
from slots.review.edits import Edit, with_edit
from slots.review.templates import TemplateWorkspace
from slots.review.workspace import EDITS
from slots.scoring.findings import Finding, Part

PATTERN = "pattern:"  # A subject in the store, with a slot and classes, or None if rejected.
EXAMPLES, COMING = 8, 12


class Verdict(BaseModel):
    label: str
    slot: str | None
    classes: str = ""


class Patterns:
    """A kept pattern becomes one of the user's own rules, which training leaves alone."""

    def __init__(self, workspace: TemplateWorkspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._records = [r for r in workspace.pool.documents.values() if r.relevant is not None]
        self._lock = threading.Lock()

    @functools.cached_property
    def _survey(self) -> discovery.Survey:
        return discovery.Survey(record.text for record in self._records)

    @functools.cached_property
    def _ranked(self) -> dict[str, Pattern]:
        ranked = self._survey.rank([bool(record.relevant) for record in self._records])
        return {pattern.label: pattern for pattern in ranked}

    def waiting(self) -> Json:
        verdicts = {
            subject.removeprefix(PATTERN): entry.value
            for subject, entry in self._store.entries.items()
            if subject.startswith(PATTERN)
        }
        done = {*verdicts, *discovery.answered(self._workspace.given)}
        with self._lock:
            left = [pattern for label, pattern in self._ranked.items() if label not in done]
            examples = self._examples(left[0]) if left else None
        return {
            "patterns": [
                {"label": p.label, "relevant": p.relevant, "total": p.total} for p in left[:COMING]
            ],
            "rule": notation(format_rule(left[0].rule, worth=False)) if left else None,
            "examples": examples,
            "left": len(left),
            "kept": [{"label": label} | kept for label, kept in verdicts.items() if kept],
        }

    def _examples(self, pattern: Pattern) -> Html:
        items = []
        for document, start, end, sentence in self._survey.examples(pattern, EXAMPLES):
            record = self._records[document]
            part = Part("", record.text[start:end], start, end)
            context = in_context(Finding(record, "", (part,), "unlabelled"), *sentence)
            kind = (
                tag("span.verdict.right", "relevant")
                if record.relevant
                else tag("span.verdict.hint", "other")
            )
            items.append(tag("li", kind, context, tag("span.source", record.id)))
        return tag("ul.findings", items)

    def answer(self, label: str, slot: str | None, classes: Sequence[str]) -> int:
        workspace, subject = self._workspace, PATTERN + label
        with self._lock:
            pattern = self._ranked.get(label)
        if pattern is None or slot not in (None, *workspace.names):
            raise RapierError("There is no such pattern or slot. Reload the page.")
        if slot is None:
            return self._store.write(f"rejecting {label}", {subject: None}, {subject: 0})
        seen, edits = {subject: 0, EDITS: self._store[EDITS].version}, workspace.edits
        empty = discovery.new_model(workspace.learned.classes)
        for rule in discovery.keep(empty, pattern, slot, classes)[slot].rules:
            edits = with_edit(edits, workspace.learned, Edit(slot, None, rule))
        kept = {"slot": slot, "classes": list(classes)}
        return workspace.write(
            f"keeping {label}", {subject: kept, EDITS: format_model(edits)}, seen
        )


def has_contrast(records: Sequence[Record]) -> bool:
    return {True, False} <= {record.relevant for record in records}


def pattern_routes(workspace: TemplateWorkspace) -> APIRouter:
    router, patterns = APIRouter(tags=["patterns"]), Patterns(workspace)
    router.get("/patterns", response_model=None)(patterns.waiting)

    @router.post("/patterns")
    def answer(body: Verdict) -> Json:
        classes = list(filter(None, names_in(body.classes)))
        return {"change": patterns.answer(body.label, body.slot, classes)}

    return router
