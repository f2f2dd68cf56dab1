"""Texts as tokens with attributes, in arrays that cover a whole batch."""

from rapier.text.analyzer import Analyzer
from rapier.text.corpus import Corpus
from rapier.text.vocabulary import Vocabulary

__all__ = ["Analyzer", "Corpus", "Vocabulary"]
