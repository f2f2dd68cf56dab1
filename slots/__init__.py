"""What users do with the engine: files, scoring, relations, review and the command line."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slots.formats import Record, read, read_labelled
    from slots.relations import RelationMapper

# Imported on first use, so that each command loads only what it needs.
_HOMES = {
    "Record": "slots.formats",
    "RelationMapper": "slots.relations",
    "read": "slots.formats",
    "read_labelled": "slots.formats",
}

__all__ = ["Record", "RelationMapper", "read", "read_labelled"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slots' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
