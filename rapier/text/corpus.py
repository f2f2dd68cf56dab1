"""A batch of texts as positions, each with one bundle of attribute values per layer."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from rapier.arrays import Flags, Ints
from rapier.text.scanner import INDENTED, LINE, Tokens
from rapier.text.vocabulary import Symbol, Vocabulary


@attrs.frozen(eq=False, slots=False)
class Corpus:
    """Spans of tokens are half-open ranges of positions, which run through the whole batch."""

    texts: Sequence[str]
    tokens: Tokens
    vocabulary: Vocabulary
    layers: dict[str, Ints]

    def __len__(self) -> int:
        return len(self.tokens.starts)

    def positions(self, document: int) -> range:
        bounds = self.tokens.bounds
        return range(bounds[document], bounds[document + 1] - 1)

    @cached_property
    def documents(self) -> Ints:
        """The document of each position; the empty position after a document counts as its."""
        sizes = np.diff(self.tokens.bounds, prepend=0)
        return np.repeat(np.arange(-1, len(self.texts), dtype=np.int32), sizes)

    @cached_property
    def real(self) -> Flags:
        """Which positions hold a token."""
        return self.layers["words"].astype(np.bool_)

    @cached_property
    def lines(self) -> Ints:
        """The first position of each line, and the end. An empty position is a line of its own."""
        return np.append(np.flatnonzero(self.tokens.gaps % INDENTED >= LINE), len(self))

    def characters(self, start: int, stop: int) -> tuple[int, int]:
        """Return a span's offsets in its document."""
        return int(self.tokens.starts[start]), int(self.tokens.ends[stop - 1])

    def text(self, start: int, stop: int) -> str:
        """Return a span as its document has it, spacing included."""
        first, last = self.characters(start, stop)
        return self.texts[int(self.documents[start])][first:last]

    def span(self, document: int, first: int, last: int) -> tuple[int, int]:
        """Return the tokens that these characters of a document touch; maybe none."""
        low, high = self.tokens.bounds[document], self.tokens.bounds[document + 1] - 1
        start = low + self.tokens.ends[low:high].searchsorted(first, "right")
        return int(start), int(max(start, low + self.tokens.starts[low:high].searchsorted(last)))

    def symbols_at(self, position: int) -> list[Symbol]:
        """Return every attribute value of a token; its classes come nearest first."""
        vocabulary = self.vocabulary
        names = vocabulary.names()
        bundles = [layer[position] for layer in self.layers.values()]
        return [names[symbol] for bundle in bundles for symbol in vocabulary.members_of(bundle)]

    def with_layer(self, name: str, bundles: Ints) -> "Corpus":
        """Return this corpus with more attributes: a number from `vocabulary.bundle` a position."""
        return attrs.evolve(self, layers=self.layers | {name: bundles.astype(np.int32, copy=False)})
