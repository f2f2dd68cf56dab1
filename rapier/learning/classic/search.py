"""One round of classic RAPIER: finding the best generalisation of some pairs of rules."""

import functools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import attrs

from rapier.learning.beam import beam_search
from rapier.learning.classic.coverage import Coverage, Patterns
from rapier.learning.classic.metric import error, metric, size
from rapier.learning.lgg import drops, generalize_patterns
from rapier.rules import Constraint, Element, Pattern, Rule

Pair = tuple[Patterns, Patterns]
Used = tuple[tuple[int, int], ...]  # For the pre-filler and the post-filler: of each parent.

_UNUSED: Used = ((0, 0), (0, 0))
_FILLER_COMBINATIONS = 8
_MOST_ALTERNATIVES = 4  # Of tags or shapes; more than these only fit the examples by accident.
_GAP_FAMILIES = ({"none", "space"}, {"wide", "line", "paragraph"})


@attrs.frozen
class Settings:
    """The thresholds of the classic learner."""

    pairs: int = 6  # Generalised in a round.
    width: int = 7  # Of the beam.
    context: int = 3  # The tokens on each side of a most specific rule.
    failures: int = 6  # Compression ends after this many rounds in a row without a rule,
    rounds: int = 150  # or after this many in all.
    support: int | None = None  # The fewest right matches: by default √examples / 3, or 2.
    purity: float = 0.9  # (right - wrong) / (right + wrong) must be greater.


class Draft(NamedTuple):
    """A generalisation of two `parents`, and how many of their context elements it has `used`."""

    cost: float
    right: int
    wrong: int
    patterns: Patterns
    parents: Pair
    used: Used


def best_generalization(
    pairs: Iterable[Pair], coverage: Coverage, settings: Settings, support: int
) -> Draft | None:
    """Generalise the fillers, add context until the errors go, then drop what is not needed."""
    best = math.inf

    def rated(candidates: Iterable[tuple[Patterns, Used]], parents: Pair) -> Iterator[Draft]:
        for patterns, used in candidates:
            # Listing the words of two examples explains nothing unless a third has them too.
            least = max(support, 3) if support < 3 and _lists_words(patterns) else support
            right, wrong = coverage.count(patterns, least)
            if right >= least:
                yield Draft(metric(patterns, right, wrong), right, wrong, patterns, parents, used)

    def grow(draft: Draft, step: int) -> Iterable[Draft]:
        nonlocal best
        best = min(best, draft.cost)
        if not draft.wrong or error(draft.right, 0) >= best:
            return ()
        n, side = divmod(step + 1, 2)
        return rated(_with_context(draft, side, n), draft.parents)

    def relax(draft: Draft, step: int) -> Iterable[Draft]:
        weaker = drops(Rule(draft.patterns))
        return rated(((rule.patterns, _UNUSED) for rule in weaker), draft.parents)

    start = (draft for pair in pairs for draft in rated(_fillers(pair), pair))
    steps = 2 * settings.context
    beam = beam_search(
        start,
        grow,
        lambda draft: draft.cost,
        width=settings.width,
        patience=steps,
        steps=steps,
        # Narrow rules without errors would crowd out the broad ones that still need context.
        identity=lambda draft: round(2 * math.log2(draft.right)),
    )
    return next(iter(beam_search(beam[:1], relax, _cost_of_relaxed, width=1)), None)


def _cost_of_relaxed(draft: Draft) -> float:
    """Context has to earn its place, while a filler keeps each constraint that does no harm."""
    before, filler, after = map(size, draft.patterns)
    return error(draft.right, draft.wrong) + 1e-9 * (before + after - filler)


def _fillers(pair: Pair) -> Iterator[tuple[Patterns, Used]]:
    for filler in _generalizations(pair[0][1], pair[1][1], _FILLER_COMBINATIONS):
        yield ((), filler, ()), _UNUSED


def _with_context(draft: Draft, side: int, n: int) -> Iterator[tuple[Patterns, Used]]:
    """Grow the pre-filler (side 0) or the post-filler to the parents' nth elements, or nearly."""
    before, filler, after = draft.patterns
    first, second = (parent[2 * side] for parent in draft.parents)
    i, j = draft.used[side]
    for a, b in ((n, n), (n - 1, n), (n, n - 1)):
        if not (i < a <= len(first) and j < b <= len(second)):
            continue
        if side:
            for more in _generalizations(first[i:a], second[j:b], 1):
                if more[-1].least and more[-1].constraints:
                    yield (before, filler, after + more), (draft.used[0], (a, b))
        else:
            for more in _generalizations(first[-a : -i or None], second[-b : -j or None], 1):
                if more[0].least and more[0].constraints:
                    yield (more + before, filler, after), ((a, b), draft.used[1])


def _lists_words(patterns: Patterns) -> bool:
    constraints = (c for pattern in patterns for e in pattern for c in e.constraints)
    return any(c.attribute == "word" and len(c.values) > 1 for c in constraints)


@functools.lru_cache(1 << 12)
def _generalizations(first: Pattern, second: Pattern, limit: int) -> list[Pattern]:
    found = generalize_patterns(first, second, limit)
    return list(dict.fromkeys(tuple(map(_lean, pattern)) for pattern in found))


@functools.lru_cache(1 << 14)
def _lean(element: Element) -> Element:
    """Leave out accidental disjunctions, and the tags and classes that follow from the words."""
    kept = list(filter(_is_telling, element.constraints))
    if any(c.attribute == "word" for c in kept):
        kept = [c for c in kept if c.attribute not in ("tag", "class")]
    return Element(kept, element.least, element.most)


def _is_telling(constraint: Constraint) -> bool:
    if constraint.attribute in ("before", "after"):
        return any(family.issuperset(constraint.values) for family in _GAP_FAMILIES)
    return constraint.attribute == "word" or len(constraint.values) <= _MOST_ALTERNATIVES
