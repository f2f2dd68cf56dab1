"""Fitting one slot's scorecard on some documents: weigh every proposal, then merge and refit."""

import math
from typing import Any

import attrs
import numpy as np

from rapier.arrays import Floats, Ints
from rapier.learning.weighted.descent import Fit, Gold, descend
from rapier.learning.weighted.merging import merge
from rapier.learning.weighted.proposals import BIAS, NOTHING, Proposals, Sites
from rapier.limits import SPAN_TOKENS

MAX_RULES = 300

_RATE, _LASSO, _RIDGE = 0.08, 0.1, 0.3
_PASSES, _STEPS = 10, 320  # With few documents there are more passes, to make this many steps.
_SHARED = 0.3  # How far a slot starts from what all slots show of their edges.
_PRICE = 0.015  # What a rule must be worth, in loss.
_REFIT_SHARE, _REFIT_RATE, _REFIT_LASSO, _REFIT_RIDGE = 0.4, 3.0, 0.11, 0.75


@attrs.frozen
class Settings:
    """`widest` is the most values in a disjunction; 1, without `grow`, turns the LGG off."""

    max_rules: int = MAX_RULES
    widest: int = 32
    grow: bool = True


@attrs.frozen(eq=False)
class Scorecard:
    """`numbers` maps each proposal to its rule here, which has a weight and matches at `sites`."""

    numbers: Ints
    weights: Floats
    sites: Sites
    longest: int


def fit_scorecard(
    proposals: Proposals, gold: Gold, documents: Ints, settings: Settings, seed: int
) -> Scorecard:
    lengths = np.diff(gold.spans[np.isin(gold.documents, documents)]).ravel()
    longest = min(SPAN_TOKENS, int(1.3 * lengths.max(initial=1)) + 1)
    random, live = np.random.default_rng(seed), np.empty(gold.bounds[-1], np.uint8)

    def run(sites: Sites, fit: Fit, passes: int) -> Floats:
        orders = np.array([random.permutation(documents) for _ in range(passes)])
        return descend(sites, gold, orders, fit, longest, live)

    # A rule that counts each token of a long filler moves its points a lot, so it moves slowly.
    scale = np.where(proposals.counts_each, max(1, lengths.sum() / (2 * len(lengths) or 1)), 1.0)
    scale = proposals.paces * scale**-0.35
    shared = _SHARED * proposals.edge_evidence(documents)
    fit = _fit(shared, 0 * scale, _RATE * scale, _LASSO / np.sqrt(scale), _RIDGE / scale)
    spans = np.diff(gold.bounds)[documents].sum() * min(10, longest)
    fit.weights[BIAS] += math.log((len(lengths) + 0.1) / spans)
    passes = max(_PASSES, min(50, _STEPS // len(documents)))
    card = Scorecard(
        np.arange(proposals.size), run(proposals.sites, fit, passes), proposals.sites, longest
    )

    rules = _Rules(proposals.groups, np.ones(proposals.size), (fit.squares + 0.1) ** 0.75, fit)
    for budget in _budgets(settings.max_rules):
        numbers, rules = rules.merged(card.weights, budget, settings.widest)
        # The fewer the rules, the more weight each must carry. Until the last round, the lasso
        # makes one of several rules that say the same take the others' weight.
        boost = max(1, MAX_RULES / budget) ** 0.7
        lasso = _REFIT_LASSO * math.sqrt(len(documents) * boost) * (budget > settings.max_rules)
        rates, ridge = rules.fit.rates * _REFIT_RATE * boost, rules.fit.ridge * _REFIT_RIDGE / boost
        refit = _fit(*rules.fit[:2], rates, np.full(len(rates), lasso), ridge)
        sites = card.sites.renumbered(numbers)
        weights = run(sites, refit, round(passes * _REFIT_SHARE * min(2, boost)))
        card = Scorecard(numbers[card.numbers], weights, sites, longest)
    return card


def _budgets(last: int) -> list[int]:
    """Come down to the last number of rules in steps."""
    budgets = [2 * last, last]
    while budgets[0] < MAX_RULES:
        budgets.insert(0, 3 * budgets[0])
    return budgets


def _fit(*columns: Floats) -> Fit:
    fit = Fit(*(column.astype(np.float32) for column in columns))
    fit.weights[NOTHING] = fit.rates[NOTHING] = fit.lasso[BIAS] = fit.ridge[BIAS] = 0
    return fit


@attrs.frozen(eq=False)
class _Rules:
    """By rule: its group, its number of values, and how much the loss depends on its weight."""

    groups: Ints
    widths: Floats
    stakes: Floats
    fit: Fit

    def merged(self, weights: Floats, budget: int, widest: int) -> tuple[Ints, "_Rules"]:
        """Return each rule's new number, and the merged rules with their members' mean weight."""
        rest = slice(BIAS + 1, None)
        columns = self.groups[rest], weights[rest], self.stakes[rest]
        numbers = merge(*columns, budget, widest, _PRICE, self.widths[rest])
        numbers = np.concatenate(([NOTHING, BIAS], numbers + BIAS * (numbers > 0))).astype(np.int32)
        kept = np.append(NOTHING, np.flatnonzero(numbers))

        def total(column: Floats, shares: Floats | None = None) -> Any:
            return np.bincount(
                numbers[kept], column[kept] * (1 if shares is None else shares[kept])
            )

        groups = np.zeros(numbers.max() + 1, np.int64)
        groups[numbers[kept]] = self.groups[kept]
        widths, stakes, fit = total(self.widths), total(self.stakes), self.fit
        mean, rates = total(weights, self.stakes) / stakes, total(fit.rates, self.widths) / widths
        merged = Fit(mean, total(fit.squares), rates, total(fit.lasso), total(fit.ridge))
        return numbers, _Rules(groups, widths, stakes, merged)
