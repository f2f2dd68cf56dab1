"""Adding up the points of every candidate span, for 64 starts at a time."""

from typing import Any

import numpy as np

from rapier.arrays import Bits, Floats, Ints, helper, kernel
from rapier.matching.bits import FULL, ONE, ZERO, match_lengths, times, window
from rapier.matching.instructions import above, add_where, load, lowest, scaled, spread, store
from rapier.matching.planes import table_in
from rapier.matching.program import (
    CENT,
    EACH,
    END,
    EXTRACTS,
    MOST_CENTS,
    OPEN,
    REAL,
    SCORES,
    START,
    Program,
)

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

_MARGIN = 64  # Spare floats at the start of each row of edges.
# Rows of bits by length: spans within a document, candidates, extracted spans, and scratch space.
_INSIDE, _KEPT, _SURE, _REACH = range(4)


@kernel
def score_spans(program: Program, planes: Bits, positions: int, floor: float, found: Any) -> int:
    """Write the candidates into `found`, by slot and start, and return how many there were.

    If that is more than `found` holds, the rest are not written.
    """
    size, width, rules = 0, 64 * planes.shape[1] + 2 * _MARGIN, program.rules
    edges = table_in(np.empty(3 * width + 16, np.float32), 3, width)
    for number in range(len(program.slots)):
        slot = program.slots[number]
        _add_edge_points(planes, positions, rules, slot, edges)
        lengths = slot.longest + 1
        points = table_in(np.empty(64 * lengths + 16, np.float32), lengths, 64)
        sure, marks = np.empty((lengths, 64), np.float32), np.zeros((4, lengths), np.uint64)
        reach, hopeless = marks[_REACH], _hopeless(rules, slot, floor)
        for base in range(0, positions, 64):
            top = _start_totals(planes, rules, slot, base, edges, points, marks)
            while top and not above(load(points, 64 * top), hopeless[top]) & marks[_INSIDE, top]:
                top -= 1
            if not top:
                continue
            for index in range(slot.whole, slot.high):
                rule = rules[index]
                starts = window(planes, rule.plane, base + rule.shift)
                if starts:
                    spans = base, starts, top
                    _add_whole(planes, program.steps, rule, spans, points, sure, marks, reach)
            size = _write(slot, number, (base, floor, top), points, sure, marks, found, size)
    return size


@kernel
def _hopeless(rules: Any, slot: Any, floor: float) -> Floats:
    """For each length, the points so far at which no other rule can make a candidate."""
    bars = np.full(slot.longest + 1, floor - CENT, np.float32)
    for index in range(slot.whole, slot.high):
        rule = rules[index]
        gain = np.inf if rule.effect != SCORES or rule.tests else max(0, rule.worth)
        for n in range(rule.least, min(rule.most, slot.longest) + 1):
            bars[n] -= gain
    return bars


@kernel
def _add_edge_points(planes: Bits, positions: int, rules: Any, slot: Any, edges: Floats) -> None:
    """Total, for each position, the rules that depend on that position alone."""
    width = edges.shape[1]
    for kind in range(len(edges)):
        for at in range(0, width, 64):
            store(edges, kind * width + at, spread(slot.bias if kind == START else 0.0))
    low = slot.low
    while low < slot.sized:
        kind, shift, high, cents = rules[low].kind, rules[low].shift, low, 0
        while high < slot.sized and rules[high].kind == kind and rules[high].shift == shift:
            cents += abs(rules[high].cents)
            if cents > MOST_CENTS:
                break
            high += 1
        for base in range(0, positions, 256):
            a = b = c = d = spread(np.int16(0))
            word = np.uint64(base >> 6)
            for index in range(np.uint64(low), np.uint64(high)):
                plane, worth = np.uint32(rules[index].plane), rules[index].cents
                a = add_where(a, planes[plane, word], worth)
                b = add_where(b, planes[plane, word + np.uint64(1)], worth)
                c = add_where(c, planes[plane, word + np.uint64(2)], worth)
                d = add_where(d, planes[plane, word + np.uint64(3)], worth)
            at = kind * width + _MARGIN + base - shift
            store(edges, at, load(edges, at) + scaled(a, CENT))
            store(edges, at + 64, load(edges, at + 64) + scaled(b, CENT))
            store(edges, at + 128, load(edges, at + 128) + scaled(c, CENT))
            store(edges, at + 192, load(edges, at + 192) + scaled(d, CENT))
        low = high


@helper
def _start_totals(
    planes: Bits, rules: Any, slot: Any, base: int, edges: Floats, points: Floats, marks: Bits
) -> int:
    """Set `points[n]` to what the simpler rules give spans of length `n`; return the top `n`."""
    width, inside, at = edges.shape[1], FULL, _MARGIN + base
    running, index = load(edges, START * width + at), np.uint64(slot.sized)
    for n in range(1, slot.longest + 1):
        inside &= window(planes, REAL, base + n - 1)
        if not inside:
            return n - 1
        running = running + load(edges, EACH * width + at + n - 1)
        totals = running + load(edges, END * width + at + n)
        while index < np.uint64(slot.whole) and rules[index].least == n:
            starts = planes[np.uint32(rules[index].plane), np.uint64(base >> 6)]
            totals, index = add_where(totals, starts, rules[index].worth), index + ONE
        store(points, 64 * n, totals)
        length = np.uint64(n)
        marks[_INSIDE, length], marks[_KEPT, length], marks[_SURE, length] = inside, ZERO, ZERO
    return int(slot.longest)


@helper
def _add_whole(
    planes: Bits,
    steps: Ints,
    rule: Any,
    spans: tuple[int, np.uint64, int],
    points: Floats,
    sure: Floats,
    marks: Bits,
    reach: Bits,
) -> None:
    """Apply a rule of the whole filler to `spans`: a base, starts from it, and a top length."""
    base, starts, top = spans
    shortest, last = int(rule.least), min(top, int(rule.most))
    if rule.kind == OPEN:
        reach[0] = starts
        shortest, last = match_lengths(planes, steps, rule.low, rule.high, base, top, reach)
    for n in range(max(1, shortest), last + 1):
        length = np.uint64(n)
        matches = (reach[length] if rule.kind == OPEN else starts) & marks[_INSIDE, length]
        matches &= window(planes, rule.stops, base + n)
        if rule.effect == SCORES and not rule.tests:
            store(points, 64 * n, add_where(load(points, 64 * n), matches, rule.worth))
            continue
        while matches:
            lane = lowest(matches)
            bit = ONE << np.uint64(lane)
            count = filler_times(planes, steps, rule, base + lane, base + lane + n)
            if count and rule.effect == EXTRACTS:
                surest = sure[n, lane] if marks[_SURE, n] & bit else rule.worth
                sure[n, lane] = max(surest, rule.worth)
                marks[_SURE, n] |= bit
            elif count:
                points[n, lane] += count * rule.worth
            if count and rule.effect != SCORES:
                marks[_KEPT, n] |= bit
            matches ^= bit


@helper
def filler_times(planes: Bits, steps: Ints, rule: Any, start: int, stop: int) -> int:
    """Say how often a rule's conditions on the filler let it count."""
    count = 1
    for test in range(rule.high, rule.high + rule.tests):
        # With one capture, nothing lies between captures.
        count *= times(planes, steps[test, 0], steps[test, 1], start, stop * steps[test, 2])
    return count


@helper
def _write(
    slot: Any,
    number: int,
    spans: tuple[int, float, int],
    points: Floats,
    sure: Floats,
    marks: Bits,
    found: Any,
    size: int,
) -> int:
    """Append the spans that pass the floor, and those that a rule admits and none forbids."""
    (base, floor, top), starts = spans, ZERO
    for n in range(1, top + 1):
        length, totals = np.uint64(n), load(points, 64 * n)
        kept = marks[_KEPT, length] & above(totals, -np.inf) if marks[_KEPT, length] else ZERO
        if slot.least <= n <= slot.most:
            kept |= marks[_INSIDE, length] & above(totals, floor)
        marks[_KEPT, length], starts = kept, starts | kept
    while starts:
        lane = np.uint64(lowest(starts))
        for first in range(1, top + 1, 64):
            lengths = ZERO
            for offset in range(np.uint64(min(64, top + 1 - first))):
                lengths |= ((marks[_KEPT, np.uint64(first) + offset] >> lane) & ONE) << offset
            while lengths:
                length = np.uint64(first + lowest(lengths))
                if size < len(found):
                    row = found[np.uint64(size)]
                    row.slot, row.start = number, base + np.int64(lane)
                    row.stop, row.points = row.start + np.int64(length), points[length, lane]
                    row.sure = sure[length, lane] if (marks[_SURE, length] >> lane) & ONE else -1
                size, lengths = size + 1, lengths & (lengths - ONE)
        starts &= starts - ONE
    return size
