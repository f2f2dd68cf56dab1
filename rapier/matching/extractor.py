"""Running the slots of a model over texts."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from rapier.arrays import Floats, Ints, offsets
from rapier.matching.choice import CHOICE, choice_of
from rapier.matching.filling import CONFIDENCE, DOCUMENT, POINTS, RULES, SLOT, TOTAL, fill_slots
from rapier.matching.planes import Masks
from rapier.matching.points import FLOOR
from rapier.matching.program import DEFAULTS, compile_slots, gives_points
from rapier.results import Explanation, Fill, Reason
from rapier.rules import Model, Target, format_rule
from rapier.text import Analyzer

DECIDING_RULES = 3  # The rules that a fill names.
_BATCH_CHARACTERS = 2_000_000  # Each stage has to fetch its tables again for each batch.
_RUNNER_UP_FLOOR = -13.0
_MOST_MASK_BYTES = 80 << 20  # Past this too, the vocabulary starts afresh.


def batches(texts: Iterable[str], characters: int = 200_000) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 10
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _choices(targets: Sequence[Target], **overrides: object) -> Any:
    rows = []
    for target in targets:
        # Rules without weights were accepted when they were learned or written.
        unscored = {} if gives_points(target) else {"threshold": 0.0}
        rows.append(choice_of(DEFAULTS | unscored | dict(target.settings) | overrides))
    return np.array(rows, CHOICE)


class Extractor:
    """A compiled model. It remembers the words that it has met, and serves one thread at a time."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.targets = [target for target in model.targets if not target.arguments]
        self._slots = [target.name for target in self.targets]
        self._first_rules = offsets([len(target.rules) for target in self.targets])
        names = [t.rule_name(index) for t in self.targets for index in range(len(t.rules))]
        self._names = np.array([*names, ""], object)
        self._learned = _choices(self.targets)
        self._lock = threading.Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._analyze = Analyzer(self.model.attributes(), self.model.classes)
        self._program = compile_slots(self.targets, self._analyze.vocabulary)
        self._masks = Masks(self._program, self._analyze.vocabulary)

    def extract(self, texts: Iterable[str], least: float | None = None) -> list[list[Fill]]:
        """Fill each text's slots. A `least` confidence replaces the slots' thresholds."""
        results, choices = list[list[Fill]](), self._choices(least)
        for batch in batches(texts, _BATCH_CHARACTERS):
            fills: list[list[Fill]] = [[] for _ in batch]
            for document, fill in self._fills(batch, *self._run(batch, choices)):
                fills[document].append(fill)
            results += fills
        return results

    def explain(self, text: str, least: float | None = None) -> list[Explanation]:
        """Explain each fill of a text, and the runner-up of each slot that stays empty."""
        every = max([DECIDING_RULES, *(len(target.rules) for target in self.targets)])
        runs = [self._run([text], self._choices(least), every)]
        filled = set(runs[0][0][:, SLOT].tolist())
        if len(filled) < len(self.targets):
            best = _choices(self.targets, threshold=0.0, values="one")
            runs.append(self._run([text], best, every, _RUNNER_UP_FLOOR))
        explanations = []
        for slot, target in enumerate(self.targets):
            accepted = slot in filled
            integers, floats = runs[not accepted]
            rows = np.flatnonzero(integers[:, SLOT] == slot)
            fills = self._fills([text], integers[rows], floats[rows])
            for row, (_, fill) in zip(rows, fills, strict=True):
                columns = integers[row, RULES:].tolist(), floats[row, POINTS:].tolist()
                trace = zip(*columns, strict=True)
                reasons = tuple(_reason(target, *pair) for pair in trace if pair[0] >= 0)
                weighted = all(reason.points is not None for reason in reasons)
                points = round(float(floats[row, TOTAL]), 2) if weighted else None
                explanations.append(Explanation(fill, accepted, points, reasons))
        return explanations

    def _choices(self, least: float | None) -> Any:
        return self._learned if least is None else _choices(self.targets, threshold=least)

    def _run(
        self,
        texts: Sequence[str],
        choices: Any,
        traced: int = DECIDING_RULES,
        floor: float = FLOOR,
    ) -> tuple[Ints, Floats]:
        with self._lock:
            vocabulary = self._analyze.vocabulary
            if vocabulary.full or 8 * self._masks.width * vocabulary.size > _MOST_MASK_BYTES:
                self._start_afresh()
            corpus = self._analyze(texts)
            layers, words = np.array(list(corpus.layers.values())), self._analyze.words.words
            model = self._program, choices, self._masks()
            return fill_slots(*model, corpus.tokens, layers, words, floor, traced)

    def _fills(
        self, texts: Sequence[str], integers: Ints, floats: Floats
    ) -> Iterator[tuple[int, Fill]]:
        """Pair each fill with its document, a column at a time, since that is quickest."""
        documents, slots, begins, ends = integers[:, DOCUMENT:RULES].T.tolist()
        helped = floats[:, POINTS : POINTS + DECIDING_RULES] > 0
        rules = (
            integers[:, RULES : RULES + DECIDING_RULES] + self._first_rules[integers[:, SLOT, None]]
        )
        names = list(zip(*self._names[rules].T.tolist(), strict=True))
        if not helped.all():
            names = [
                every[:count] for every, count in zip(names, helped.sum(1).tolist(), strict=True)
            ]
        fields = zip(
            map(self._slots.__getitem__, slots),
            [texts[d][begin:end] for d, begin, end in zip(documents, begins, ends, strict=True)],
            begins,
            ends,
            floats[:, CONFIDENCE].tolist(),
            names,
            strict=True,
        )
        return zip(documents, map(tuple.__new__, repeat(Fill), fields), strict=True)


def _reason(target: Target, index: int, points: float) -> Reason:
    rule = target.rules[index]
    worth = None if rule.weight is None else round(points, 2)
    return Reason(target.rule_name(index), format_rule(rule, worth=False), worth)
