"""The default learner: a scorecard of small rules, whose points add up over a span."""

from rapier.learning.weighted.learner import learn
from rapier.learning.weighted.scorecard import Settings

__all__ = ["Settings", "learn"]
