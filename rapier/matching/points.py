"""Adding up the points of every candidate span, and tracing a span's points back to rules."""

from typing import Any

import numpy as np

from rapier.arrays import Bits, Floats, Ints, kernel
from rapier.limits import SPAN_TOKENS
from rapier.matching.bits import COUNTING, FULL, ONE, ZERO, match_lengths, times, window
from rapier.matching.instructions import above, add_where, lowest
from rapier.matching.program import EACH, END, EXTRACTS, FIXED, OPEN, REAL, SCORES, START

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
    """Write the candidates into `found`, by slot and start, and return how many there were.

    If that is more than `found` holds, the rest are not written.
    """
    size = 0
    edges = np.empty((EACH + 1, 64 * planes.shape[1] + 64), np.float32)
    running = np.empty(64, np.float32)
    for number in range(len(slots)):
        slot = slots[number]
        _add_edge_points(planes, rules, slot, edges)
        whole = np.zeros((2, slot.longest + 1, 64), np.float32)
        reach = np.empty(slot.longest + 1, np.uint64)
        kept = np.zeros(slot.longest + 1, np.uint64)
        for base in range(0, 64 * planes.shape[1], 64):
            used = _add_whole_points(planes, steps, rules, slot, base, whole, reach, kept)
            starts, top = _total(planes, slot, base, used, edges, running, whole, kept)
            while starts:
                bit = np.uint64(lowest(starts))
                for n in range(1, top + 1):
                    if (kept[n] >> bit) & ONE:
                        if size < len(found):
                            row = found[size]
                            row.slot, row.start = number, base + np.int64(bit)
                            row.stop = row.start + n
                            row.points, row.sure = whole[0, n, bit], whole[1, n, bit] - 1
                        size += 1
                starts &= starts - ONE
            for n in range(1, top + 1):
                kept[n] = ZERO
                for lane in range(64):
                    whole[0, n, lane] = whole[1, n, lane] = 0
    return size


@kernel
def _add_edge_points(planes: Bits, rules: Any, slot: Any, edges: Floats) -> None:
    """Total, for each position, the rules that depend on that position alone."""
    for kind in range(len(edges)):
        for at in range(edges.shape[1]):
            edges[kind, at] = slot.bias if kind == START else 0
    for index in range(slot.low, slot.whole):
        rule = rules[index]
        row, plane, shift, worth = rule.kind * edges.shape[1], rule.plane, rule.shift, rule.worth
        for base in range(0, 64 * planes.shape[1], 64):
            add_where(edges, row + base, window(planes, plane, base + shift), worth)


@kernel
def _total(
    planes: Bits,
    slot: Any,
    base: int,
    used: int,
    edges: Floats,
    running: Floats,
    whole: Floats,
    kept: Bits,
) -> tuple[np.uint64, int]:
    """Add the edges' points into `whole[0]`, and mark in `kept` the spans that are candidates.

    Return all their starts, and the greatest length touched.
    """
    alive, starts, top = FULL, ZERO, 0
    for lane in range(64):
        running[lane] = edges[START, np.uint64(base + lane)]
    for n in range(1, max(used, slot.most) + 1):
        alive &= window(planes, REAL, base + n - 1)
        if not alive:
            break
        top, last = n, np.uint64(base + n - 1)
        for lane in range(np.uint64(64)):
            running[lane] += edges[EACH, last + lane]
            whole[0, n, lane] += running[lane] + edges[END, last + lane + ONE]
        if kept[n]:
            kept[n] &= above(whole, 64 * n, -np.inf)
        if slot.least <= n <= slot.most:
            kept[n] |= alive & above(whole, 64 * n, FLOOR)
        starts |= kept[n]
    return starts, max(top, used)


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
