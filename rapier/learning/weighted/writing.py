"""A fitted scorecard as rules, with a WordNet class in place of words where one will do."""

import attrs
import numpy as np

from rapier.learning.lgg import common_class
from rapier.learning.task import TrainingSet
from rapier.learning.weighted.families import Family
from rapier.learning.weighted.proposals import BIAS, Proposals
from rapier.learning.weighted.scorecard import Scorecard
from rapier.rules import Rule, item

_LEAST_PURITY = 0.8  # The share of a class's tokens in training that its words must make up.


def rules_of(data: TrainingSet, proposals: Proposals, card: Scorecard) -> list[Rule]:
    members: dict[int, list[int]] = {}
    for proposal in np.flatnonzero(card.numbers > BIAS).tolist():
        members.setdefault(int(card.numbers[proposal]), []).append(proposal)
    rules = []
    for number, weight in enumerate(card.weights.astype(np.float64).round(2).tolist()):
        if weight and number in members:
            rule = _by_class(data, proposals, members[number]) or proposals.rule(members[number])
            rules.append(attrs.evolve(rule, weight=weight))
    return rules


def _by_class(data: TrainingSet, proposals: Proposals, members: list[int]) -> Rule | None:
    """Generalise a rule on several words to their nearest class, if training has few others."""
    family = proposals.kind(members[0])
    if len(members) < 2 or "class" not in data.attributes or not isinstance(family, Family):
        return None
    (offset, attribute), *others = family.terms
    if attribute != "word" or others or family.region:
        return None
    words, classes = [], []
    for member in members:
        symbols = data.corpus.symbols_at(proposals.place(member) + offset)
        words.append(dict(symbols)["word"])
        classes.append([value for name, value in symbols if name == "class"])
        if not set(classes[0]).intersection(*classes[1:]):
            return None
    if not (name := common_class(classes)):
        return None
    narrow, wide = (data.matcher.plane(e) for e in (item("word", *words), item("class", name)))
    if (
        np.bitwise_count(narrow & wide).sum()
        < _LEAST_PURITY * np.bitwise_count(narrow | wide).sum()
    ):
        return None
    return Family(family.site, ((offset, "class"),)).rule([[name]])
