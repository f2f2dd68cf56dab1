"""The requests of the views in which slots are labelled."""

from fastapi import APIRouter
from pydantic import BaseModel

from rapier.results import Span
from slots.review import fragments
from slots.review.app import Json
from slots.review.templates import TemplateWorkspace


class Slots(BaseModel):
    names: list[str]
    renamed: dict[str, str] = {}
    version: int


class Mark(BaseModel):
    slot: str
    start: int
    end: int


class Answer(BaseModel):
    """Offsets count code points. Without `spans`, the document is skipped."""

    spans: list[Mark] | None
    slots: list[str] = []
    version: int


class Passed(BaseModel):
    passed: list[str] = []


def labelling_routes(workspace: TemplateWorkspace) -> APIRouter:
    router, pool = APIRouter(tags=["label", "answers"]), workspace.pool

    @router.post("/slots")
    def name_slots(body: Slots) -> Json:
        return {"change": workspace.set_slots(body.names, body.renamed, body.version)}

    @router.post("/next", response_model=None)
    def next_document(body: Passed) -> Json | None:
        key = workspace.next(body.passed)
        return workspace.document(key) if key else None

    @router.get("/documents/{key}", response_model=None)
    def document(key: str) -> Json:
        return workspace.document(key)

    @router.post("/documents/{key}")
    def answer(key: str, body: Answer) -> Json:
        if body.spans is None:
            return {"change": pool.skip(key, body.version)}
        spans = [Span(mark.slot, mark.start, mark.end) for mark in body.spans]
        change = pool.answer(key, spans, body.slots, body.version)
        workspace.changed()
        return {"change": change}

    @router.get("/answers", response_model=None)
    def answers() -> Json:
        return {"html": fragments.sheet(pool)}

    return router
