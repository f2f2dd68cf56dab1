"""Fitting one slot's weights by stochastic gradient descent, a document at a time.

The loss is that of a semi-Markov random field over the slot's spans (see `choice.compete`), with
a margin, plus a softmax over each document. Of a value given without offsets, at least one
occurrence must be right. An unmarked occurrence of a marked value is neither right nor wrong.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rapier.arrays import Bytes, Flags, Floats, Ints, kernel
from rapier.learning.weighted.families import DOCUMENT, EACH, END, START
from rapier.learning.weighted.proposals import BIAS, Sites
from rapier.matching.choice import compete
from rapier.matching.points import CANDIDATE, FLOOR

EXAMPLE = -2  # The `sure` of a candidate that is an example; the others have -1.

_MARGIN, _SOFTMAX = 3.0, 0.3
_MOST_CANDIDATES = 2_000_000  # In one document. Only an untrained model has so many.
_NEGLIGIBLE = 1e-4  # Between full passes, positions with no likelier span are skipped.
_STEP = 0.01  # Smaller gradients are saved up until they reach this.


class Gold(NamedTuple):
    """A slot's `Examples`, each with its document; document `d` has `first[d]:first[d + 1]`."""

    bounds: Ints
    first: Ints
    documents: Ints
    spans: Ints
    values: Ints
    marked: Flags
    complete: Flags


class Fit(NamedTuple):
    """By rule: its weight, its squared gradients so far, its step size, and its penalties."""

    weights: Floats
    squares: Floats
    rates: Floats
    lasso: Floats
    ridge: Floats


@kernel
def descend(
    sites: Sites,
    gold: Gold,
    orders: Ints,
    fit: Fit,
    longest: int,
    live: Bytes,
) -> Floats:
    """Make a pass over each row of documents, and return the mean weights of the later half.

    `live` has a bit for each site of each position that is worth scoring. Passes 1, 2, 4, 8, ...
    score them all, and set it anew.
    """
    found, rows, edges = _scratch(gold, longest)
    chances, gradient = np.empty(len(found)), np.empty(len(found))
    sums = np.empty((3, edges.shape[1]))
    steps, mean = np.zeros_like(fit.weights), np.zeros_like(fit.weights)
    touched, listed = np.empty(len(steps) + 1, np.uint32), np.zeros(len(steps), np.uint8)
    for epoch in range(len(orders)):
        full = epoch & (epoch + 1) == 0
        for document in orders[epoch]:
            top, bottom = gold.bounds[document], gold.bounds[document + 1] - 1
            if full:
                live[top:bottom] = 7
            size = _spans(sites, gold, document, fit.weights, longest, live, edges, found, rows)
            low, high = gold.first[document], gold.first[document + 1]
            for example in range(low, high):
                found[rows[example]].points -= _MARGIN * gold.marked[example]
            compete(found, 0, size, chances, sums)
            for row in range(size):
                gradient[row] = chances[row]
            _reward(gold, low, high, rows, chances, gradient)
            _add_softmax(found, size, rows[low:high], chances, gradient)
            if full:
                _mark_live(found, size, chances, live[top:bottom])
            count = _spread(
                sites, gold, document, found, size, gradient, edges, steps, touched, listed
            )
            for rule in touched[:count]:
                step, steps[rule], listed[rule] = steps[rule], 0, 0
                fit.squares[rule] += step * step
                fit.weights[rule] -= fit.rates[rule] * step / math.sqrt(1 + fit.squares[rule])
        _shrink(fit, mean, np.float32(1 / max(1, epoch + 1 - len(orders) // 2)))
    return mean


@kernel
def score(sites: Sites, gold: Gold, documents: Ints, weights: Floats, longest: int) -> Any:
    """Return the candidates of these documents, and their examples however poor, in order."""
    found, rows, edges = _scratch(gold, longest)
    live = np.full(gold.bounds[-1], 7, np.uint8)
    kept, count = np.empty(1024, CANDIDATE), 0
    for document in documents:
        size = _spans(sites, gold, document, weights, longest, live, edges, found, rows)
        if count + size > len(kept):
            older, kept = kept, np.empty(2 * (count + size), CANDIDATE)
            for row in range(count):
                kept[row] = older[row]
        for row in range(size):
            kept[count] = found[row]
            kept[count].start += gold.bounds[document]
            kept[count].stop += gold.bounds[document]
            count += 1
    return kept[:count]


@kernel
def _scratch(gold: Gold, longest: int) -> tuple[Any, Ints, Floats]:
    tokens = 0
    for document in range(len(gold.complete)):
        tokens = max(tokens, gold.bounds[document + 1] - gold.bounds[document])
    found = np.empty(min(_MOST_CANDIDATES, tokens * longest) + 2 * len(gold.spans), CANDIDATE)
    return found, np.empty(len(gold.spans), np.int64), np.empty((3, tokens + 1))


@kernel
def _sum(sites: Sites, weights: Floats, row: int) -> float:
    index, stop = np.uint64(sites.first[row]), np.uint64(sites.first[row + 1])
    even = odd = np.float32(0)
    while index + np.uint64(1) < stop:
        even += weights[sites.rules[index]]
        odd += weights[sites.rules[index + np.uint64(1)]]
        index += np.uint64(2)
    return float(even + odd + (weights[sites.rules[index]] if index < stop else 0))


@kernel
def _spans(
    sites: Sites,
    gold: Gold,
    document: int,
    weights: Floats,
    longest: int,
    live: Bytes,
    edges: Floats,
    found: Any,
    rows: Ints,
) -> int:
    """List a document's candidates, counted from its top, and note each example's row.

    Examples are listed whatever their points.
    """
    top, positions = gold.bounds[document], gold.bounds[-1]
    tokens = gold.bounds[document + 1] - 1 - top
    edges[EACH, 0] = 0
    for at in range(tokens):
        flags, row = live[top + at], top + at
        # A token that no likely span covers costs so much that no span crosses it.
        each = _sum(sites, weights, EACH * positions + row) if flags & 4 else -1e4
        edges[EACH, at + 1] = edges[EACH, at] + each
        end = _sum(sites, weights, END * positions + row) if flags & 2 else -1e4
        edges[END, at + 1] = edges[EACH, at + 1] + end
    bias = weights[BIAS] + _sum(sites, weights, DOCUMENT * positions + document)
    floor = FLOOR if gold.complete[document] else np.inf
    extra, wanted = np.zeros(len(sites.by_length)), np.full(len(sites.by_length), -1, np.int64)
    size, example, room = 0, gold.first[document], len(found) - len(gold.spans)
    for at in range(tokens):
        if not live[top + at] & 1:
            continue
        start = bias + _sum(sites, weights, top + at) - edges[EACH, at]
        wholes = range(sites.first_whole[top + at], sites.first_whole[top + at + 1])
        for index in wholes:
            extra[sites.lengths[index]] += weights[sites.wholes[index]]
        reach = min(longest, tokens - at)
        while example < gold.first[document + 1] and gold.spans[example, 0] == top + at:
            wanted[gold.spans[example, 1] - top - at] = example
            reach, example = max(reach, gold.spans[example, 1] - top - at), example + 1
        for n in range(np.uint64(1), np.uint64(reach + 1)):
            stop = np.uint64(at) + n
            points = start + edges[END, stop] + extra[n] + weights[np.uint32(sites.by_length[n])]
            if wanted[n] >= 0 or (points > floor and n <= longest and size < room):
                span = found[size]
                span.slot, span.start, span.stop, span.sure = 0, at, stop, -1
                span.points = points if n <= longest else -1e4
                if wanted[n] >= 0:
                    rows[wanted[n]], wanted[n], span.sure = size, -1, EXAMPLE
                size += 1
            elif points < -5e3 and not live[np.uint64(top - 1) + stop] & 4:
                break
        for index in wholes:
            extra[sites.lengths[index]] = 0
    return size


@kernel
def _reward(gold: Gold, low: int, high: int, rows: Ints, chances: Floats, gradient: Floats) -> None:
    """Take from the gradient each example's chance, given that its value is right."""
    if low == high:
        return
    first = gold.values[low]
    for example in range(low, high):
        first = min(first, gold.values[example])
    misses = np.ones(high - low)
    for example in range(low, high):
        if gold.marked[example]:
            misses[gold.values[example] - first] *= (1 - chances[rows[example]]) * (1 - 1e-9)
    for example in range(low, high):
        chance = chances[rows[example]]
        if gold.marked[example]:
            chance = min(1.0, (chance + 1e-9) / (1 - misses[gold.values[example] - first]))
        gradient[rows[example]] -= chance


@kernel
def _add_softmax(found: Any, size: int, rows: Ints, chances: Floats, gradient: Floats) -> None:
    """Ask that a document's best span be an example, if it has any."""
    if not len(rows):
        return
    best = best_right = -np.inf
    every = right = 0.0
    for row in range(size):
        best = max(best, found[row].points)
    for row in rows:
        best_right = max(best_right, found[row].points)
    for row in rows:
        right += math.exp(found[row].points - best_right)
    for row in range(size):
        if found[row].points > best - 12:
            every += math.exp(found[row].points - best)
    for row in range(size):
        if found[row].points > best - 12:
            chance = math.exp(found[row].points - best) / every
            gradient[row] += _SOFTMAX * chance
            chances[row] = max(chances[row], chance)
    for row in rows:
        gradient[row] -= _SOFTMAX * math.exp(found[row].points - best_right) / right


@kernel
def _mark_live(found: Any, size: int, chances: Floats, live: Bytes) -> None:
    live[:] = 0
    covered = 0
    for row in range(size):
        span = found[row]
        if chances[row] > _NEGLIGIBLE or span.sure == EXAMPLE:
            live[span.start] |= 1
            live[span.stop - 1] |= 2
            for at in range(max(covered, span.start), span.stop):
                live[at] |= 4
            covered = max(covered, span.stop)


@kernel
def _spread(
    sites: Sites,
    gold: Gold,
    document: int,
    found: Any,
    size: int,
    gradient: Floats,
    edges: Floats,
    steps: Floats,
    touched: Any,
    listed: Bytes,
) -> int:
    """Pass the spans' gradients on to `steps` of their rules. Return how many were touched."""
    top, bottom = gold.bounds[document], gold.bounds[document + 1] - 1
    count, total, positions = 0, 0.0, gold.bounds[-1]
    for at in range(bottom - top + 1):
        edges[START, at] = edges[END, at] = edges[EACH, at] = 0
    for row in range(size):
        start, stop, amount = found[row].start, found[row].stop, gradient[row]
        if abs(amount) < 1e-6:
            continue
        edges[START, start] += amount
        edges[END, stop - 1] += amount
        edges[EACH, start] += amount
        edges[EACH, stop] -= amount
        total += amount
        count = _touch(sites.by_length[stop - start], amount, steps, touched, listed, count)
        if abs(amount) > _STEP / 4:
            for index in range(sites.first_whole[top + start], sites.first_whole[top + start + 1]):
                if sites.lengths[index] == stop - start:
                    count = _touch(sites.wholes[index], amount, steps, touched, listed, count)
    count, row = _touch(BIAS, total, steps, touched, listed, count), DOCUMENT * positions + document
    for index in range(sites.first[row], sites.first[row + 1]):
        count = _touch(sites.rules[index], total, steps, touched, listed, count)
    for at in range(bottom - top):
        edges[EACH, at + 1] += edges[EACH, at]
    for site in (START, END, EACH):
        saved = _STEP / 2
        for at in range(bottom - top):
            amount = edges[site, at]
            if abs(amount) < _STEP:
                saved += abs(amount)
                if saved < _STEP:
                    continue
                saved, amount = saved - _STEP, _STEP if amount > 0 else -_STEP
            row = site * positions + top + at
            for index in range(np.uint64(sites.first[row]), np.uint64(sites.first[row + 1])):
                count = _touch(sites.rules[index], amount, steps, touched, listed, count)
    return count


@kernel
def _touch(rule: int, amount: float, steps: Floats, touched: Any, listed: Bytes, count: int) -> int:
    index = np.uint32(rule)
    steps[index] += np.float32(amount)
    touched[np.uint64(count)] = index
    count += 1 - int(listed[index] != 0)
    listed[index] = 1
    return count


@kernel
def _shrink(fit: Fit, mean: Floats, share: np.float32) -> None:
    """Apply a whole pass's penalties at once, and fold the weights into their mean."""
    weights, squares, rates, lasso, ridge = fit
    one, zero = np.float32(1), np.float32(0)
    for rule in range(len(weights)):
        rate, weight = rates[rule] / np.sqrt(one + squares[rule]), weights[rule]
        size = max(zero, abs(weight) - rate * lasso[rule]) / (one + rate * ridge[rule])
        weights[rule] = size if weight > 0 else -size
        mean[rule] += share * (weights[rule] - mean[rule])
