"""Every linguistic pattern in a collection of texts, ranked as AutoSlog-TS ranks them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs
import numpy as np
from scipy import sparse

from rapier.arrays import Floats, Ints
from rapier.base import checked_texts
from rapier.errors import RapierError
from rapier.learning.autoslog import TRIGGERS, concept_node, symbol_table
from rapier.rules import Rule
from rapier.syntax import parse
from rapier.text import Analyzer
from rapier.text.vocabulary import Symbol


@attrs.frozen
class Pattern:
    """A trigger, with its uses in relevant texts and in all. ExDisco counts each text once."""

    trigger: Symbol
    relevant: int
    total: int
    score: float

    @property
    def label(self) -> str:
        return label_of(self.trigger)

    @property
    def rule(self) -> Rule:
        return concept_node(self.trigger)


def label_of(trigger: Symbol) -> str:
    """Write a trigger as "<subj> be kidnapped", "destroy <obj>" or "murder of <np>"."""
    attribute, value = trigger
    if attribute == "subject_of":
        return f"<subj> {value}"
    return f"{value} <np>" if " " in value else f"{value} <obj>"


class Example(NamedTuple):
    """A phrase that a pattern extracts, and its sentence, as offsets in a document."""

    document: int
    start: int
    end: int
    sentence: tuple[int, int]


class Survey:
    """Parses the texts once. `uses` counts each of the `triggers` in each text."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = checked_texts(texts)
        self._corpus = corpus = Analyzer(("word", *TRIGGERS))(self.texts)
        self._heads = np.flatnonzero(corpus.layers["governors"])
        table, names = symbol_table(corpus, self._heads, TRIGGERS), corpus.vocabulary.names()
        symbols = sorted(np.unique(table.indices).tolist(), key=names.__getitem__)
        self.triggers = [names[symbol] for symbol in symbols]
        self.numbers = {trigger: number for number, trigger in enumerate(self.triggers)}
        self._table = table[:, symbols].tocsc()
        rows = self._table.tocoo()
        places = (corpus.documents[self._heads[rows.row]], rows.col)
        self.uses = sparse.csr_array((rows.data, places), (len(self.texts), len(symbols)))

    def rank(self, relevant: Sequence[bool]) -> list[Pattern]:
        """Order by relevance rate × log2(frequency) the patterns that favour relevant texts."""
        marks = np.array(relevant, np.bool_)
        if len(marks) != len(self.texts):
            raise RapierError(f"There are {len(self.texts)} texts but {len(marks)} marks.")
        if marks.all() or not marks.any():
            raise RapierError(
                "Patterns are ranked by contrast. Give relevant and irrelevant texts."
            )
        hits, totals = marks @ self.uses, self.uses.sum(axis=0)
        # Riloff cuts at a rate of one half, in a corpus of which half is relevant.
        favoured = hits * totals.sum() > totals * hits.sum()
        return self.best(hits, totals, favoured * hits / totals * np.log2(totals))

    def best(
        self, hits: Ints, totals: Ints, scores: Floats, most: int | None = None
    ) -> list[Pattern]:
        """List the patterns that score above zero, best first and then by name."""
        order = np.flatnonzero(scores > 0)
        order = order[np.argsort(-scores[order], kind="stable")[:most]]
        columns = (column.tolist() for column in (order, hits[order], totals[order], scores[order]))
        return [Pattern(self.triggers[at], *row) for at, *row in zip(*columns, strict=True)]

    def examples(self, pattern: Pattern, most: int = 3) -> list[Example]:
        """Return phrases that a pattern extracts, spread evenly over its uses."""
        corpus, found = self._corpus, parse(self._corpus)
        heads = self._heads[np.sort(self._table[:, [self.numbers[pattern.trigger]]].indices)]
        heads = heads[np.linspace(0, len(heads), min(most, len(heads)), False, dtype=np.int64)]
        return [
            Example(
                int(corpus.documents[head]),
                *corpus.characters(found.starts[chunk], head + 1),
                corpus.characters(*found.sentences[found.sentence_of[chunk]]),
            )
            for head, chunk in zip(heads, found.stops.searchsorted(heads + 1), strict=True)
        ]
