"""The outer loop of classic RAPIER: replacing specific rules by general ones, slot by slot."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from rapier.arrays import Flags
from rapier.learning.classic.coverage import Coverage, Patterns
from rapier.learning.classic.metric import metric
from rapier.learning.classic.pairs import Pairs
from rapier.learning.classic.search import Settings, best_generalization
from rapier.learning.classic.values import remembered
from rapier.learning.task import Examples, Learned, Options, TrainingSet
from rapier.rules import Rule, Target

# Two tokens share the other attributes (line, zone, count) mostly by chance.
_ATTRIBUTES = frozenset(("word", "tag", "class", "shape", "before", "after"))
_FEW_EXAMPLES = 20
_BROAD = 0.25  # A rule with this share of the examples will find their values again unaided.
_ONE_VALUE = 0.9  # If this share of the filled documents has one value, only the best is given.
_ENOUGH_DOCUMENTS = 10
_GAIN_PER_ERROR = 2  # A rule must cover more new examples than this for each of its errors.
_STEPS = 100  # Of progress, for each slot.


class _Found(NamedTuple):
    """A rule, and the examples that it matches."""

    patterns: Patterns
    hits: Flags


def learn(data: TrainingSet, options: Options, settings: Settings | None = None) -> Learned:
    """Learn unweighted rules for each slot, most confident first."""
    targets = []
    for done, slot in enumerate(data.examples):

        def report(share: float, done: int = done, slot: str = slot) -> None:
            steps = int(_STEPS * (done + share))
            options.progress(f"Learning {slot}", steps, _STEPS * len(data.examples))

        targets.append(_learn_slot(data, slot, options, settings or Settings(), report))
        report(1)
    return Learned(tuple(targets))


def _learn_slot(
    data: TrainingSet,
    slot: str,
    options: Options,
    settings: Settings,
    report: Callable[[float], None],
) -> Target:
    corpus, examples = data.corpus, data.examples[slot]
    coverage = Coverage(data.matcher, examples)
    attributes = data.attributes & _ATTRIBUTES
    pairs = Pairs(corpus, examples, attributes, settings.context, random.Random(options.seed))
    found = _compress(examples, pairs, coverage, settings, report)
    if len(examples.spans) >= _FEW_EXAMPLES:
        found += _compress(examples, pairs, coverage, _for_fallbacks(settings, examples))
    if "word" in attributes:
        unsure = examples.marked.copy()
        for rule in found:
            if rule.hits.sum() >= max(_BROAD * len(unsure), _FEW_EXAMPLES):
                unsure &= ~_same_values(examples, rule.hits)
        values = remembered(corpus, examples.spans[unsure], coverage)
        found += [_Found(patterns, coverage.hits(patterns)) for patterns in values]
    chosen = dict.fromkeys(rule.patterns for rule in _within(options.max_rules, found))
    rules = sorted((_rule(each, coverage) for each in chosen), key=lambda rule: -rule.confidence)
    return Target(slot, tuple(rules), {"values": "one"} if _has_one_value(data, examples) else {})


def _compress(
    examples: Examples,
    pairs: Pairs,
    coverage: Coverage,
    settings: Settings,
    report: Callable[[float], None] = lambda share: None,
) -> list[_Found]:
    """Return general rules. The examples that are `left` stand for their most specific rules."""
    left, failures = examples.marked.copy(), 0
    support = settings.support or max(2, round(math.sqrt(len(left)) / 3))
    rules: list[_Found] = []
    for _ in range(settings.rounds):
        if failures == settings.failures or not left.any():
            break
        report(1 - left.sum() / examples.marked.sum())
        drawn = pairs.draw(left, [rule.patterns for rule in rules], settings.pairs)
        best = best_generalization(drawn, coverage, settings, support)
        failures += 1
        if not best or best.right - best.wrong <= settings.purity * (best.right + best.wrong):
            continue
        hits = coverage.hits(best.patterns)
        if (hits & left).sum() > _GAIN_PER_ERROR * best.wrong:
            rules = [rule for rule in rules if (rule.hits & ~hits).any()]
            rules.append(_Found(best.patterns, hits))
            left &= ~_same_values(examples, hits)
            failures = 0
    return rules


def _for_fallbacks(settings: Settings, examples: Examples) -> Settings:
    """Ask for a few broad rules that may err, to answer where the exact ones find nothing."""
    support = max(8, len(examples.spans) // 10)
    return attrs.evolve(settings, support=support, purity=0.4, failures=3, rounds=10)


def _same_values(examples: Examples, hits: Flags) -> Flags:
    """A value is found once any of its occurrences in its document is."""
    return np.isin(examples.values, examples.values[hits])


def _within(most: int | None, rules: list[_Found]) -> list[_Found]:
    """Keep to `most` rules, taking each time the one that adds the most examples."""
    if most is None or len(rules) <= most:
        return rules
    hits = np.array([rule.hits for rule in rules])
    kept: list[_Found] = []
    while len(kept) < most and hits.any():
        best = hits.sum(1).argmax()
        kept.append(rules[best])
        hits &= ~rules[best].hits
    return kept


def _rule(patterns: Patterns, coverage: Coverage) -> Rule:
    right, wrong = coverage.count(patterns)
    confidence = min(0.999, round(2 ** -metric(patterns, right, wrong), 3))
    return Rule(patterns, confidence=confidence, note=f"{right} right, {wrong} wrong")


def _has_one_value(data: TrainingSet, examples: Examples) -> bool:
    _, firsts = np.unique(examples.values, return_index=True)
    _, counts = np.unique(data.corpus.documents[examples.spans[firsts, 0]], return_counts=True)
    return len(counts) >= _ENOUGH_DOCUMENTS and bool((counts == 1).mean() >= _ONE_VALUE)
