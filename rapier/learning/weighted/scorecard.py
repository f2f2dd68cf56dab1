"""Fitting one slot's scorecard on some of the documents: weigh all proposals, merge, weigh again."""

import math

import attrs
import numpy as np

from rapier.arrays import Floats, Ints
from rapier.learning.weighted.descent import Fit, Gold, descend
from rapier.learning.weighted.merging import merge
from rapier.learning.weighted.proposals import BIAS, NOTHING, Proposals, Sites
from rapier.limits import SPAN_TOKENS


@attrs.frozen
class Settings:
    """The weighted learner's constants, the same for every corpus."""

    max_rules: int = 300
    widest: int = 16  # The most values that merging puts in one disjunction.
    price: float = 0.003  # What a rule must be worth, in loss.
    grow: bool = True
    rate: float = 0.08
    lasso: float = 0.02
    ridge: float = 0.3
    margin: float = 3.0
    softmax: float = 0.3
    passes: int = 10
    updates: int = 500  # With few documents, there are more passes, to make this many steps.
    refit: float = 0.6
    refit_rate: float = 1.0
    refit_squares: float = 1.0
    stake: float = 0.1
    stake_power: float = 1.0
    each: float = 0.35
    rounds: tuple[int, ...] = (1,)
    tie: float = 1.0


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
    examples = np.isin(gold.bounds.searchsorted(gold.spans[:, 0], "right") - 1, documents)
    lengths = np.diff(gold.spans[examples]).ravel() if examples.any() else np.ones(1, np.int64)
    longest = min(SPAN_TOKENS, int(1.3 * lengths.max()) + 1)
    spans = np.diff(gold.bounds)[documents].sum() * min(10, longest)
    # A rule that counts each token of a long filler moves its points a lot, so it moves slowly.
    scale = np.where(proposals.counts_each, max(1, lengths.mean() / 2) ** -settings.each, 1)
    weights = np.zeros(proposals.size)
    weights[BIAS] = math.log((examples.sum() + 0.1) / spans)
    penalties = settings.lasso / np.sqrt(scale), settings.ridge / scale
    fit = _fit(weights, 0 * weights, settings.rate * scale, *penalties)

    random = np.random.default_rng(seed)
    live = np.empty(gold.bounds[-1], np.uint8)

    def run(sites: Sites, fit: Fit, passes: int) -> Floats:
        orders = np.array([random.permutation(documents) for _ in range(passes)])
        full = np.array([epoch & (epoch + 1) == 0 for epoch in range(passes)])
        return descend(
            sites, gold, orders, fit, longest, live, full, settings.margin, settings.softmax
        )

    passes = max(settings.passes, min(60, settings.updates // len(documents)))
    weights = run(proposals.sites, fit, passes)
    if not settings.rounds:
        return Scorecard(np.arange(proposals.size), weights, proposals.sites, longest)

    stakes = (fit.squares + settings.stake) ** settings.stake_power
    stakes[: BIAS + 1] = 0
    numbers = merge(
        proposals.groups, weights, stakes, settings.max_rules, settings.widest, settings.price
    )
    numbers[numbers > 0] += BIAS
    numbers[BIAS], stakes[BIAS] = BIAS, 1

    def total(column: Floats) -> Floats:
        return np.bincount(numbers, column)

    members = np.maximum(1, np.bincount(numbers))
    merged = _fit(
        total(stakes * weights) / np.maximum(1e-9, total(stakes)),
        total(fit.squares) * settings.refit_squares,
        total(fit.rates) / members * settings.refit_rate,
        0 * members,
        total(fit.ridge) * settings.tie,
    )
    sites = proposals.sites.renumbered(numbers)
    return Scorecard(numbers, run(sites, merged, int(passes * settings.refit)), sites, longest)


def _fit(*columns: Floats) -> Fit:
    fit = Fit(*(column.astype(np.float32) for column in columns))
    fit.weights[NOTHING] = fit.rates[NOTHING] = fit.lasso[BIAS] = fit.ridge[BIAS] = 0
    return fit
