"""Every small rule that the training texts suggest, numbered, and where each one matches."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rapier.arrays import Flags, Floats, Ints, kernel, offsets, ranges
from rapier.learning.task import TrainingSet
from rapier.learning.weighted import families as kinds
from rapier.learning.weighted.columns import Columns, paired
from rapier.learning.weighted.families import DOCUMENT, EACH, END, START, WHOLE, Family, families
from rapier.limits import SPAN_TOKENS
from rapier.matching.bits import unpack
from rapier.rules import ANY, Element, Rule
from rapier.rules.values import WINDOW

NOTHING, BIAS = 0, 1  # The numbers of no rule, and of the one that matches every span.
_LEAST_MATCHES = 4  # For a rule that matches no example, and so can only speak against spans.
_LEAST_DOCUMENTS = 20  # For a word to be tried as a condition on the whole document.


class Sites(NamedTuple):
    """Which rules match where.

    With `n` positions, row `site * n + position` is `rules[first[row]:first[row + 1]]`; the rows
    from `DOCUMENT * n` are one a document. Rules of the whole filler are listed by start in the
    same way, each with the length that it matches.
    """

    first: Ints
    rules: NDArray[Any]
    first_whole: Ints
    wholes: Ints
    lengths: Ints
    by_length: Ints

    def renumbered(self, numbers: Ints) -> "Sites":
        """Give each rule a new number. Rules that share one become one; `NOTHING` drops a rule."""
        first, rules = _renumber(self.first, self.rules, numbers, numbers.max() + 1)
        wholes, by_length = numbers[self.wholes], numbers[self.by_length]
        return Sites(first, rules, self.first_whole, wholes, self.lengths, by_length)


class Proposals:
    """By number: each rule's `sites`, and its `groups`, in which rules differ in one value only."""

    def __init__(self, data: TrainingSet) -> None:
        self.columns, self._data = Columns(data.corpus), data
        self._kinds: list[Family | Rule] = []
        # For each rule: its kind, a position where it matches, its last term's value, its group.
        self._rows: list[Ints] = [np.array([[-1, 0, 0, -1], [-1, 0, 0, -2]])]
        self.size = BIAS + 1
        spans = np.concatenate([examples.spans for examples in data.examples.values()])
        marks = {START: spans[:, 0], END: spans[:, 1] - 1, EACH: ranges(*spans.T)}
        parts = [self._site(site, positions) for site, positions in marks.items()]
        parts.append(self._documents())
        first = offsets(np.concatenate([np.diff(starts) for starts, _ in parts]))
        rules = np.concatenate([listed for _, listed in parts])
        self.sites = Sites(first, rules, *self._wholes(spans), self._lengths())
        self._kind_of, self._places, self._values, self.groups = np.concatenate(self._rows).T
        self.counts_each = self._where(lambda family: family.site == EACH)
        paces = [kind.pace if isinstance(kind, Family) else 1 for kind in self._kinds]
        self.paces = np.array([*paces, 1.0])[self._kind_of]
        self._edges = np.flatnonzero(self._where(lambda family: family.sees_edge))
        self._edge_shares = _tally(rules, self.size)[self._edges] / len(data.corpus)
        self._marked = np.concatenate([e.spans[e.marked] for e in data.examples.values()])

    def edge_evidence(self, documents: Ints) -> Floats:
        """Weigh the rules on gaps and case by how the fillers of all slots start and end.

        A slot with few examples starts from what the others show of where values have edges.
        """
        corpus, sites = self._data.corpus, self.sites
        spans = self._marked[np.isin(corpus.documents[self._marked[:, 0]], documents)]
        rows = np.concatenate((spans[:, 0], END * len(corpus) + spans[:, 1] - 1))
        matched = sites.rules[ranges(sites.first[rows], sites.first[rows + 1])]
        counts = np.bincount(matched, minlength=self.size)[self._edges]
        weights = np.zeros(self.size)
        weights[self._edges] = np.log((counts + 2) / (self._edge_shares * len(spans) + 2))
        weights[BIAS] = -0.7 * (weights[self._edges] * counts).sum() / max(1, len(spans))
        return weights

    def _where(self, test: Callable[[Family], bool]) -> Flags:
        passed = [isinstance(kind, Family) and test(kind) for kind in self._kinds]
        flags: Flags = np.array([*passed, False])[self._kind_of]
        return flags

    def kind(self, number: int) -> Family | Rule:
        return self._kinds[int(self._kind_of[number])]

    def place(self, number: int) -> int:
        return int(self._places[number])

    def rule(self, numbers: Sequence[int]) -> Rule:
        """Return the least general generalisation of some rules of one group."""
        kind, columns = self.kind(numbers[0]), self.columns
        if isinstance(kind, Rule):
            return kind
        place = self.place(numbers[0])
        shared = [[columns.of(name)[0, place + offset]] for offset, name in kind.terms[:-1]]
        codes = [*shared, self._values[numbers].tolist()]
        return kind.rule([[columns.value(code) for code in term] for term in codes])

    def _add(self, kind: Family | Rule, places: Any = 0, values: Any = 0, groups: Any = 0) -> None:
        number = len(self._kinds)
        self._kinds.append(kind)
        fields = np.broadcast_arrays(number, places, values, np.int64(number << 32) + groups)
        self._rows.append(np.column_stack(fields))
        self.size += len(self._rows[-1])

    def _propose(self, family: Family, groups: Ints, last: Ints, marked: Flags, least: int) -> Ints:
        """Number the rules whose earlier terms are `groups`, and return them by position."""
        keys = last if len(family.terms) == 1 else paired(groups, last[0])[None]
        numbers, rows, places = _select(keys, marked, least, keys.max() + 1, self.size)
        self._add(family, places, last[rows, places], groups[places])
        return numbers

    def _site(self, site: int, positions: Ints) -> tuple[Ints, Ints]:
        columns, corpus = self.columns, self._data.corpus
        real, marked = corpus.real.astype(np.int32), np.zeros(len(corpus), np.bool_)
        marked[positions] = True
        rows = [np.zeros((1, len(corpus)), np.int32)]
        for family in families(site, self._data.attributes):
            *earlier, last = [columns.shifted(columns.of(n), at) for at, n in family.terms]
            groups = earlier[0][0] if earlier else real
            for term in earlier[1:]:
                groups = paired(groups, term[0])
            if family.region == "head":
                last = last[:, corpus.lines[:-1].repeat(np.diff(corpus.lines))]
            elif family.region:
                side = -1 if family.region == "before" else 1
                window = [columns.shifted(last, side * n) for n in range(1, WINDOW + 1)]
                last = np.concatenate(window)
            rows.append(self._propose(family, groups, last, marked, _LEAST_MATCHES))
        table = _transposed(np.concatenate(rows))
        first = np.arange(0, table.size + 1, table.shape[1])
        return _renumber(first, table.ravel(), np.arange(self.size, dtype=np.int32), self.size)

    def _documents(self) -> tuple[Ints, Ints]:
        """Number the words that enough documents have for them to tell what a text is about."""
        bounds, words = self._data.corpus.tokens.bounds, self.columns.of("word")[0]
        symbols = np.arange(words.max() + 1, dtype=np.int32) * ("word" in self._data.attributes)
        first, listed = _renumber(bounds, words.view(np.uint32), symbols, len(symbols))
        counts = np.bincount(listed, minlength=len(symbols))
        common = np.flatnonzero((counts >= _LEAST_DOCUMENTS) & (2 * counts < len(bounds)))
        numbers = np.zeros_like(symbols)
        numbers[common] = self.size + np.arange(len(common))
        self._add(Family(DOCUMENT, ((0, "word"),), "document"), values=common)
        return _renumber(first, listed, numbers, self.size)

    def _wholes(self, spans: Ints) -> tuple[Ints, Ints, Ints]:
        columns, data, size = self.columns, self._data, len(self._data.corpus)
        lengths, found = spans[:, 1] - spans[:, 0], [np.zeros((0, 3), np.int32)]

        def note(numbers: Ints, length: int) -> None:
            starts = np.flatnonzero(numbers)
            found.append(np.column_stack(np.broadcast_arrays(starts, numbers[starts], length)))

        for name, longest in kinds.SEQUENCES.items():
            groups = data.corpus.real.astype(np.int32)
            for n in range(1, min(longest, lengths.max()) + 1 if name in data.attributes else 0):
                marked = np.zeros(size, np.bool_)
                marked[spans[lengths == n, 0]] = True
                last = columns.shifted(columns.of(name), n - 1)
                family = Family(WHOLE, tuple((offset, name) for offset in range(n)))
                note(self._propose(family, groups, last, marked, size + 1)[0], n)
                groups = paired(groups, last[0])
        for run in kinds.RUNS:
            if run.attribute in data.attributes:
                element = Element((run,), 1, kinds.RUN_LENGTH)
                for n, row in enumerate(data.matcher.by_length((element,), kinds.RUN_LENGTH)):
                    note(unpack(row, size) * self.size, n)
                self._add(Rule(((), (element,), ())))
        table = np.concatenate(found).astype(np.int32)
        table = table[np.argsort(table[:, 0], kind="stable")]
        first = offsets(np.bincount(table[:, 0], minlength=size))
        return first, table[:, 1].copy(), table[:, 2].copy()

    def _lengths(self) -> Ints:
        numbers = np.zeros(SPAN_TOKENS + 1, np.int32)
        for least, stop in zip(kinds.LENGTHS, (*kinds.LENGTHS[1:], SPAN_TOKENS + 1), strict=True):
            numbers[least:stop] = self.size
            self._add(Rule(((), (ANY.repeated(least, stop - 1),), ())))
        return numbers


@kernel
def _select(
    keys: Ints, marked: Flags, least: int, size: int, first: int
) -> tuple[Ints, Ints, Ints]:
    """Number from `first` the keys that are marked or frequent; say where each first stands."""
    counts, numbers = np.zeros(size, np.int64), np.zeros(size, np.int32)
    for row in range(len(keys)):
        for at in range(keys.shape[1]):
            counts[np.uint32(keys[row, at])] += least if marked[at] else 1
    counts[0] = 0
    found, rows, places = np.empty_like(keys), np.empty(size, np.int64), np.empty(size, np.int64)
    count = 0
    for row in range(len(keys)):
        for at in range(keys.shape[1]):
            key = np.uint32(keys[row, at])
            if counts[key] >= least:
                numbers[key], rows[count], places[count], counts[key] = first + count, row, at, 0
                count += 1
            found[row, at] = numbers[key]
    return found, rows[:count], places[:count]


@kernel
def _tally(rules: Any, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for rule in rules:
        counts[rule] += 1
    return counts


@kernel
def _transposed(rows: Ints) -> NDArray[Any]:
    table = np.empty((rows.shape[1], len(rows)), np.uint32)
    for block in range(0, len(table), 64):
        for row in range(len(rows)):
            for at in range(block, min(block + 64, len(table))):
                table[at, row] = rows[row, at]
    return table


@kernel
def _renumber(first: Ints, rules: Any, numbers: Ints, size: int) -> tuple[Ints, NDArray[Any]]:
    starts, kept = np.zeros(len(first), np.int64), np.empty(len(rules) + 1, np.uint32)
    last_row = np.full(size, -1, np.int32)
    count = np.uint64(0)
    for row in range(len(first) - 1):
        last_row[NOTHING] = row
        for index in range(np.uint64(first[row]), np.uint64(first[row + 1])):
            number = np.uint32(numbers[rules[index]])
            kept[count] = number
            count += np.uint64(last_row[number] != row)
            last_row[number] = row
        starts[row + 1] = count
    return starts, kept[:count]
