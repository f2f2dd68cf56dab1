"""Running the slots of a model over texts."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rapier.arrays import Bits
from rapier.matching.choice import CHOICE, choice_of, choose
from rapier.matching.planes import Planes
from rapier.matching.points import CANDIDATE, score_spans, trace_points
from rapier.matching.program import DEFAULTS, compile_slots
from rapier.results import Explanation, Fill, Reason
from rapier.rules import Model, Target, format_rule
from rapier.text import Analyzer, Corpus

DECIDING_RULES = 3  # The rules that a fill names.
_BATCH_CHARACTERS = 200_000
_RUN_TOKENS = 4_000  # A run's planes then stay in the processor's cache.
_MOST_BUNDLES = 400_000  # Past this, the vocabulary starts afresh, so that memory is bounded.


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 10
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _choices(targets: Sequence[Target], least: float | None) -> Any:
    rows = []
    for target in targets:
        # Rules without weights were accepted when they were learned or written.
        weighted = any(rule.weight is not None and rule.weight > 0 for rule in target.rules)
        settings = DEFAULTS | ({} if weighted else {"threshold": 0.0}) | dict(target.settings)
        rows.append(choice_of(settings if least is None else settings | {"threshold": least}))
    return np.array(rows, CHOICE)


class Extractor:
    """A compiled model. It remembers the words that it has met, and serves one thread at a time."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.targets = [target for target in model.targets if not target.arguments]
        self._names = [[t.rule_name(i) for i in range(len(t.rules))] for t in self.targets]
        self._choices: dict[float | None, Any] = {}
        self._found = np.empty(4096, CANDIDATE)
        self._lock = threading.Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._analyze = Analyzer(self.model.attributes(), self.model.classes)
        self._program = compile_slots(self.targets, self._analyze.vocabulary)
        self._planes = Planes(self._program, self._analyze.vocabulary)

    def extract(self, texts: Iterable[str], least: float | None = None) -> list[list[Fill]]:
        """Fill each text's slots. A `least` confidence replaces the slots' thresholds."""
        results: list[list[Fill]] = []
        for batch in batches(texts):
            fills: list[list[Fill]] = [[] for _ in batch]
            with self._lock:
                for document, fill, _, _ in self._run(batch, least, DECIDING_RULES):
                    fills[document].append(fill)
            results += fills
        return results

    def explain(self, text: str, least: float | None = None) -> list[Explanation]:
        """Explain each fill of a text, and the runner-up of each slot that stays empty."""
        every = max((len(target.rules) for target in self.targets), default=0)
        with self._lock:
            accepted = list(self._run([text], least, every))
            others = list(self._run([text], 0.0, every))
        explanations = []
        for target in self.targets:
            rows = [row for row in accepted if row[1].slot == target.name]
            runner_up = [row for row in others if row[1].slot == target.name][:1]
            for _, fill, total, trace in rows or runner_up:
                reasons = tuple(_reason(target, index, points) for index, points in trace)
                weighted = all(reason.points is not None for reason in reasons)
                points = round(total, 2) if weighted else None
                explanations.append(Explanation(fill, bool(rows), points, reasons))
        return explanations

    def candidates(self, planes: Bits) -> Any:
        program = self._program
        tables = (planes, program.steps, program.rules, program.slots)
        while (size := score_spans(*tables, self._found)) > len(self._found):
            self._found = np.empty(2 * size, CANDIDATE)
        return self._found[:size]

    def _run(
        self, texts: Sequence[str], least: float | None, traced: int
    ) -> Iterator[tuple[int, Fill, float, Iterable[tuple[int, float]]]]:
        """Yield each fill with its document, its points, and its rules' indices and points."""
        if self._analyze.vocabulary.size > _MOST_BUNDLES:
            self._start_afresh()
        if least not in self._choices:
            self._choices = {least: _choices(self.targets, least)}
        corpus, program = self._analyze(texts), self._program
        words = self._analyze.words.words.take(corpus.layers["words"])
        for first, last in _runs(corpus):
            bounds = corpus.tokens.bounds[first : last + 1]
            start, stop = bounds[0] - 1, bounds[-1]
            planes = self._planes(corpus, start, stop)
            found = self.candidates(planes)
            chosen = choose(found, bounds - start, words[start:stop], self._choices[least])
            rows, documents, confidences = chosen["row"], chosen["document"], chosen["confidence"]
            spans = found[rows]
            indices, points = trace_points(
                planes, program.steps, program.rules, program.slots, spans, traced
            )
            columns = zip(
                (documents + first).tolist(),
                spans["slot"].tolist(),
                corpus.tokens.starts[spans["start"] + start].tolist(),
                corpus.tokens.ends[spans["stop"] + (start - 1)].tolist(),
                confidences.round(3).tolist(),
                spans["points"].tolist(),
                indices.tolist(),
                points.tolist(),
                strict=True,
            )
            for document, slot, begin, end, confidence, total, rules, worths in columns:
                trace = [pair for pair in zip(rules, worths, strict=True) if pair[0] >= 0]
                names = tuple(self._names[slot][i] for i, w in trace[:DECIDING_RULES] if w > 0)
                text = texts[document][begin:end]
                fill = Fill(self.targets[slot].name, text, begin, end, confidence, names)
                yield document, fill, total, trace


def _runs(corpus: Corpus) -> Iterator[tuple[int, int]]:
    bounds, first = corpus.tokens.bounds.tolist(), 0
    for last in range(1, len(bounds)):
        if bounds[last] - bounds[first] >= _RUN_TOKENS or last == len(bounds) - 1:
            yield first, last
            first = last


def _reason(target: Target, index: int, points: float) -> Reason:
    rule = target.rules[index]
    worth = None if rule.weight is None else round(points, 2)
    return Reason(target.rule_name(index), format_rule(rule, worth=False), worth)
