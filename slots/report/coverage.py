"""What each rule matches on its own, and how much of that is right."""

import functools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from rapier.arrays import Flags, Ints, kernel, offsets
from rapier.labels import align
from rapier.learning.task import examples_of
from rapier.matching import Matcher
from rapier.matching.program import DEFAULTS
from rapier.results import Relation
from rapier.rules import ANY, Model, Rule, Target
from rapier.text import Analyzer
from slots.formats import Record
from slots.relations.extractor import RelationExtractor, arguments_at
from slots.relations.judging import Judgement
from slots.scoring.findings import Finding, Part, Verdict, relation_finding
from slots.scoring.relations import same_relation

EXAMPLES = 2  # Of each verdict.
_CHARACTERS = 400_000  # Of labelled text: enough to judge a rule by, and quick to go through.
_FEWEST_RECORDS = 100


@attrs.frozen
class Coverage:
    """A rule matches `right` of the `labels`, and `wrong` other places in labelled records."""

    rule: Rule
    name: str
    right: int
    wrong: int
    labels: int
    examples: tuple[Finding, ...]


def sample(records: Sequence[Record]) -> list[Record]:
    """Return the records to measure rules on: labelled ones, and a few others if those are few."""
    labelled = [record for record in records if record.labelled]
    others = [record for record in records if not record.labelled]
    chosen = labelled + others[: max(0, _FEWEST_RECORDS - len(labelled))]
    sizes = np.cumsum([len(record.text) for record in chosen])
    return chosen[: int(sizes.searchsorted(_CHARACTERS)) + 1]


class Survey:
    """Measures the rules of one model on some records, one slot or relation at a time."""

    def __init__(self, model: Model, records: Sequence[Record]) -> None:
        self.model, self.records = model, records
        self._texts = [record.text for record in records]

    def __call__(self, target: Target) -> list[Coverage]:
        return self._relation(target) if target.arguments else self._slot(target)

    @functools.cached_property
    def _matcher(self) -> Matcher:
        return Matcher(Analyzer(self.model.attributes(), self.model.classes)(self._texts))

    @functools.cached_property
    def _judgements(self) -> dict[str, Judgement]:
        return {each.target.name: each for each in RelationExtractor(self.model).judge(self._texts)}

    def _relation(self, target: Target) -> list[Coverage]:
        """Measure rules on the combinations of mentions that the relation considers."""
        if target.name not in self._judgements:  # It only feeds other relations.
            rules = enumerate(target.rules)
            return [Coverage(rule, target.rule_name(at), 0, 0, 0, ()) for at, rule in rules]
        candidates = self._judgements[target.name].candidates
        labels = [
            [r for r in each.relations or () if r.type == target.name] for each in self.records
        ]
        labelled = np.array([record.relations is not None for record in self.records], np.bool_)
        documents, firsts = candidates.documents, offsets(list(map(len, labels)))

        def relation(row: int) -> Relation:
            return Relation(target.name, arguments_at(candidates, row))

        label = np.full(len(candidates), -1)
        for row in np.flatnonzero(np.diff(firsts)[documents]).tolist():
            found = relation(row)
            for number, gold in enumerate(labels[documents[row]], firsts[documents[row]]):
                if _is_part(found, gold):
                    label[row] = number
        rows = []
        for index, rule in enumerate(target.rules):
            matches = np.unique(candidates.matched(rule))
            right, others = matches[label[matches] >= 0], matches[label[matches] < 0]
            groups = _by_verdict(right, others, labelled[documents[others]])
            examples = tuple(
                attrs.evolve(
                    relation_finding(self.records[documents[row]], relation(row), verdict),
                    confidence=None,
                )
                for verdict, group in groups.items()
                for row in _spread(group)
            )
            counts = len(set(label[right])), len(groups["wrong"]), int(firsts[-1])
            rows.append(Coverage(rule, target.rule_name(index), *counts, examples))
        return rows

    def _slot(self, target: Target) -> list[Coverage]:
        matcher, corpus = self._matcher, self._matcher.corpus
        templates = [{target.name: (r.fields or {}).get(target.name)} for r in self.records]
        labels = align(self._texts, templates, [record.spans for record in self.records])
        gold = examples_of(corpus, labels, target.name)
        labelled = np.array([record.fields is not None for record in self.records], np.bool_)
        candidates = self._candidates(target)
        rows = []
        for index, rule in enumerate(target.rules):
            if rule.weight is None:
                matches = matcher.find(rule)
            else:
                matches = candidates[matcher.counts(rule, candidates) > 0]
            hit = matcher.counts(rule, gold.spans) > 0
            right = gold.spans[hit]
            # A weighted rule may leave the filler's extent to others, so its overlapping
            # matches are one place.
            if rule.weight is None:
                others = matches[~np.isin(_numbered(matches), _numbered(right))]
            else:
                others = matches[~_overlaps(matches, right)]
                others = others[_apart(others)]
            groups = _by_verdict(right, others, labelled[corpus.documents[others[:, 0]]])
            examples = tuple(
                self._example(target, start, stop, verdict)
                for verdict, group in groups.items()
                for start, stop in _spread(group)
            )
            counts = len(set(gold.values[hit])), len(groups["wrong"]), len(set(gold.values))
            rows.append(Coverage(rule, target.rule_name(index), *counts, examples))
        return rows

    def _candidates(self, target: Target) -> Ints:
        """Return the spans that a slot's settings let weighted rules give points to."""
        if all(rule.weight is None for rule in target.rules):
            return np.empty((0, 2), np.int64)
        lengths: Any = target.settings.get("length", DEFAULTS["length"])
        spans = self._matcher.find(Rule(((), (ANY.repeated(lengths[0], lengths[-1]),), ())))
        return spans[np.lexsort((-spans[:, 0], spans[:, 1]))]

    def _example(self, target: Target, start: int, stop: int, verdict: Verdict) -> Finding:
        corpus = self._matcher.corpus
        part = Part("", corpus.text(start, stop), *corpus.characters(start, stop))
        return Finding(self.records[corpus.documents[start]], target.name, (part,), verdict)


def _by_verdict(right: Ints, others: Ints, labelled: Flags) -> dict[Verdict, Ints]:
    return {"right": right, "wrong": others[labelled], "unlabelled": others[~labelled]}


def _spread(matches: Ints) -> Ints:
    return matches[:: max(1, len(matches) // EXAMPLES)][:EXAMPLES]


def _is_part(found: Relation, gold: Relation) -> bool:
    """One rule of a case frame may find only some of an event's arguments."""
    shared = {role: gold.args[role] for role in found.args if role in gold.args}
    return same_relation(found, attrs.evolve(gold, args=shared))


def _numbered(spans: Ints) -> Ints:
    return spans[:, 0].astype(np.int64) << 32 | spans[:, 1]


def _overlaps(spans: Ints, others: Ints) -> Flags:
    """Say which spans overlap any of the others, which are in order of their starts."""
    reach = np.maximum.accumulate(np.append(0, others[:, 1]))
    overlaps: Flags = reach[others[:, 0].searchsorted(spans[:, 1])] > spans[:, 0]
    return overlaps


@kernel
def _apart(spans: Ints) -> Flags:
    """Choose as many spans as can be had without overlap. They are in order of their stops."""
    chosen, reach = np.zeros(len(spans), np.bool_), 0
    for row in range(len(spans)):
        if spans[row, 0] >= reach:
            chosen[row], reach = True, spans[row, 1]
    return chosen
