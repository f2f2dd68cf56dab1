"""What each rule matches on its own, and how much of that is right."""

import functools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from rapier.arrays import Flags, Ints
from rapier.labels import align
from rapier.learning.task import examples_of
from rapier.matching import Matcher
from rapier.matching.program import DEFAULTS
from rapier.rules import ANY, REST, Model, Rule, Target
from rapier.text import Analyzer
from slots.estimators import estimator_for
from slots.formats import Record
from slots.scoring.findings import Finding, Part, Verdict, count, judge

EXAMPLES = 2  # Of each verdict.
_CHARACTERS = 400_000  # Of labelled text: enough to judge a rule by, and quick to go through.
_FEWEST_RECORDS = 30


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
    def _relations(self) -> list[Finding]:
        estimator = estimator_for(self.model, 0.01)
        return judge(self.records, estimator.extract(self._texts), relations=True)

    def _relation(self, target: Target) -> list[Coverage]:
        """Credit a rule with the relations that it is among the deciding rules of."""
        findings = [finding for finding in self._relations if finding.target == target.name]
        total = count(findings)
        rows = []
        for index, rule in enumerate(target.rules):
            name = target.rule_name(index)
            own = [finding for finding in findings if name in finding.rules]
            examples = tuple(
                finding
                for verdict in ("right", "wrong", "unlabelled")
                for finding in [f for f in own if f.verdict == verdict][:EXAMPLES]
            )
            right, wrong, _ = attrs.astuple(count(own))
            rows.append(Coverage(rule, name, right, wrong, total.right + total.missed, examples))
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
                others = _first_of_runs(matches[~_overlaps(matches, right)])
            judged = labelled[corpus.documents[others[:, 0]]]
            examples = (
                *self._examples(target, right, "right"),
                *self._examples(target, others[judged], "wrong"),
                *self._examples(target, others[~judged], "unlabelled"),
            )
            counts = len(set(gold.values[hit])), int(judged.sum()), len(set(gold.values))
            rows.append(Coverage(rule, target.rule_name(index), *counts, examples))
        return rows

    def _candidates(self, target: Target) -> Ints:
        """Return the spans that a slot's settings let weighted rules give points to."""
        if all(rule.weight is None for rule in target.rules):
            return np.empty((0, 2), np.int64)
        settings: dict[str, Any] = {"first": ANY, "inside": ANY, "last": ANY, **DEFAULTS}
        settings |= target.settings
        lengths = settings["length"]
        filler = settings["first"], settings["inside"].repeated(lengths[0] - 1, lengths[-1] - 1)
        spans = self._matcher.find(Rule(((), filler, ())))
        return spans[self._matcher.counts(Rule(((), (REST, settings["last"]), ())), spans) > 0]

    def _examples(self, target: Target, spans: Ints, verdict: Verdict) -> list[Finding]:
        corpus = self._matcher.corpus
        examples = []
        for start, stop in spans[:: max(1, len(spans) // EXAMPLES)][:EXAMPLES]:
            part = Part("", corpus.text(start, stop), *corpus.characters(start, stop))
            record = self.records[corpus.documents[start]]
            examples.append(Finding(record, target.name, (part,), verdict))
        return examples


def _numbered(spans: Ints) -> Ints:
    return spans[:, 0].astype(np.int64) << 32 | spans[:, 1]


def _overlaps(spans: Ints, others: Ints) -> Flags:
    """Say which spans overlap any of the others, which are in order of their starts."""
    reach = np.maximum.accumulate(np.append(0, others[:, 1]))
    overlaps: Flags = reach[others[:, 0].searchsorted(spans[:, 1])] > spans[:, 0]
    return overlaps


def _first_of_runs(spans: Ints) -> Ints:
    reach = np.maximum.accumulate(np.append(0, spans[:, 1]))
    return spans[spans[:, 0] >= reach[:-1]]
