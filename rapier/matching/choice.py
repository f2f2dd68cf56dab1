"""From candidates with points to the values that fill each slot.

A span's points are its log-odds, until overlapping spans compete with it: those of its slot and,
if the slot is exclusive, those of the other exclusive slots. Then

    confidence = sigmoid(scale * log-odds + shift - rivalry * log(1 + rivals / QUIET))

where `rivals` sums the odds of the slot's other values in the document. What a confidence has
over one half is then scaled down, so that it cannot pass the slot's `ceiling`.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rapier.arrays import Floats, Ints, helper, kernel
from rapier.matching.instructions import unsigned

QUIET = 1e-3  # Rivals with smaller odds than this hardly count.
_MOST_ODDS = 1e5
_LARGE, _MOST_POINTS = 1e50, 500.0  # The odds of these, multiplied, still fit in a float.

Words = tuple[Ints, Ints]  # The spelling at each position, and the word of each spelling.

_NUMBERS = ("scale", "shift", "rivalry", "ceiling", "threshold")
CHOICE = np.dtype(
    [*((name, np.float64) for name in _NUMBERS), ("one", np.bool_), ("exclusive", np.bool_)],
    align=True,
)
# `row` is a row of the candidates, and `value` is equal for equal words.
CHOSEN = np.dtype(
    [(name, np.int64) for name in ("row", "document", "value")]
    + [(name, np.float64) for name in ("odds", "rivals", "confidence")]
)


def choice_of(settings: Mapping[str, Any]) -> tuple[float, ...]:
    """Return a slot's row of `CHOICE`."""
    return (
        *(settings[name] for name in _NUMBERS),
        settings["values"] == "one",
        settings["exclusive"] == "yes",
    )


@kernel
def compete(found: Any, low: int, high: int, chances: Floats, sums: Floats) -> None:
    """Work out the chance of each of `found[low:high]`, spans in order of start.

    Each set of spans that do not overlap is likely in proportion to the exponential of its total
    points. `sums` is three rows of scratch space, as long as the positions.
    """
    while low < high:
        first, last, stop = found[low].start, found[low].stop, low + 1
        while stop < high and found[stop].start < last:
            last, stop = max(last, found[stop].stop), stop + 1
        for row in range(unsigned(low), unsigned(stop)):
            chances[row] = math.exp(min(_MOST_POINTS, np.float64(found[row].points)))
        if stop == low + 1:
            chances[low] /= 1 + chances[low]
        else:
            _share_out(found, low, stop, first, last, chances, sums)
        low = stop


@helper
def _share_out(
    found: Any, low: int, high: int, first: int, last: int, chances: Floats, sums: Floats
) -> None:
    """Turn the odds of a chain of overlapping spans into chances, forwards and then backwards.

    For each boundary, `sums` takes the odds of all that can come before it, how often they were
    scaled down to stay in range, and the chance that no span crosses it, divided by those odds.
    """
    one, begin, end, row = unsigned(1), unsigned(first), unsigned(last), unsigned(low)
    for at in range(begin, end + one):
        sums[0, at] = 0
    sums[0, begin], scalings, reached = 1, 0, begin
    for at in range(begin, end):
        while sums[0, at] > _LARGE:
            scalings += 1
            for pending in range(at, max(at, reached) + one):
                sums[0, pending] /= _LARGE
        sums[1, at] = scalings
        while row < unsigned(high) and unsigned(found[row].start) == at:
            stop = unsigned(found[row].stop)
            chances[row] *= sums[0, at]
            sums[0, stop] += chances[row]
            row, reached = row + one, max(reached, stop)
        sums[0, at + one] += sums[0, at]
    sums[1, end], sums[2, end] = scalings, 1 / sums[0, end]
    at = end
    while at > begin:
        at -= one
        total = sums[0, at] * _rescaled(sums, at, at + one)
        while row > unsigned(low) and unsigned(found[row - one].start) == at:
            row -= one
            share = chances[row] * _rescaled(sums, at, unsigned(found[row].stop))
            chances[row], total = min(1.0, share), total + share
        sums[2, at] = total / sums[0, at]


@helper
def _rescaled(sums: Floats, start: int, stop: int) -> float:
    factor: float = sums[2, stop]
    for _ in range(int(sums[1, stop] - sums[1, start])):
        factor /= _LARGE
    return factor


@kernel
def contest(found: Any, positions: int, choices: Any) -> Floats:
    """Return the chance of each candidate. They are in order of slot and start."""
    chances, sums = np.empty(len(found)), np.empty((3, positions + 1))
    places, low = np.zeros(positions + 1, np.uint32), 0
    while low < len(found):
        slot, high = found[low].slot, low
        while high < len(found) and found[high].slot == slot:
            high += 1
        if choices[slot].exclusive:
            for row in range(unsigned(low), unsigned(high)):
                places[unsigned(found[row].start + 1)] += 1
        else:
            compete(found, low, high, chances, sums)
        low = high
    for at in range(positions):
        places[at + 1] += places[at]
    rows, merged = np.empty(places[-1], np.uint32), np.empty(places[-1], found.dtype)
    for row in range(len(found)):
        if choices[unsigned(found[row].slot)].exclusive:
            start = unsigned(found[row].start)
            rows[places[start]], merged[places[start]] = row, found[row]
            places[start] += 1
    shares = np.empty(len(merged))
    compete(merged, 0, len(merged), shares, sums)
    for row in range(len(merged)):
        chances[rows[row]] = shares[row]
    return chances


@kernel
def choose(
    found: Any, chances: Floats, bounds: Ints, words: Words, choices: Any, floor: float
) -> Any:
    """Return `CHOSEN` rows, by slot and document, best first: one for each distinct value.

    Of spans that overlap, the more confident wins, then the longer. A span that has lost so much
    to the others that it is well below the `floor` is left out.
    """
    chosen = np.empty(len(found), CHOSEN)
    taken = np.full(len(words[0]), -1, np.int32)
    table, best = np.empty(4 * len(found) + 2, np.int64), np.empty(4 * len(found) + 2)
    size = low = document = 0
    least = math.exp(floor) / 2
    while low < len(found):
        slot, high = found[low].slot, low
        if low and slot != found[low - 1].slot:
            document = 0
        while bounds[document + 1] <= found[low].start:
            document += 1
        while high < len(found) and found[high].slot == slot:
            if found[high].start >= bounds[document + 1]:
                break
            high += 1
        stop = _weigh(
            found, (low, high, least), chances, words, choices[slot], table, best, chosen, size
        )
        _sort(found, chosen, size, stop)
        first = size
        for index in range(first, stop):
            span, free = found[chosen[index].row], size == first or not choices[slot].one
            for at in range(span.start, span.stop):
                free &= taken[at] != slot
            if free:
                for at in range(span.start, span.stop):
                    taken[at] = slot
                if best[chosen[index].document] >= 0:
                    best[chosen[index].document], chosen[size] = -1, chosen[index]
                    chosen[size].document, size = document, size + 1
        low = high
    return chosen[:size]


@kernel
def value_of(words: Words, start: int, stop: int) -> int:
    """Hash a span's words to an odd number."""
    digest = 0
    for at in range(start, stop):
        digest = (digest + words[1][unsigned(words[0][unsigned(at)])] + 1) * -7046029254386353131
        digest ^= digest >> 29
    return digest | 1


@helper
def _weigh(
    found: Any,
    rows: tuple[int, int, float],
    chances: Floats,
    words: Words,
    choice: Any,
    table: Ints,
    best: Floats,
    chosen: Any,
    size: int,
) -> int:
    """Append the spans that reach the threshold; `document` holds their value's place in `best`."""
    (low, high, least_chance), mask = rows, 1
    while mask < 2 * (high - low) - 1:
        mask = 2 * mask + 1
    for place in range(mask + 1):
        table[place] = best[place] = 0
    total, stop = 0.0, size
    for row in range(low, high):
        if chances[row] < least_chance and found[row].sure < 0:
            continue
        value = value_of(words, found[row].start, found[row].stop)
        place = (value >> 20) & mask
        while table[place] and table[place] != value:
            place = (place + 1) & mask
        odds = min(_MOST_ODDS, chances[row] / (1 - chances[row]))
        total += max(0.0, odds - best[place])
        table[place], best[place] = value, max(odds, best[place])
        entry = chosen[stop]
        entry.row, entry.document, entry.value, entry.odds = row, place, value, odds
        stop += 1
    needed = math.log(choice.threshold / (1 - choice.threshold))
    boost = max(0.0, -choice.rivalry) * math.log1p(total / QUIET)
    least = math.exp((needed - choice.shift - boost) / choice.scale) if choice.scale > 0 else 0.0
    for index in range(size, stop):
        entry = chosen[index]
        sure = found[entry.row].sure
        if entry.odds < least and sure < 0:
            continue
        entry.rivals = max(0.0, total - best[entry.document])
        logit = choice.scale * math.log(entry.odds) + choice.shift
        logit -= choice.rivalry * math.log1p(entry.rivals / QUIET)
        scored = 1 / (1 + math.exp(-logit)) if entry.odds else 0.0
        if scored > 0.5:
            scored = 0.5 + (scored - 0.5) * (2 * choice.ceiling - 1)
        if scored >= choice.threshold or sure >= choice.threshold - 1e-6:
            entry.confidence = max(sure, scored)
            chosen[size], size = entry, size + 1
    return size


@helper
def _sort(found: Any, chosen: Any, low: int, high: int) -> None:
    """Order by confidence, then length, then position. A Shell sort needs no memory."""
    gap = high - low
    while gap > 1:
        gap = max(1, gap * 3 // 7)
        for start in range(low + gap, high):
            at = start
            while at - gap >= low and _rank(found, chosen[at]) > _rank(found, chosen[at - gap]):
                a, b = chosen[at], chosen[at - gap]
                a.row, a.document, b.row, b.document = b.row, b.document, a.row, a.document
                a.value, a.odds, b.value, b.odds = b.value, b.odds, a.value, a.odds
                a.rivals, b.rivals = b.rivals, a.rivals
                a.confidence, b.confidence = b.confidence, a.confidence
                at -= gap


@helper
def _rank(found: Any, entry: Any) -> tuple[float, int, int]:
    return entry.confidence, found[entry.row].stop - found[entry.row].start, -entry.row
