"""Classic RAPIER: start from most specific rules, and compress them by generalising pairs."""

from rapier.learning.classic.compression import learn
from rapier.learning.classic.search import Settings

__all__ = ["Settings", "learn"]
