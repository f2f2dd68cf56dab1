"""Compressing a scorecard: rules that differ in one value, and little in weight, become one."""

import numpy as np

from rapier.arrays import Floats, Ints, kernel


def merge(
    groups: Ints,
    weights: Floats,
    stakes: Floats,
    budget: int,
    widest: int,
    price: float,
    widths: Floats,
) -> Ints:
    """Return each rule's new number from 1 up, or 0 if it is dropped; the weightiest come first.

    Rules of one group may merge, until their `widths` add up to `widest` values. Moving a weight
    by `d` is taken to lose `stake * d * d`, and a rule must save more than `price`, which rises
    until `budget` are left.
    """
    losses = stakes * weights**2
    worthy = np.flatnonzero(losses > price / 10)
    worthy = worthy[np.argsort(-losses[worthy], kind="stable")[: budget * widest]]
    order = worthy[np.lexsort((weights[worthy], groups[worthy]))]
    columns = (weights[order].astype(np.float64), stakes[order].astype(np.float64))
    sizes, savings = _cluster(groups[order], *columns, widths[order], budget, widest, price)
    ranked = np.argsort(-savings, kind="stable")[: min(budget, np.count_nonzero(savings))]
    ranks = np.zeros(len(sizes), np.int32)
    ranks[ranked] = np.arange(1, len(ranked) + 1)
    numbers = np.zeros(len(weights), np.int32)
    numbers[order] = ranks.repeat(sizes)
    return numbers


@kernel
def _cluster(
    groups: Ints,
    weights: Floats,
    stakes: Floats,
    widths: Floats,
    budget: int,
    widest: int,
    price: float,
) -> tuple[Ints, Floats]:
    """Join neighbours, cheapest first. Return each cluster's size, and what it saves if enough."""
    count, sizes, limit = len(groups), np.ones(len(groups), np.int64), price / 100
    while True:
        last = 0
        for at in range(1, count):
            stake = stakes[last] + stakes[at]
            loss = stakes[last] * stakes[at] / stake * (weights[last] - weights[at]) ** 2
            alike = groups[last] == groups[at] and weights[last] * weights[at] > 0
            if alike and loss < limit and widths[last] + widths[at] <= widest:
                widths[last] += widths[at]
                weights[last] = (stakes[last] * weights[last] + stakes[at] * weights[at]) / stake
                stakes[last], sizes[last] = stake, sizes[last] + sizes[at]
            else:
                last += 1
                groups[last], weights[last] = groups[at], weights[at]
                stakes[last], sizes[last], widths[last] = stakes[at], sizes[at], widths[at]
        count, kept = min(count, last + 1), 0
        savings = np.zeros(count)
        for at in range(count):
            if stakes[at] * weights[at] ** 2 > limit / 1.2:
                savings[at], kept = stakes[at] * weights[at] ** 2, kept + 1
        if limit >= price and kept <= budget:
            return sizes[:count], savings
        limit *= 1.2
