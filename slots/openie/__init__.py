"""Open information extraction: (arg1, predicate, arg2) tuples from raw text."""

from slots.openie.extractions import Extraction, as_spans, extract_tuples, stream_tuples
from slots.openie.locating import read_tuples
from slots.openie.spans import KINDS, Tuples, find_tuples

__all__ = [
    "KINDS",
    "Extraction",
    "Tuples",
    "as_spans",
    "extract_tuples",
    "find_tuples",
    "read_tuples",
    "stream_tuples",
]
