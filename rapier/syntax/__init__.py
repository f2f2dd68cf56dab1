"""Shallow English syntax over a corpus: sentences, tags in context, chunks and clauses."""

from rapier.syntax.parser import Parse, parse

__all__ = ["Parse", "parse"]
