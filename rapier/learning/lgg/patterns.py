"""The generalisations of two patterns, and of one rule by dropping a constraint."""

import itertools
import math
from collections.abc import Iterator
from difflib import SequenceMatcher

import attrs

from rapier.learning.lgg.elements import join, styles
from rapier.rules.values import ANY, Element, Pattern, Rule

LONG = 12  # Longer patterns become one list, between their first and last elements.
FAR = 5  # So do patterns whose lengths differ by more.

_Alignment = tuple[tuple[Pattern, Pattern], ...]


def generalize_patterns(first: Pattern, second: Pattern, limit: int = 16) -> list[Pattern]:
    """Return patterns that cover both.

    For each way of aligning them, these are all combinations of the elements' generalisations
    or, if that is more than `limit`, those that treat every element alike.
    """
    found: list[Pattern] = []
    for alignment in dict.fromkeys(_alignments(first, second)):
        joins = [join(a, b) for a, b in alignment if a or b]
        if math.prod(len(styles([each])) for each in joins) <= limit:
            found += itertools.product(*(each.choices() for each in joins))
        else:
            found += [tuple(each.keeping(style) for each in joins) for style in styles(joins)]
    return list(dict.fromkeys(found))


def _alignments(first: Pattern, second: Pattern) -> Iterator[_Alignment]:
    shorter, longer = sorted((len(first), len(second)))
    if shorter == longer <= LONG:
        yield _by_position(first, second)
        return
    if shorter and longer <= LONG and longer - shorter <= FAR:
        yield tuple(_anchored(first, second))
        yield (first[:1], second[:1]), (first[1:], second[1:])
        yield (first[:-1], second[:-1]), (first[-1:], second[-1:])
    if shorter > 1:
        yield (first[:1], second[:1]), (first[1:-1], second[1:-1]), (first[-1:], second[-1:])
    yield ((first, second),)


def _by_position(first: Pattern, second: Pattern) -> _Alignment:
    return tuple(((a,), (b,)) for a, b in zip(first, second, strict=True))


def _anchor(element: Element) -> object:
    """Items with the same word count as identical, wherever they stand on their lines."""
    words = [c for c in element.constraints if c.attribute == "word"]
    return words[0] if words and element.is_item else element


def _anchored(first: Pattern, second: Pattern) -> Iterator[tuple[Pattern, Pattern]]:
    """Pair identical items, and the runs between them: by position if they are equally long."""
    anchors = SequenceMatcher(None, list(map(_anchor, first)), list(map(_anchor, second)))
    for _, start, stop, other_start, other_stop in anchors.get_opcodes():
        a, b = first[start:stop], second[other_start:other_stop]
        yield from _by_position(a, b) if len(a) == len(b) else [(a, b)]


def _weaker(element: Element) -> Iterator[Element]:
    constraints = element.constraints
    for index in range(len(constraints)):
        yield Element(constraints[:index] + constraints[index + 1 :], element.least, element.most)


def _is_idle(element: Element) -> bool:
    """At a rule's outer end, such an element says next to nothing."""
    return element.least == 0 or element == ANY


def _trimmed(patterns: tuple[Pattern, ...]) -> tuple[Pattern, ...]:
    before = tuple(itertools.dropwhile(_is_idle, patterns[0]))
    after = tuple(itertools.dropwhile(_is_idle, patterns[-1][::-1]))[::-1]
    return before, *patterns[1:-1], after


def drops(rule: Rule) -> list[Rule]:
    """Return the rule without one condition, one constraint, or one outermost context element."""
    patterns, conditions = rule.patterns, rule.conditions
    fewer = [(patterns[0][1:], *patterns[1:]), (*patterns[:-1], patterns[-1][:-1])]
    for part, pattern in enumerate(patterns):
        for index, element in enumerate(pattern):
            for weaker in _weaker(element):
                changed = (*pattern[:index], weaker, *pattern[index + 1 :])
                fewer.append((*patterns[:part], changed, *patterns[part + 1 :]))
    found = [attrs.evolve(rule, patterns=_trimmed(each)) for each in fewer if each != patterns]
    for index, condition in enumerate(conditions):
        # A weaker token would make `lacks` stricter, and change what `each` counts.
        tokens = _weaker(condition.token) if condition.mode == "has" else ()
        others = [(attrs.evolve(condition, token=token),) for token in tokens if token != ANY]
        for other in [(), *others]:
            changed_conditions = (*conditions[:index], *other, *conditions[index + 1 :])
            found.append(attrs.evolve(rule, conditions=changed_conditions))
    return list(dict.fromkeys(found))
