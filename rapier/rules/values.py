"""The rule language, as frozen values."""

import math
from collections.abc import Iterable, Iterator

import attrs

from rapier.attributes import ATTRIBUTES, FIELDS
from rapier.limits import SPAN_TOKENS

WINDOW = 6  # The tokens in the regions `before` and `after`.
REGIONS = ("filler", "between", "before", "after", "line", "head", "document", *FIELDS)
NEVER = -math.inf

_ORDER = {name: rank for rank, name in enumerate(ATTRIBUTES)}


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(values)))


@attrs.frozen(order=True, cache_hash=True)
class Constraint:
    """A token meets it if the attribute has any of the values or, when negated, none."""

    attribute: str
    values: tuple[str, ...] = attrs.field(converter=_distinct)
    negated: bool = False


def _in_order(constraints: Iterable[Constraint]) -> tuple[Constraint, ...]:
    return tuple(sorted(constraints, key=lambda c: (_ORDER[c.attribute], c.negated, c.values)))


@attrs.frozen(order=True, cache_hash=True)
class Element:
    """From `least` to `most` tokens that meet every constraint: an item if both are 1."""

    constraints: tuple[Constraint, ...] = attrs.field(default=(), converter=_in_order)
    least: int = 1
    most: int = 1

    @property
    def is_item(self) -> bool:
        return self.least == self.most == 1

    def repeated(self, least: int, most: int = SPAN_TOKENS) -> "Element":
        return Element(self.constraints, least, most)


Pattern = tuple[Element, ...]

ANY = Element()  # []
REST = ANY.repeated(0)  # []*
SOME = ANY.repeated(1)  # []+


def item(attribute: str, *values: str) -> Element:
    """Return the item with one constraint."""
    return Element((Constraint(attribute, values),))


@attrs.frozen(order=True, cache_hash=True)
class Condition:
    """A region `has` or `lacks` a token; or, with `each`, the rule counts once per such token."""

    region: str
    mode: str
    token: Element


@attrs.frozen(cache_hash=True)
class Rule:
    """Patterns that alternate between context and capture, and what a match is worth.

    A slot's rule has three patterns (pre-filler, filler, post-filler) and one capture, named "".
    A relation's has a named capture for each argument, in the order of the text.

    A rule with a `weight` adds points to the span that it matches; `NEVER` forbids the span.
    A rule without one extracts the span outright, with its `confidence`.
    """

    patterns: tuple[Pattern, ...]
    conditions: tuple[Condition, ...] = ()
    captures: tuple[str, ...] = ("",)
    weight: float | None = None
    confidence: float = 1.0
    by_hand: bool = False  # Kept when the model is trained again.
    enabled: bool = True
    note: str = attrs.field(default="", eq=False)  # The comment at the end of its line.
    comments: tuple[str, ...] = attrs.field(default=(), eq=False)  # The comment lines above it.

    @property
    def prefiller(self) -> Pattern:
        return self.patterns[0]

    @property
    def filler(self) -> Pattern:
        return self.patterns[1]

    @property
    def postfiller(self) -> Pattern:
        return self.patterns[-1]

    def elements(self) -> Iterator[Element]:
        """Yield the elements of every pattern, then the token of each condition."""
        for pattern in self.patterns:
            yield from pattern
        for condition in self.conditions:
            yield condition.token

    def bare(self) -> "Rule":
        """Return the rule without its worth or comments, to compare by what it matches."""
        return Rule(self.patterns, self.conditions, self.captures)
