"""The most specific element of a token, and the generalisations of constraints and elements."""

import functools
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from rapier.learning.lgg.classes import common_class, narrowest
from rapier.limits import SPAN_TOKENS
from rapier.rules.values import Constraint, Element, Pattern
from rapier.text.corpus import Corpus

MOST_VALUES = 30  # A longer disjunction is not offered, since nobody could read it.


def specific_element(corpus: Corpus, position: int, attributes: Collection[str]) -> Element:
    """Return the item that asks for all that a token has: one constraint for each sense."""
    symbols = [symbol for symbol in corpus.symbols_at(position) if symbol[0] in attributes]
    senses = narrowest([value for name, value in symbols if name == "class"])
    kept = {(name, value) for name, value in symbols if name != "class" or value in senses}
    return Element(Constraint(name, (value,)) for name, value in kept)


def specific_pattern(corpus: Corpus, start: int, stop: int, attributes: Collection[str]) -> Pattern:
    return tuple(specific_element(corpus, position, attributes) for position in range(start, stop))


class Join(NamedTuple):
    """Two runs of elements as one: the constraints that they share, and those `widened` to fit."""

    shared: tuple[Constraint, ...]
    widened: tuple[Constraint, ...]
    least: int
    most: int

    def keeping(self, attributes: Collection[str]) -> Element:
        """Return the element with the widened constraints on these attributes only."""
        kept = tuple(c for c in self.widened if c.attribute in attributes)
        return _element(self.shared + kept, self.least, self.most)

    def choices(self) -> list[Element]:
        return list(dict.fromkeys(map(self.keeping, styles([self]))))


# Equal elements as one object are hashed once, and compared by identity.
_element = functools.lru_cache(1 << 14)(Element)


def styles(joins: Iterable[Join]) -> list[tuple[str, ...]]:
    """Choose which widened attributes to keep: all, all but words, each alone, and none.

    Every subset would be too many once tokens have a shape and a layout.
    """
    names = tuple(dict.fromkeys(c.attribute for join in joins for c in join.widened))
    wordless = tuple(name for name in names if name != "word")
    return list(dict.fromkeys([names, wordless, *((name,) for name in names), ()]))


@functools.lru_cache(1 << 14)
def join(first: Pattern, second: Pattern) -> Join:
    """Map two runs, one of which may be empty, onto one item or list."""
    elements = list(dict.fromkeys(first + second))
    shared = [c for c in elements[0].constraints if all(c in e.constraints for e in elements[1:])]
    settled = {c.attribute for c in shared if not c.negated}
    names = dict.fromkeys(c.attribute for c in elements[0].constraints)
    widened = (_widen(name, elements) for name in names if name not in settled)
    return Join(
        tuple(shared),
        tuple(constraint for constraint in widened if constraint),
        min(SPAN_TOKENS, *(sum(e.least for e in run) for run in (first, second))),
        min(SPAN_TOKENS, max(sum(e.most for e in run) for run in (first, second))),
    )


def _widen(attribute: str, elements: Sequence[Element]) -> Constraint | None:
    """Return the narrowest constraint on an attribute that each of the elements implies."""
    members: list[Sequence[str]] = []
    for element in elements:
        own = [c.values for c in element.constraints if c.attribute == attribute and not c.negated]
        if not own:
            return None
        certain = [values[0] for values in own if len(values) == 1]
        members += [certain] if certain else [(value,) for value in own[0]]
    if attribute == "class":
        nearest = common_class(members)
        return Constraint(attribute, (nearest,)) if nearest else None
    union = {member[0] for member in members}
    return Constraint(attribute, union) if len(union) <= MOST_VALUES else None


def generalize_constraints(first: Constraint, second: Constraint) -> list[Constraint | None]:
    """Return a constraint if both are the same; else their union or common hypernym, and none."""
    found = generalize_elements(Element((first,)), Element((second,)))
    return [element.constraints[0] if element.constraints else None for element in found]


def generalize_elements(first: Element, second: Element) -> list[Element]:
    """Return elements that cover both, from the least general to what the two share."""
    return join((first,), (second,)).choices()
