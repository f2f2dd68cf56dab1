"""Running the relations of a model over texts."""

import itertools
import threading
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import attrs
import numpy as np

from rapier.arrays import Ints
from rapier.errors import RapierWarning
from rapier.matching.extractor import DECIDING_RULES, Extractor, batches
from rapier.results import Argument, Reason, Relation
from rapier.rules import Model, Target, format_rule
from rapier.text import Analyzer, Corpus
from slots.relations.assembly import Records
from slots.relations.candidates import Candidates, candidates_of
from slots.relations.judging import Judgement, judge
from slots.relations.labels import Place
from slots.relations.scene import Given, scene_of

_BATCHES = 3  # Taken together, since each rule has a fixed cost for each batch.


@attrs.frozen
class RelationExplanation:
    """Why a relation was found or, if it is not `accepted`, what the runner-up had for it."""

    relation: Relation
    accepted: bool
    points: float | None
    reasons: tuple[Reason, ...]


def entities_in(corpus: Corpus, finder: Extractor) -> dict[str, Ints]:
    """Return the spans of each slot's values, at every place where their documents repeat them."""
    spans: dict[str, list[Place]] = defaultdict(list)
    for document, fills in enumerate(finder.extract(corpus.texts)):
        text = corpus.texts[document]
        for fill in fills:
            at = text.find(fill.text)
            while at >= 0:
                span = corpus.span(document, at, at + len(fill.text))
                if corpus.characters(*span) == (at, at + len(fill.text)):
                    spans[fill.slot].append(span)
                at = text.find(fill.text, at + 1)
    return {slot: np.array(found) for slot, found in spans.items()}


def _arguments(candidates: Candidates, spans: Ints) -> list[dict[str, Argument]]:
    """Return the arguments of each row of `spans`, with their texts and offsets."""
    corpus, found = candidates.scene.corpus, [dict[str, Argument]() for _ in range(len(spans))]
    for column, name in enumerate(candidates.arguments):
        rows = np.flatnonzero(spans[:, column, 0] >= 0)
        starts, stops = spans[rows, column].T
        firsts, lasts = corpus.tokens.starts[starts], corpus.tokens.ends[stops - 1]
        columns = (each.tolist() for each in (rows, corpus.documents[starts], firsts, lasts))
        for row, document, first, last in zip(*columns, strict=True):
            found[row][name] = Argument(corpus.texts[document][first:last], first, last)
    return found


def arguments_at(candidates: Candidates, row: int) -> dict[str, Argument]:
    return _arguments(candidates, candidates.spans[row : row + 1])[0]


def _awaited(target: Target) -> set[str]:
    constraints = (c for element in target.elements() for c in element.constraints)
    return {value for c in constraints if c.attribute == "found" for value in c.values}


def _marks(target: Target) -> set[str]:
    return {f"{target.name}.{role}" for role in target.arguments}


def restricted(model: Model, names: Collection[str]) -> Model:
    """Return a model that gives only these relations, and silently runs those that they need."""
    kept: list[Target] = []
    for target in reversed(model.targets):
        if target.name in names or not target.arguments:
            kept.append(target)
        elif any(_marks(target) & _awaited(later) for later in kept):
            kept.append(attrs.evolve(target, settings={**target.settings, "output": "no"}))
    return attrs.evolve(model, targets=tuple(reversed(kept)))


def _check_order(targets: Sequence[Target]) -> None:
    marks: set[str] = set()
    for target in targets:
        if lacking := _awaited(target) - marks:
            message = (
                f"Rules of {target.name} ask for found={min(lacking)}, which no relation above it "
                "gives. Restore that relation, with output=no if it is not wanted, or train again."
            )
            warnings.warn(message, RapierWarning, stacklevel=2)
        marks |= _marks(target)


class RelationExtractor:
    """A model ready to run. It remembers the words that it has met."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._targets = [target for target in model.targets if target.arguments]
        self._attributes = attrs.evolve(model, targets=tuple(self._targets)).attributes()
        slots = tuple(target for target in model.targets if not target.arguments)
        self._finder = Extractor(attrs.evolve(model, targets=slots)) if slots else None
        _check_order(self._targets)
        self._awaited = {value for target in self._targets for value in _awaited(target)}
        self._analyze = Analyzer(self._attributes, model.classes)
        self._lock = threading.Lock()

    def judge(self, texts: Sequence[str], tuples: Given | None = None) -> Iterator[Judgement]:
        """Judge each relation's candidates, in the model's order: each sees the earlier finds."""
        if self._analyze.vocabulary.full:
            self._analyze = Analyzer(self._attributes, self.model.classes)
        corpus = self._analyze(texts)
        types = (kind for target in self._targets for kind in target.types.values())
        scene = scene_of(corpus, self._attributes, types, tuples)
        if self._finder:
            scene = scene.marked("entity", entities_in(corpus, self._finder))
        for target in self._targets:
            judgement = judge(target, candidates_of(scene, target))
            if target.settings.get("output") != "no":
                yield judgement
            if wanted := _marks(target) & self._awaited:
                marks = judgement.records().marks(target.name, target.arguments)
                scene = scene.marked("found", {value: marks[value] for value in sorted(wanted)})

    def extract(
        self, texts: Iterable[str], least: float | None = None, tuples: Given | None = None
    ) -> list[list[Relation]]:
        """Find each text's relations. A `least` confidence replaces the thresholds."""
        results: list[list[Relation]] = []
        parts = batches(texts)
        while batch := [text for part in itertools.islice(parts, _BATCHES) for text in part]:
            found: list[list[Relation]] = [[] for _ in batch]
            given = None if tuples is None else tuples[len(results) : len(results) + len(batch)]
            with self._lock:
                for judgement in self.judge(batch, given):
                    records = judgement.records(least)
                    documents = judgement.candidates.documents[records.weakest].tolist()
                    for at, relation in zip(documents, _relations(judgement, records), strict=True):
                        found[at].append(relation)
            results += found
        return results

    def explain(
        self, text: str, least: float | None = None, tuples: Given | None = None
    ) -> list[RelationExplanation]:
        """Explain each relation of a text, and the runner-up of each type that has none."""
        explanations = []
        with self._lock:
            for judgement in self.judge([text], tuples):
                records = judgement.records(least)
                if not (accepted := bool(records)):
                    records = judgement.records(0)
                    records = records.only(np.arange(len(records)) == 0)
                sums = judgement.points[records.weakest].round(2).tolist()
                told = _relations(judgement, records), _counted(judgement, records)
                for points, found, counts in zip(sums, *told, strict=True):
                    reasons = _reasons(judgement.target, counts)
                    total = None if any(r.points is None for r in reasons) else points
                    explanations.append(RelationExplanation(found, accepted, total, reasons))
        return explanations


def _worths(target: Target) -> np.ndarray:
    """Rank the rules: those that vouch alone come before any weight."""
    return np.array([1e9 * r.confidence if r.weight is None else r.weight for r in target.rules])


def _counted(judgement: Judgement, records: Records) -> Ints:
    """Say how often each rule (a column) counted for each record."""
    counts = judgement.rules_of(records.rows)
    if len(counts) == len(records):
        return counts
    return np.maximum.reduceat(counts, records.bounds[:-1])


def _relations(judgement: Judgement, records: Records) -> Iterator[Relation]:
    target, worths = judgement.target, _worths(judgement.target)
    ranked = np.argsort(-worths, kind="stable")[: (worths > 0).sum()]
    rows, columns = _counted(judgement, records)[:, ranked].nonzero()
    every = np.array([target.rule_name(index) for index in ranked.tolist()], object)
    deciding = np.arange(len(rows)) - rows.searchsorted(rows) < DECIDING_RULES
    names = every[columns[deciding]].tolist()
    bounds = itertools.pairwise(rows[deciding].searchsorted(np.arange(len(records) + 1)).tolist())
    confidences = judgement.confidences[records.weakest].round(3).tolist()
    arguments = _arguments(judgement.candidates, records.spans)
    for args, confidence, (low, high) in zip(arguments, confidences, bounds, strict=True):
        yield Relation(target.name, args, confidence, tuple(names[low:high]))


def _reasons(target: Target, counts: Ints) -> tuple[Reason, ...]:
    reasons = []
    for index in np.argsort(-abs(_worths(target)), kind="stable").tolist():
        if count := int(counts[index]):
            rule = target.rules[index]
            points = None if rule.weight is None else round(count * rule.weight, 2)
            reasons.append(Reason(target.rule_name(index), format_rule(rule, worth=False), points))
    return tuple(reasons)
