"""Adding up the points of every candidate span, and tracing a span's points back to rules."""

from typing import Any

import numpy as np

from rapier.arrays import Bits, Floats, Ints, kernel
from rapier.limits import SPAN_TOKENS
from rapier.matching.bits import (
    COUNTING,
    ONE,
    ZERO,
    add_where,
    lowest,
    match_lengths,
    times,
    window,
)
from rapier.matching.program import EACH, END, EXTRACTS, FIXED, OPEN, SCORES, START

# A span of a slot; its points; and the confidence of the surest rule that extracts it, or -1.
CANDIDATE = np.dtype(
    [
        ("slot", np.int32),
        ("start", np.int32),
        ("stop", np.int32),
        ("points", np.float32),
        ("sure", np.float32),
    ]
)
# Spans with no more points than this are too unlikely to matter, even as rivals.
FLOOR = -9.0


@kernel
def score_spans(planes: Bits, steps: Ints, rules: Any, slots: Any, found: Any) -> int:
    """Write the candidates into `found`, slot by slot, and return how many there were.

    If that is more than `found` holds, the rest are not written.
    """
    size = 0
    edges = np.empty((EACH + 1, 64 * planes.shape[1]), np.float32)
    running = np.zeros(edges.shape[1] + 1)
    for number in range(len(slots)):
        slot = slots[number]
        _add_edge_points(planes, rules, slot, edges, running)
        whole = np.zeros((2, slot.longest + 1, 64), np.float32)
        reach, admitted = (
            np.empty(slot.longest + 1, np.uint64),
            np.zeros(slot.longest + 1, np.uint64),
        )
        for word in range(planes.shape[1]):
            base = 64 * word
            used = _add_whole_points(planes, steps, rules, slot, base, whole, reach, admitted)
            alive = planes[slot.first, word]
            for n in range(1, slot.longest + 1):
                if n > slot.most or (n > 1 and alive):
                    alive &= window(planes, slot.inside, base + n - 1) if n <= slot.most else ZERO
                if not alive and n > used:
                    break
                gated = alive & window(planes, slot.last, base + n - 1) if n >= slot.least else ZERO
                starts = gated | admitted[n]
                while starts:
                    bit = np.uint64(lowest(starts))
                    start, stop = np.uint64(base) + bit, np.uint64(base + n) + bit
                    points = slot.bias + edges[START, start] + edges[END, stop] + whole[0, n, bit]
                    points += running[stop] - running[start]
                    sure = whole[1, n, bit] - 1
                    if points > FLOOR or (sure >= 0 and points > -np.inf):
                        if size < len(found):
                            row = found[size]
                            row.slot, row.start, row.stop = number, start, stop
                            row.points, row.sure = points, sure
                        size += 1
                    starts &= starts - ONE
            for n in range(1, used + 1):
                admitted[n] = ZERO
                for lane in range(64):
                    whole[0, n, lane] = whole[1, n, lane] = 0
    return size


@kernel
def _add_edge_points(planes: Bits, rules: Any, slot: Any, edges: Floats, running: Floats) -> None:
    """Total the rules that depend on one position; `running` sums those that count each token."""
    edges[:] = 0
    for index in range(slot.low, slot.whole):
        rule = rules[index]
        row, plane, shift, worth = rule.kind * edges.shape[1], rule.plane, rule.shift, rule.worth
        for base in range(0, edges.shape[1], 64):
            add_where(edges, row + base, window(planes, plane, base + shift), worth)
    for at in range(edges.shape[1]):
        running[at + 1] = running[at] + edges[EACH, at]


@kernel
def _add_whole_points(
    planes: Bits,
    steps: Ints,
    rules: Any,
    slot: Any,
    base: int,
    whole: Floats,
    reach: Bits,
    admitted: Bits,
) -> int:
    """Total by length the other rules, for 64 starts. Return the greatest length touched.

    `whole[0]` takes points, and `whole[1]` one more than the best confidence.
    """
    used = 0
    for index in range(slot.whole, slot.high):
        rule = rules[index]
        starts = window(planes, rule.plane, base + rule.shift)
        if not starts:
            continue
        shortest = last = rule.length
        if rule.kind == OPEN:
            reach[0] = starts
            shortest, last = match_lengths(
                planes, steps, rule.low, rule.high, base, slot.longest, reach
            )
        for n in range(max(1, shortest), min(last, slot.longest) + 1):
            if rule.kind == OPEN:
                starts = reach[n] & window(planes, rule.stops, base + n)
            if starts:
                used = max(used, n)
            if rule.effect == SCORES and not rule.tests:
                add_where(whole, 64 * n, starts, rule.worth)
                continue
            while starts:
                bit = lowest(starts)
                count = _times(planes, steps, rule, base + bit, base + bit + n)
                if count and rule.effect == EXTRACTS:
                    whole[1, n, bit] = max(whole[1, n, bit], 1 + rule.worth)
                elif count:
                    whole[0, n, bit] += count * rule.worth
                if count and rule.effect != SCORES:
                    admitted[n] |= ONE << np.uint64(bit)
                starts &= starts - ONE
    return used


@kernel
def _times(planes: Bits, steps: Ints, rule: Any, start: int, stop: int) -> int:
    """Say how often a rule's conditions on the filler let it count."""
    count = 1
    for test in range(rule.high, rule.high + rule.tests):
        # With one capture, nothing lies between captures.
        count *= times(planes, steps[test, 0], steps[test, 1], start, stop * steps[test, 2])
    return count


@kernel
def trace_points(
    planes: Bits, steps: Ints, rules: Any, slots: Any, spans: Any, most: int
) -> tuple[Ints, Floats]:
    """List for each span up to `most` of the rules that match it, and their points, best first.

    A rule that extracts has infinite points, and -1 stands for no rule.
    """
    indices = np.full((len(spans), most + 1), -1, np.int32)
    points = np.zeros((len(spans), most + 1), np.float32)
    reach = np.empty(SPAN_TOKENS + 1, np.uint64)
    for row in range(len(spans)):
        slot, start, stop = slots[spans[row].slot], spans[row].start, spans[row].stop
        size = 0
        for index in range(slot.low, slot.high):
            rule = rules[index]
            if rule.kind == EACH:
                count = times(planes, rule.plane, COUNTING, start, stop)
            else:
                at = (stop if rule.kind == END else start) + rule.shift
                count = int(at >= 0 and window(planes, rule.plane, at) & ONE)
            if count and rule.kind >= FIXED:
                count = _whole_times(planes, steps, rule, start, stop, reach)
            if count:
                worth = np.inf if rule.effect == EXTRACTS else count * rule.worth
                place = size
                while place and points[row, place - 1] < worth:
                    indices[row, place], points[row, place] = (
                        indices[row, place - 1],
                        points[row, place - 1],
                    )
                    place -= 1
                indices[row, place], points[row, place] = rule.index, worth
                size = min(size + 1, most)
    return indices[:, :most], points[:, :most]


@kernel
def _whole_times(planes: Bits, steps: Ints, rule: Any, start: int, stop: int, reach: Bits) -> int:
    n = stop - start
    if rule.kind == FIXED:
        return int(n == rule.length)
    reach[0] = ONE
    shortest, last = match_lengths(planes, steps, rule.low, rule.high, start, n, reach)
    if shortest <= n <= last and reach[n] and window(planes, rule.stops, stop) & ONE:
        return _times(planes, steps, rule, start, stop)
    return 0
