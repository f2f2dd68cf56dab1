"""The files that the page hands out."""

import tempfile
from pathlib import Path

from rapier.errors import RapierError
from rapier.rules import Model, format_model
from slots.formats import Record, labelled_line, open_writer
from slots.review.workspace import Workspace


def labels(workspace: Workspace) -> bytes:
    """Return the labelled documents as `rapier train` reads them."""
    return b"".join(map(labelled_line, workspace.labelled()))


def model(workspace: Workspace) -> bytes:
    return format_model(_model_of(workspace)).encode()


def results(workspace: Workspace) -> bytes:
    """Return a table with a row for every record."""
    relations = _model_of(workspace).has_relations
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.csv")
        with open_writer(path, () if relations else workspace.names, relations=relations) as writer:
            for record, found in zip(workspace.pool.records, workspace.results(), strict=True):
                writer.write(Record(record.id, record.text), *found)
        return path.read_bytes()


def _model_of(workspace: Workspace) -> Model:
    if not workspace.names:
        raise RapierError("There is no model yet. Name a slot, and label a document.")
    return workspace.current().model


EXPORTS = {"labels.jsonl": labels, "model.rules": model, "results.csv": results}
