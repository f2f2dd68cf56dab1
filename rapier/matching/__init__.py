"""Matching rules over a whole corpus, with one bit per position and no backtracking."""

from rapier.matching.matcher import Matcher

__all__ = ["Matcher"]
