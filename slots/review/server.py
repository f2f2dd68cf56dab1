"""Putting a review together from records and a model, and serving it on loopback."""

import gc
import socket
import sys
from collections.abc import Sequence

import uvicorn
from fastapi import FastAPI

from rapier.errors import RapierError
from rapier.estimator import Rapier
from rapier.rules import Model
from slots.formats import Record
from slots.review.app import create_app
from slots.review.labelling import labelling_routes
from slots.review.patterns import has_contrast, pattern_routes
from slots.review.pool import Pool
from slots.review.questions import question_routes
from slots.review.relations import RelationWorkspace
from slots.review.store import Store
from slots.review.templates import TemplateWorkspace
from slots.review.workspace import Workspace

HOST = "127.0.0.1"
USUAL_PORT = 8765


def open_review(
    store: Store,
    records: Sequence[Record],
    name: str,
    learner: Rapier,
    model: Model | None = None,
    slots: Sequence[str] = (),
) -> tuple[Workspace, FastAPI]:
    """Return a workspace, which the caller closes, and its application."""
    if model and model.has_relations:
        relations = RelationWorkspace(Pool(store, records), name, model, learner.seed)
        return relations, create_app(relations, question_routes(relations))
    fixed = [*(target.name for target in model.targets), *slots] if model else slots
    workspace = TemplateWorkspace(Pool(store, records, fixed), name, learner, model)
    routers = [labelling_routes(workspace)]
    if has_contrast(records):
        routers.append(pattern_routes(workspace))
    return workspace, create_app(workspace, *routers)


def listen(port: int | None) -> socket.socket:
    """Take a port on loopback: the one given, or else the usual one or any that is free."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        problem = str(error.strerror).partition(" (")[0]
        raise RapierError(f"Cannot use port {port}: {problem}. Give another --port.") from None


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Answer requests until interrupted."""
    # A request waits this long for the learning thread each time that it needs the interpreter.
    sys.setswitchinterval(0.0002)
    # Otherwise a full collection walks the whole pool and every library, and a request waits.
    gc.freeze()
    # asyncio does this only for sockets that name their protocol; replies would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])
