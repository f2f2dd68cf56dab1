"""Fills and relations in one form: places in a record, each judged against the record's labels."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import attrs

from rapier.labels import as_written, locate, value_key
from rapier.results import Counts, Fill, Relation
from rapier.rules import Model
from slots.estimators import estimator_for, target_names
from slots.formats import Record
from slots.scoring.relations import pair_off

Verdict = Literal["right", "wrong", "missed", "unlabelled"]
Answers = Sequence[Fill] | Sequence[Relation]


class Part(NamedTuple):
    """A filler, whose `role` is "", or an argument. One that is not in the text has no length."""

    role: str
    text: str
    start: int
    end: int


@attrs.frozen(eq=False)
class Finding:
    """Something that a model found in a record, or that it missed there."""

    record: Record
    target: str
    parts: tuple[Part, ...]
    verdict: Verdict
    confidence: float | None = None
    rules: tuple[str, ...] = ()

    @property
    def key(self) -> Hashable:
        """What stays the same if another model finds the same thing in the same record."""
        return id(self.record), self.target, *((p.role, value_key(p.text)) for p in self.parts)


def run(model: Model, records: Sequence[Record]) -> list[Finding]:
    """Run a model, and judge what it finds for its own slots or relations."""
    found = estimator_for(model).extract([record.text for record in records])
    names = set(target_names(model))
    return [f for f in judge(records, found, model.has_relations) if f.target in names]


def judge(records: Sequence[Record], found: Sequence[Answers], relations: bool) -> list[Finding]:
    """Mark each answer right or wrong, and add the labels that no answer matches."""
    judged: Any = _judge_relations if relations else _judge_fills
    return [each for pair in zip(records, found, strict=True) for each in judged(*pair)]


def _judge_fills(record: Record, fills: Sequence[Fill]) -> Iterator[Finding]:
    template = as_written(record.text, record.fields) if record.fields else {}
    gold = {(slot, value_key(v)): v for slot, values in template.items() for v in values}
    found = {(fill.slot, value_key(fill.text)): fill for fill in reversed(fills)}
    for key, fill in reversed(found.items()):
        verdict = _verdict(record.fields is not None, key in gold)
        parts = (Part("", fill.text, fill.start, fill.end),)
        yield Finding(record, fill.slot, parts, verdict, fill.confidence, fill.rules)
    marked = {
        (span.slot, value_key(text := record.text[span.start : span.end])): (text, span)
        for span in reversed(record.spans or ())
    }
    for key, value in gold.items():
        if key not in found:
            text, span = marked.get(key, (value, None))
            part = Part("", text, span.start, span.end) if span else _located(record, "", text)
            yield Finding(record, key[0], (part,), "missed")


def _judge_relations(record: Record, relations: Sequence[Relation]) -> Iterator[Finding]:
    verdicts, left = pair_off(relations, record.relations or ())
    for relation, right in verdicts:
        yield relation_finding(record, relation, _verdict(record.relations is not None, right))
    for gold in left:
        yield attrs.evolve(relation_finding(record, gold, "missed"), confidence=None)


def relation_finding(record: Record, relation: Relation, verdict: Verdict) -> Finding:
    parts = tuple(
        _located(record, role, argument.text)
        if argument.start is None or argument.end is None
        else Part(role, argument.text, argument.start, argument.end)
        for role, argument in relation.args.items()
    )
    return Finding(record, relation.type, parts, verdict, relation.confidence, relation.rules)


def _verdict(labelled: bool, right: bool) -> Verdict:
    return "right" if right else "wrong" if labelled else "unlabelled"


def _located(record: Record, role: str, value: str) -> Part:
    start, end = next(iter(locate(record.text, value)), (0, 0))
    return Part(role, value, start, end)


def by_target(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.target, []).append(finding)
    return groups


def count(findings: Sequence[Finding]) -> Counts:
    verdicts = [finding.verdict for finding in findings]
    return Counts(verdicts.count("right"), verdicts.count("wrong"), verdicts.count("missed"))
