"""Most specific rules, and the choice of which to generalise together."""

import functools
import itertools
import random
from collections.abc import Collection, Sequence

import numpy as np

from rapier.arrays import Flags
from rapier.learning.classic.coverage import Patterns
from rapier.learning.classic.search import Pair
from rapier.learning.lgg import specific_pattern
from rapier.learning.task import Examples
from rapier.text import Corpus

_FIRST_CHOICES = 3
_PARTNER_CHOICES = 12
_WITH_GENERAL_RULE = 0.25


class Pairs:
    """Draws pairs of rules. An example's most specific rule is built when it is first drawn."""

    def __init__(
        self,
        corpus: Corpus,
        examples: Examples,
        attributes: Collection[str],
        context: int,
        rng: random.Random,
    ) -> None:
        self._corpus, self._spans, self._rng = corpus, examples.spans, rng
        self._attributes, self._context = attributes, context
        self._specific = functools.cache(self._most_specific)
        starts, stops = examples.spans.T
        self._documents = corpus.documents[starts]
        self._drawn = [0] * len(starts)
        near = np.column_stack((starts - 2, starts - 1, starts, stops - 1, stops, stops + 1))
        words, gaps = corpus.layers["words"].take(near, mode="clip"), corpus.tokens.gaps
        self._looks = np.column_stack((words, gaps[starts], gaps[stops], stops - starts))

    def draw(self, left: Flags, general: Sequence[Patterns], count: int) -> list[Pair]:
        """Pair examples that are `left` with one another, or with `general` rules.

        Of a few random examples the first is the least tried, and its partner the most alike.
        """
        pool, pairs = np.flatnonzero(left), []
        rows = pool.tolist()
        for _ in range(count):
            row = min(self._some(rows, _FIRST_CHOICES), key=self._drawn.__getitem__)
            self._drawn[row] += 1
            elsewhere = pool[self._documents[pool] != self._documents[row]]
            others = (elsewhere if len(elsewhere) else pool[pool != row]).tolist()
            if general and (not others or self._rng.random() < _WITH_GENERAL_RULE):
                pairs.append((self._specific(row), self._rng.choice(general)))
            elif others:
                some = self._some(others, _PARTNER_CHOICES)
                partner = some[(self._looks[some] == self._looks[row]).sum(1).argmax()]
                pairs.append((self._specific(row), self._specific(partner)))
        return list(dict.fromkeys(pairs))

    def _some(self, rows: list[int], count: int) -> list[int]:
        return self._rng.sample(rows, min(count, len(rows)))

    def _most_specific(self, row: int) -> Patterns:
        start, stop = self._spans[row].tolist()
        whole, context = self._corpus.positions(self._documents[row]), self._context
        edges = max(whole.start, start - context), start, stop, min(whole.stop, stop + context)
        parts = itertools.pairwise(edges)
        return tuple(specific_pattern(self._corpus, *part, self._attributes) for part in parts)
