"""Tuples as users see them: stretches of their own texts."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rapier.base import checked_texts
from rapier.matching.extractor import batches
from rapier.results import Argument
from rapier.text import Analyzer, Corpus
from slots.openie.spans import KINDS, Tuples, find_tuples


class Extraction(NamedTuple):
    """A tuple. `kind` is one of `KINDS`, and `sentence` is a start and an end in the text."""

    arg1: Argument
    predicate: Argument
    arg2: Argument
    confidence: float
    kind: str
    sentence: tuple[int, int]

    def carb_row(self, text: str) -> str:
        """Return the sentence, confidence, relation and arguments, apart by tabs."""
        relation = f"be {self.predicate.text}" if self.kind == "noun" else self.predicate.text
        sentence = text[self.sentence[0] : self.sentence[1]]
        cells = (sentence, str(self.confidence), relation, self.arg1.text, self.arg2.text)
        return "\t".join([" ".join(cell.split()) for cell in cells])


def extract_tuples(texts: Iterable[str], min_confidence: float = 0) -> list[list[Extraction]]:
    """Return each text's tuples, in order of position."""
    return list(stream_tuples(checked_texts(texts), min_confidence))


def stream_tuples(texts: Iterable[str], min_confidence: float = 0) -> Iterator[list[Extraction]]:
    """Yield each text's tuples, holding only a batch at a time."""
    analyze = Analyzer(["word"])
    for batch in batches(texts):
        if analyze.vocabulary.full:
            analyze = Analyzer(["word"])
        corpus = analyze(batch)
        found = find_tuples(corpus, whole=True)
        sure = found.confidences >= min_confidence
        yield from _as_extractions(corpus, Tuples._make(column[sure] for column in found))


def _as_extractions(corpus: Corpus, found: Tuples) -> list[list[Extraction]]:
    spans = np.concatenate((found.fields, found.sentences[:, None]), axis=1)
    ends = corpus.tokens.ends[spans[..., 1] - 1]
    starts = np.where(spans[..., 0] < spans[..., 1], corpus.tokens.starts[spans[..., 0]], ends)
    rows = np.column_stack((corpus.documents[found.sentences[:, 0]], found.kinds, starts, ends))
    results: list[list[Extraction]] = [[] for _ in corpus.texts]
    for row, confidence in zip(rows.tolist(), found.confidences.tolist(), strict=True):
        document, kind, start1, start, start2, first, end1, end, end2, last = row
        text = corpus.texts[document]
        arg1 = Argument(text[start1:end1], start1, end1)
        predicate = Argument(text[start:end], start, end)
        arg2 = Argument(text[start2:end2], start2, end2)
        extraction = Extraction(arg1, predicate, arg2, confidence, KINDS[kind], (first, last))
        results[document].append(extraction)
    return results


def as_spans(corpus: Corpus, extractions: Sequence[Sequence[Extraction]]) -> Tuples:
    """Turn each text's tuples into spans of the corpus's tokens."""
    spans, confidences, kinds = [], [], []
    for document, found in enumerate(extractions):
        for each in sorted(found, key=lambda each: each.sentence):
            for start, end in [*((part.start, part.end) for part in each[:3]), each.sentence]:
                first, stop = corpus.span(document, start or 0, end or 0)
                spans.append((first, first if start == end else stop))
            confidences.append(each.confidence)
            kinds.append(KINDS.index(each.kind))
    table = np.array(spans, np.int64).reshape(-1, 4, 2)
    return Tuples(table[:, :3], table[:, 3], np.array(confidences), np.array(kinds, np.int64))
