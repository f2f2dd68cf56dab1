"""Open IE tuples as a corpus: each is a document, its sentence with a field on every token."""

from collections.abc import Sequence

import numpy as np

from rapier.arrays import Ints, offsets, ranges
from rapier.matching import Matcher
from rapier.text import Corpus
from rapier.text.scanner import Tokens
from slots.openie import as_spans, find_tuples
from slots.relations.scene import Given

_LEFT, _RIGHT = "left", "right"
_INNER = ("arg1", "pred", "arg2")


def tuples_in(corpus: Corpus, given: Given | None) -> tuple[Ints, Ints]:
    """Return the spans of each tuple's three fields, and of its sentence."""
    found = find_tuples(corpus) if given is None else as_spans(corpus, given)
    order = np.argsort(found.sentences[:, 0], kind="stable")
    return found.fields[order], found.sentences[order]


class TupleView:
    """Supplies `field`, and `nth`: the number of a mention among those of its type in its field."""

    def __init__(
        self, corpus: Corpus, fields: Ints, sentences: Ints, mentions: Sequence[Ints]
    ) -> None:
        self._sentences = sentences
        # Each sentence takes one more position along, which becomes the empty one after it.
        self._bounds = offsets(sentences[:, 1] - sentences[:, 0] + 1) + 1
        self._shifts = self._bounds[:-1] - sentences[:, 0]
        sources = np.append(0, ranges(sentences[:, 0], sentences[:, 1] + 1))
        sources[self._bounds - 1] = 0
        tokens = Tokens(self._bounds, *(column[sources] for column in corpus.tokens[1:]))
        texts = [corpus.texts[d] for d in corpus.documents[sentences[:, 0]].tolist()]
        layers = {name: layer[sources] for name, layer in corpus.layers.items()}
        self.corpus = Corpus(texts, tokens, corpus.vocabulary, layers)
        layers["field"] = self._fields(fields + self._shifts[:, None, None])
        for index, spans in enumerate(mentions):
            layers[f"nth{index}"] = self._numbers(spans)
        self.matcher = Matcher(self.corpus)

    def within(self, edges: Ints) -> tuple[Ints, Ints]:
        """Pair rows of positions with each tuple of their sentence: the row, and its positions."""
        low = np.maximum.accumulate(self._sentences[:, 1]).searchsorted(edges[:, 0], "right")
        high = np.maximum(low, self._sentences[:, 0].searchsorted(edges[:, 0], "right"))
        rows, tuples = np.arange(len(edges)).repeat(high - low), ranges(low, high)
        inside = edges[rows, -1] <= self._sentences[tuples, 1]
        rows, tuples = rows[inside], tuples[inside]
        return rows, edges[rows] + self._shifts[tuples, None]

    def in_texts(self, spans: Ints) -> Ints:
        """Return where spans of the tuples stand in the texts that they came from."""
        return spans - self._shifts[self.corpus.documents[spans[:, 0]], None]

    def _fields(self, fields: Ints) -> Ints:
        layer = np.zeros(len(self.corpus), np.int32)
        first, last = fields[:, ::2, 0].min(1), fields[:, ::2, 1].max(1)
        spans = {_LEFT: (self._bounds[:-1], first), _RIGHT: (last, self._bounds[1:] - 1)}
        spans |= {name: (fields[:, at, 0], fields[:, at, 1]) for at, name in enumerate(_INNER)}
        for name, (starts, stops) in spans.items():
            layer[ranges(starts, stops)] = self.corpus.vocabulary.bundle(("field", name))
        return layer

    def _numbers(self, mentions: Ints) -> Ints:
        _, spans = self.within(mentions)
        spans = spans[np.argsort(spans[:, 0], kind="stable")]
        homes = np.column_stack((self.corpus.documents, self.corpus.layers["field"]))[spans[:, 0]]
        firsts = np.flatnonzero(np.diff(homes, axis=0, prepend=-1).any(1))
        numbers = np.arange(len(spans)) - firsts.repeat(np.diff(firsts, append=len(spans)))
        bundle = self.corpus.vocabulary.bundle
        bundles = np.array([bundle(("nth", str(n + 1))) for n in range(numbers.max(initial=0) + 1)])
        layer = np.zeros(len(self.corpus), np.int32)
        layer[ranges(spans[:, 0], spans[:, 1])] = bundles[numbers].repeat(spans[:, 1] - spans[:, 0])
        return layer
