"""Counting what a rule gets right and wrong on one slot's training documents."""

import functools

import numpy as np

from rapier.arrays import Bits, Flags, Ints, kernel
from rapier.learning.task import Examples
from rapier.limits import SPAN_TOKENS
from rapier.matching import Matcher, bits
from rapier.matching.bits import ONE, is_set, match_lengths
from rapier.matching.instructions import lowest
from rapier.rules import Pattern

Patterns = tuple[Pattern, ...]  # Pre-filler, filler and post-filler.

_CACHE_BYTES = 32 << 20
# A rule with more errors than this, and than it has right, is far from being accepted. The rest
# of its errors are estimated, which bounds the time that very general rules take.
_COUNTED_ERRORS = 100


class Coverage:
    """A match is right if its text is a gold value of its document.

    A match inside another of the same rule is not an error, since it would not be extracted.
    """

    def __init__(self, matcher: Matcher, examples: Examples) -> None:
        self._matcher, self._spans = matcher, examples.spans
        corpus = matcher.corpus
        self._judged = bits.pack(corpus.real & examples.complete[corpus.documents])
        self._hits = np.zeros(len(examples.spans), np.bool_)
        self._compiled = functools.lru_cache(_CACHE_BYTES // (4 * matcher.real.nbytes) + 8)(
            self._compile
        )

    def count(self, patterns: Patterns, least: int = 0) -> tuple[int, int]:
        """Return the right and wrong matches. With under `least` right, errors go uncounted."""
        before, filler, after = patterns
        edges = self._matcher.ending(before), self._matcher.starting(after)
        return _count(*self._compiled(filler), *edges, self._judged, self._spans, least, self._hits)

    def hits(self, patterns: Patterns) -> Flags:
        """Mark the examples that the patterns match."""
        self.count(patterns, len(self._spans) + 1)
        return self._hits.copy()

    def _compile(self, filler: Pattern) -> tuple[Bits, Ints, int]:
        longest = min(SPAN_TOKENS, sum(element.most for element in filler))
        return *self._matcher.compile(filler), longest


@kernel
def _count(
    planes: Bits,
    steps: Ints,
    longest: int,
    starts: Bits,
    stops: Bits,
    judged: Bits,
    gold: Ints,
    least: int,
    hits: Flags,
) -> tuple[int, int]:
    firsts, lasts = starts.reshape(1, -1), stops.reshape(1, -1)
    reach = np.empty(longest + 1, np.uint64)
    right = 0
    for row in range(len(gold)):
        start, length = gold[row, 0], gold[row, 1] - gold[row, 0]
        hits[row] = False
        if length <= longest and is_set(firsts, 0, start) and is_set(lasts, 0, start + length):
            reach[0] = ONE
            shortest, last = match_lengths(planes, steps, 0, len(steps), start, length, reach)
            hits[row] = shortest <= length <= last and reach[length] != 0
            right += hits[row]
    if right < least:
        return right, 0
    wrong = row = furthest = 0
    for word in range(len(starts)):
        reach[0], base = starts[word] & judged[word], 64 * word
        if steps[0, 1]:
            reach[0] &= planes[steps[0, 0], word]
        if not reach[0]:
            continue
        shortest, last = match_lengths(planes, steps, 0, len(steps), base, longest, reach)
        matched = bits.ZERO
        for length in range(max(1, shortest), last + 1):
            reach[length] &= bits.window(lasts, 0, base + length)
            matched |= reach[length]
        while matched:
            bit, length = lowest(matched), last
            matched &= matched - ONE
            while not (reach[length] >> np.uint64(bit)) & ONE:
                length -= 1
            if base + bit + length > furthest:
                start, furthest = base + bit, base + bit + length
                while row < len(gold) and (gold[row, 0], gold[row, 1]) < (start, furthest):
                    row += 1
                wrong += row == len(gold) or gold[row, 0] != start or gold[row, 1] != furthest
        if wrong > max(_COUNTED_ERRORS, right):
            return right, wrong * len(starts) // (word + 1)
    return right, wrong
