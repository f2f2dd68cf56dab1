"""Least general generalisation: of classes, constraints, elements, patterns and rules.

Whatever a parent matches, each of its generalisations matches too.
"""

from rapier.learning.lgg.classes import common_class
from rapier.learning.lgg.elements import (
    generalize_constraints,
    generalize_elements,
    specific_element,
    specific_pattern,
)
from rapier.learning.lgg.patterns import drops, generalize_patterns

__all__ = [
    "common_class",
    "drops",
    "generalize_constraints",
    "generalize_elements",
    "generalize_patterns",
    "specific_element",
    "specific_pattern",
]
