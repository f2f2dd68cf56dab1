"""Open information extraction: (arg1, predicate, arg2) tuples from raw text."""

from slots.openie.spans import KINDS, Tuples, find_tuples

__all__ = ["KINDS", "Tuples", "find_tuples"]
