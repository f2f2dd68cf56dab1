"""Matching one rule or pattern at a time against a corpus, as learning and inspection do."""

import functools
from collections.abc import Sequence

import numpy as np

from rapier.arrays import Bits, Ints, kernel, offsets, ranges
from rapier.attributes import FIELDS
from rapier.limits import SPAN_TOKENS
from rapier.matching import bits
from rapier.matching.bits import EDGE_REGIONS, FULL, ONE, is_set, match_lengths
from rapier.matching.instructions import lowest, population
from rapier.rules.values import Condition, Constraint, Element, Pattern, Rule
from rapier.text.corpus import Corpus

_CACHE_BYTES = 64 << 20  # For each of the caches.


def in_document(condition: Condition) -> Condition:
    """Spell out a condition on a tuple's field: the document has such a token in that field."""
    if condition.region not in FIELDS:
        return condition
    token = Element((*condition.token.constraints, Constraint("field", (condition.region,))))
    return Condition("document", condition.mode, token)


class Matcher:
    """Rows of bits for the parts of rules, each worked out once. Do not change a row it returns.

    A match is a row of positions: the start and stop of each capture, in the rule's order.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.real = bits.pack(corpus.real)
        self._everywhere = np.full_like(self.real, FULL)
        cached = functools.lru_cache(max(64, _CACHE_BYTES // self.real.nbytes))
        self._meets = cached(self._constraint_plane)
        self._holds = cached(self._condition_row)
        self.ending = cached(self._ending)
        self.starting = cached(self._starting)

    def plane(self, element: Element) -> Bits:
        """Mark the tokens that meet an element's constraints."""
        planes = [self._meets(constraint) for constraint in element.constraints]
        return functools.reduce(np.bitwise_and, planes) if planes else self.real

    def _ending(self, pattern: Pattern) -> Bits:
        """Mark the boundaries at which a pattern can end, as a pre-filler must."""
        if not pattern:
            return self._everywhere
        rows = self._everywhere[None].copy()
        bits.advance(*self.compile(pattern), 0, len(pattern), rows, 0)
        return rows.ravel()

    def _starting(self, pattern: Pattern) -> Bits:
        """Mark the boundaries at which a pattern can start, as a post-filler must."""
        if not pattern:
            return self._everywhere
        rows = self._everywhere[None].copy()
        bits.retreat(*self.compile(pattern), 0, len(pattern), rows, 0)
        return rows.ravel()

    def by_length(self, pattern: Pattern, longest: int) -> Bits:
        """Mark in row `n` the starts from which a pattern matches exactly `n` tokens."""
        longest = min(longest, sum(element.most for element in pattern))
        return _by_length(*self.compile(pattern), longest)

    def edges(self, rule: Rule) -> Bits:
        """Mark in two rows where context lets the first capture start, and the last one stop."""
        rows = np.array([self.ending(rule.prefiller), self.starting(rule.postfiller)])
        for condition in map(in_document, rule.conditions):
            if condition.region in EDGE_REGIONS:
                rows[int(condition.region == "after")] &= self._holds(condition)
        return rows

    def find(self, rule: Rule) -> Ints:
        """Return every match of a rule, in order of position."""
        inner, edges = rule.patterns[1:-1], self.edges(rule)
        stops = [edges[1]]
        for pattern in inner[:0:-1]:
            rows = stops[0][None].copy()
            bits.retreat(*self.compile(pattern), 0, len(pattern), rows, 0)
            stops.insert(0, rows[0])
        found = self._spans(inner[0], edges[0], stops[0], 1)
        for index, pattern in enumerate(inner[1:], 1):
            starts = self._row_of(found[:, -1])
            spans = self._spans(pattern, starts, stops[index], 1 - index % 2)
            low, high = (spans[:, 0].searchsorted(found[:, -1], side) for side in ("left", "right"))
            found = np.column_stack((found.repeat(high - low, 0), spans[ranges(low, high), 1]))
        return found[self.counts(rule, found) > 0] if rule.conditions else found

    def counts(self, rule: Rule, candidates: Ints) -> Ints:
        """Say how often the rule counts for each candidate match: 0, 1, or more with `for each`."""
        inner = rule.patterns[1:-1]
        spanning = [c for c in rule.conditions if c.region in ("filler", "between")]
        elements = [element for pattern in inner for element in pattern]
        planes, steps = self.compile(elements + [condition.token for condition in spanning])
        tests = [(c.region == "between", bits.MODES.index(c.mode)) for c in spanning]
        return _counts(
            planes,
            steps,
            offsets([len(pattern) for pattern in inner]),
            np.array(tests, np.int64).reshape(-1, 2),
            self.edges(rule),
            np.ascontiguousarray(candidates, np.int64),
        )

    def _spans(self, pattern: Pattern, starts: Bits, stops: Bits, shortest: int) -> Ints:
        longest = min(SPAN_TOKENS, sum(element.most for element in pattern))
        found = _spans(*self.compile(pattern), np.array([starts, stops]), shortest, longest)
        return found[np.argsort(found[:, 0], kind="stable")]

    def compile(self, elements: Sequence[Element]) -> tuple[Bits, Ints]:
        """Return a plane for each element, and the steps that the kernels run over them."""
        planes = np.array([self.plane(element) for element in elements] or [self.real])
        steps = [(row, element.least, element.most) for row, element in enumerate(elements)]
        return planes, np.array(steps, np.int64).reshape(-1, 3)

    def _row_of(self, positions: Ints) -> Bits:
        flags = np.zeros(len(self.corpus), np.bool_)
        flags[positions] = True
        return bits.pack(flags)

    @functools.cached_property
    def _index(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The bundles that hold each symbol, and the positions that have each bundle."""
        vocabulary, size = self.corpus.vocabulary, len(self.corpus)
        first = vocabulary.first[: vocabulary.size + 1]
        owners = np.repeat(np.arange(vocabulary.size, dtype=np.int32), np.diff(first))
        first_bundle, entries = _invert(vocabulary.members[: first[-1]], 1)
        layers = np.concatenate(list(self.corpus.layers.values()))
        first_position, positions = _invert(layers, vocabulary.size)
        return first_bundle, owners[entries], first_position, positions % size

    def _constraint_plane(self, constraint: Constraint) -> Bits:
        symbols = self.corpus.vocabulary.symbols(constraint.attribute, constraint.values)
        row = _mark(np.array(symbols, np.int64), *self._index, len(self.real))
        return self.real & ~row if constraint.negated else row

    @functools.cached_property
    def _lines(self) -> Bits:
        return self._row_of(self.corpus.lines[:-1])

    def _condition_row(self, condition: Condition) -> Bits:
        rows = np.array([self.plane(condition.token), self.real, self._lines, self.real])
        bits.mark_region(rows, 0, 1, 2, EDGE_REGIONS[condition.region], 3)
        row: Bits = rows[3].copy() if condition.mode == "has" else ~rows[3]
        return row


@kernel
def _invert(keys: Ints, least: int) -> tuple[Ints, Ints]:
    """Sort the indices of `keys` by key, and say where each key's run starts."""
    for key in keys:
        least = max(least, key + 1)
    first = np.zeros(least + 2, np.int64)
    for key in keys:
        first[key + 2] += 1
    for key in range(2, len(first)):
        first[key] += first[key - 1]
    order = np.empty(len(keys), np.int32)
    for index, key in enumerate(keys):
        order[first[key + 1]] = index
        first[key + 1] += 1
    return first[:-1], order


@kernel
def _mark(
    symbols: Ints, first_bundle: Ints, bundles: Ints, first_at: Ints, positions: Ints, size: int
) -> Bits:
    row = np.zeros(size, np.uint64)
    for symbol in symbols:
        if symbol < len(first_bundle) - 1:
            for bundle in bundles[first_bundle[symbol] : first_bundle[symbol + 1]]:
                for index in range(first_at[bundle], first_at[bundle + 1]):
                    row[positions[index] >> 6] |= ONE << np.uint64(positions[index] & 63)
    return row


@kernel
def _by_length(planes: Bits, steps: Ints, longest: int) -> Bits:
    rows = np.zeros((longest + 1, planes.shape[1]), np.uint64)
    reach = np.empty(longest + 1, np.uint64)
    for word in range(planes.shape[1]):
        reach[0] = FULL
        shortest, last = match_lengths(planes, steps, 0, len(steps), 64 * word, longest, reach)
        for n in range(max(1, shortest), last + 1):
            rows[n, word] = reach[n]
    return rows


@kernel
def _spans(planes: Bits, steps: Ints, edges: Bits, least: int, longest: int) -> Ints:
    reach = np.empty(longest + 1, np.uint64)
    found = np.empty((0, 2), np.int64)
    size = 0
    for writing in (False, True):
        found, size = np.empty((size, 2), np.int64), 0
        for word in range(planes.shape[1]):
            reach[0], base = edges[0, word], 64 * word
            if not reach[0]:
                continue
            shortest, last = match_lengths(planes, steps, 0, len(steps), base, longest, reach)
            for n in range(max(least, shortest), last + 1):
                starts = reach[n] & bits.window(edges, 1, base + n)
                while starts and writing:
                    found[size, 0] = base + lowest(starts)
                    found[size, 1] = found[size, 0] + n
                    size, starts = size + 1, starts & (starts - ONE)
                size += population(starts)
    return found


@kernel
def _counts(
    planes: Bits, steps: Ints, first_step: Ints, tests: Ints, edges: Bits, candidates: Ints
) -> Ints:
    counts = np.zeros(len(candidates), np.int32)
    reach = np.empty(SPAN_TOKENS + 1, np.uint64)
    parts = len(first_step) - 1
    for row in range(len(candidates)):
        if not (is_set(edges, 0, candidates[row, 0]) and is_set(edges, 1, candidates[row, parts])):
            continue
        count = 1
        for test in range(len(tests)):
            inset = tests[test, 0]
            start, stop = candidates[row, inset], candidates[row, parts - inset]
            count *= bits.times(planes, first_step[parts] + test, tests[test, 1], start, stop)
        for part in range(parts):
            start = candidates[row, part]
            length = candidates[row, part + 1] - start
            if not count or not 1 - part % 2 <= length <= SPAN_TOKENS:
                count = 0
                break
            reach[0], low, high = ONE, first_step[part], first_step[part + 1]
            shortest, last = match_lengths(planes, steps, low, high, start, length, reach)
            count *= shortest <= length <= last and reach[length] != 0
        counts[row] = count
    return counts
