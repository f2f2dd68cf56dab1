"""ExDisco: good patterns mark relevant texts, and relevant texts point to more good patterns."""

import re
from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from rapier.arrays import Floats
from rapier.errors import NotationError, RapierError
from rapier.learning.autoslog import concept_node
from rapier.lexicon.wordnet import wordnet
from rapier.matching.extractor import Extractor
from rapier.rules import Model, Rule, parse_rule
from slots.discovery.answers import SLOT, answered, keep, reject, with_rule
from slots.discovery.patterns import Pattern, Survey, label_of

# A pattern in more than this share of the texts says little of the topic, unless they are few.
_COMMON, _FEW = 0.1, 10
_ROUNDS = 200
_LABEL = re.compile(r"<(\w+)>\s*([^<>\[\]]+)|([^<>\[\]]+?)\s*<\w+>")
_BE = re.compile(r"^(?:is|are|was|were|been|ha(?:s|d|ve) been) ")


def seeded(model: Model, seeds: Iterable[str], survey: Survey) -> Model:
    """Add seeds such as "victim: <subj> was kidnapped", "murder of <np>" or a rule in notation."""
    for seed in seeds:
        slot, colon, rest = seed.partition(":")
        if not colon or "<" in slot or "[" in slot:
            slot, rest = SLOT, seed
        rule = attrs.evolve(_seed_rule(rest.strip(), survey), by_hand=True, note="seed")
        model = with_rule(model, slot.strip(), rule)
    return model


def _seed_rule(seed: str, survey: Survey) -> Rule:
    found = _LABEL.fullmatch(seed)
    if not found:
        try:
            return parse_rule(seed)
        except NotationError as error:
            raise RapierError(
                f"The seed {seed!r} is neither a pattern, such as '<subj> was kidnapped', "
                f"nor a rule: {error.problem}"
            ) from None
    attribute = "subject_of" if found[1] else "object_of"
    words = _BE.sub("be ", " ".join((found[2] or found[3]).lower().split()))
    if not found[1]:
        words = words.removeprefix("be ").removeprefix("to ")
    first, space, rest = words.partition(" ")
    for head in (first, wordnet().root(first, verb=True), wordnet().root(first)):
        if (trigger := (attribute, head + space + rest)) in survey.numbers:
            return concept_node(trigger)
    raise RapierError(f"No text has the seed {seed!r}. Give one that they have.")


class Bootstrap:
    """A text is `relevant` if the `model` extracts anything from it."""

    def __init__(self, survey: Survey, model: Model) -> None:
        self.survey, self.model = survey, model
        fills = Extractor(model).extract(survey.texts)
        self.relevant = np.array(list(map(bool, fills)), np.bool_)
        if not self.relevant.any():
            raise RapierError("The seeds match no text. Give seeds that do.")
        self._has = (survey.uses > 0).astype(np.int32).tocsc()
        self._totals, self._sizes = self._has.sum(axis=0), self._has.sum(axis=1)
        done = answered(model)
        self._open = np.array([label_of(each) not in done for each in survey.triggers], np.bool_)
        self._open &= self._totals <= max(_FEW, _COMMON * len(survey.texts))

    def candidates(self, most: int = 1, margin: float = 0) -> list[Pattern]:
        """Order the unanswered patterns by |H∩R| / |H| × log |H∩R|, H being the texts with one.

        |H∩R| must pass what chance would give by `margin` standard deviations.
        """
        hits, chance = self.relevant @ self._has, self._chance()
        spread = np.sqrt((chance * (1 - chance)) @ self._has)
        favoured = self._open & (hits > chance @ self._has + margin * spread)
        scores = favoured * hits / self._totals * np.log(np.maximum(hits, 1))
        return self.survey.best(hits, self._totals, scores, most)

    def _chance(self) -> Floats:
        """Say how likely each text is to be marked for its length alone."""
        marked = self.relevant.sum()
        rate = marked / max(1, self._sizes.sum())
        for _ in range(5):
            rate *= marked / max(1, -np.expm1(-rate * self._sizes).sum())
        chance: Floats = -np.expm1(-rate * self._sizes)
        return chance

    def keep(self, pattern: Pattern, slot: str = SLOT, classes: Sequence[str] = ()) -> None:
        self.model = keep(self.model, pattern, slot, classes)
        number = self.survey.numbers[pattern.trigger]
        self.relevant[self._has[:, [number]].indices] = True
        self._open[number] = False

    def reject(self, pattern: Pattern) -> None:
        self.model = reject(self.model, pattern)
        self._open[self.survey.numbers[pattern.trigger]] = False

    def run(self, rounds: int | None = None) -> list[Pattern]:
        """Accept each round's best pattern while one stands out from chance, and return them."""
        # The luckiest of n unrelated patterns would reach about this margin.
        margin = np.sqrt(2 * np.log(1 + (self._totals > 1).sum()))
        accepted: list[Pattern] = []
        while len(accepted) < (rounds or _ROUNDS) and (best := self.candidates(margin=margin)):
            self.keep(best[0])
            accepted += best
        return accepted
