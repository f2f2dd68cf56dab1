"""How good a rule is. Lower is better."""

import functools
import math

from rapier.learning.classic.coverage import Patterns
from rapier.rules import Pattern

_VALUE_SIZES = {"tag": 1, "class": 1}  # A value of any other attribute counts 2.
_SIZE_PER_BIT = 50


@functools.lru_cache(1 << 14)
def size(pattern: Pattern) -> int:
    constraints = (c for element in pattern for c in element.constraints)
    values = sum(_VALUE_SIZES.get(c.attribute, 2) * len(c.values) for c in constraints)
    return values + sum(2 if element.is_item else 3 for element in pattern)


def error(right: int, wrong: int) -> float:
    return -math.log2((right + 1) / (right + wrong + 2))


def metric(patterns: Patterns, right: int, wrong: int) -> float:
    """Return a rule's estimated error in bits, plus a charge for its size."""
    return error(right, wrong) + sum(map(size, patterns)) / (_SIZE_PER_BIT * max(1, right))
