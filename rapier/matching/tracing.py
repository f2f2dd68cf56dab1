"""Tracing a span's points back to the rules that gave them."""

from typing import Any

import numpy as np

from rapier.arrays import Bits, Floats, Ints, helper, kernel
from rapier.matching.bits import COUNTING, ONE, is_set, match_lengths, times, window
from rapier.matching.points import filler_times
from rapier.matching.program import EACH, END, EXTRACTS, OPEN, SIZED, Program


@kernel
def trace(
    program: Program, planes: Bits, span: Any, rules: Ints, points: Floats, reach: Bits
) -> None:
    """Fill `rules` and `points` with the rules that match a candidate, best first.

    A rule that extracts has infinite points, and -1 stands for no rule. `reach` is scratch space.
    """
    slot, size, most = program.slots[span.slot], 0, len(rules)
    start, stop, steps, ranked = span.start, span.stop, program.steps, program.ranked
    for place in range(most):
        rules[place], points[place] = -1, 0
    for index in range(np.uint64(slot.low), np.uint64(slot.high)):
        rule = ranked[index]
        bounded = not rule.tests and rule.effect != EXTRACTS
        if bounded and size == most and rule.worth <= points[most - 1]:
            break
        if rule.kind == EACH:
            count = times(planes, rule.plane, COUNTING, start, stop)
        else:
            at = (stop if rule.kind == END else start) + rule.shift
            count = int(at >= 0 and is_set(planes, rule.plane, at))
        if count and rule.kind >= SIZED:
            count = _whole_times(planes, steps, rule, start, stop, reach)
        worth = np.inf if rule.effect == EXTRACTS else count * rule.worth
        if count and (size < most or worth > points[most - 1]):
            size = min(size + 1, most)
            place = size - 1
            while place and points[place - 1] < worth:
                rules[place], points[place] = rules[place - 1], points[place - 1]
                place -= 1
            rules[place], points[place] = rule.index, worth


@helper
def _whole_times(planes: Bits, steps: Ints, rule: Any, start: int, stop: int, reach: Bits) -> int:
    n = stop - start
    if not (rule.least <= n <= rule.most and window(planes, rule.stops, stop) & ONE):
        return 0
    if rule.kind == OPEN:
        reach[0] = ONE
        shortest, last = match_lengths(planes, steps, rule.low, rule.high, start, n, reach)
        if not (shortest <= n <= last and reach[n]):
            return 0
    return filler_times(planes, steps, rule, start, stop)
