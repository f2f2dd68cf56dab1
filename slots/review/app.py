"""The web application: static files, and the requests that every kind of review answers."""

import json
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from rapier.errors import RapierError
from slots.report.components import rule_list
from slots.report.page import STYLES
from slots.review import fragments
from slots.review.edits import read_edit
from slots.review.exports import EXPORTS
from slots.review.guard import Guard
from slots.review.pool import DOCUMENT
from slots.review.store import ConflictError
from slots.review.workspace import EDITS, Workspace

STATIC = Path(__file__).with_name("static")

Json = dict[str, Any]


class AsciiResponse(JSONResponse):
    """Escapes carry any string, even one with half a character in it."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


class RuleChange(BaseModel):
    target: str
    old: str | None = None
    new: str | None = None
    version: int = 0


class Undo(BaseModel):
    change: int = Field(ge=0, lt=2**63)


def create_app(workspace: Workspace, *routers: APIRouter) -> FastAPI:
    """Serve a workspace. Each of `routers` adds the requests of one view, which its tag names."""
    app = FastAPI(openapi_url=None, default_response_class=AsciiResponse)
    app.add_middleware(Guard)
    app.add_exception_handler(RapierError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    views = [str(view) for router in routers for view in router.tags]
    for router in (_common(workspace, views), *routers):
        app.include_router(router, prefix="/api")
    app.get("/components.css")(lambda: FileResponse(STYLES))
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return AsciiResponse({"error": "The request is malformed. Reload the page."}, 422)
    return AsciiResponse({"error": str(error)}, 409 if isinstance(error, ConflictError) else 400)


def _common(workspace: Workspace, views: list[str]) -> APIRouter:
    router = APIRouter()

    @router.get("/state", response_model=None)
    def state() -> Json:
        return workspace.state() | {
            "name": workspace.name,
            "database": str(workspace.store.path),
            "views": views,
            "documents": len(workspace.pool.documents),
            "revision": workspace.current().revision,
        }

    @router.get("/history")
    def history() -> list[int]:
        return workspace.store.history()

    @router.post("/undo", response_model=None)
    def undo(body: Undo) -> Json:
        description, subjects = workspace.undo(body.change)
        key = subjects[0].removeprefix(DOCUMENT)
        return {"undone": description, "document": key if subjects == [DOCUMENT + key] else None}

    @router.get("/rules", response_model=None)
    def rules(target: str) -> Json:
        version, survey = workspace.store[EDITS].version, workspace.survey(target)
        rows = survey(survey.model[target])
        return {
            "html": rule_list(rows) if rows else None,
            "version": version,
            "count": len(rows),
            "labelled": sum(record.labelled for record in survey.records),
            "arguments": survey.model[target].arguments,
        }

    @router.post("/rules/preview", response_model=None)
    def preview(body: RuleChange) -> Json:
        edit = read_edit(body.target, body.old, body.new)
        return {"html": fragments.changes(*workspace.preview(edit))}

    @router.post("/rules")
    def edit(body: RuleChange) -> Json:
        return {"change": workspace.edit(read_edit(body.target, body.old, body.new), body.version)}

    @router.get("/export/{name}")
    def export(name: str) -> Response:
        if name not in EXPORTS:
            raise RapierError(f"There is no such export. Ask for one of {', '.join(EXPORTS)}.")
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(EXPORTS[name](workspace), 200, headers, "application/octet-stream")

    return router
