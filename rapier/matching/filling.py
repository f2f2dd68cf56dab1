"""The whole of extraction for a batch, in one call: planes, points, choice and tracing."""

from typing import Any

import numpy as np

from rapier.arrays import Bits, Floats, Ints, kernel
from rapier.errors import RapierError
from rapier.limits import CANDIDATE_SPANS, SPAN_TOKENS
from rapier.matching.choice import choose, contest
from rapier.matching.instructions import WORDS
from rapier.matching.planes import row_words, table_in, work_out
from rapier.matching.points import CANDIDATE, score_spans
from rapier.matching.program import Program
from rapier.matching.tracing import trace
from rapier.text.scanner import Tokens

# The columns of a fill's two rows. The traced rules, and their points, follow.
DOCUMENT, SLOT, BEGIN, END, RULES = range(5)
CONFIDENCE, TOTAL, POINTS = range(3)

_RUN_TOKENS = 9 * 64 * WORDS - 1  # A run's planes then stay in the processor's cache.
_ROOM = 8  # Candidates a token. A run that has more is scored again.
_TOO_MANY = (
    f"The rules admit more than {CANDIDATE_SPANS:,} spans of one document. Split the document, "
    "or give a rule such as <[]+> some context or a greatest length."
)


@kernel
def fill_slots(
    program: Program,
    choices: Any,
    masks: Bits,
    tokens: Tokens,
    layers: Ints,
    words: Ints,
    floor: float,
    traced: int,
) -> tuple[Ints, Floats]:
    """Return a row of integers and a row of floats for each fill, with up to `traced` rules.

    `words` has the word of each spelling, and the first of the `layers` has the spellings.
    """
    integers, floats = np.empty((0, RULES + traced), np.int64), np.empty((0, POINTS + traced))
    bounds, size, first = tokens.bounds, 0, 0
    room, reach = np.empty(0, np.uint64), np.empty(SPAN_TOKENS + 1, np.uint64)
    found = np.empty(_ROOM * min(_RUN_TOKENS, bounds[-1]), CANDIDATE)
    while first < len(bounds) - 1:
        start, last = bounds[first] - 1, first + 1
        while last + 1 < len(bounds) and bounds[last + 1] - start <= _RUN_TOKENS:
            last += 1
        positions = bounds[last] - start
        if len(room) < program.plane_count * row_words(positions) + WORDS:
            room = np.empty(program.plane_count * row_words(positions) + WORDS, np.uint64)
        planes = table_in(room, program.plane_count, row_words(positions))
        work_out(program, masks, layers, tokens.gaps, start, bounds[last], planes)
        count = score_spans(program, planes, positions, floor, found)
        if count > CANDIDATE_SPANS:
            raise RapierError(_TOO_MANY)
        if count > len(found):
            found = np.empty(count + count // 4, CANDIDATE)
            score_spans(program, planes, positions, floor, found)
        edges, spelled = np.empty(last + 1 - first, np.int64), layers[0, start : start + positions]
        for at in range(len(edges)):
            edges[at] = bounds[first + at] - start
        chances = contest(found[:count], positions, choices)
        chosen = choose(found[:count], chances, edges, (spelled, words), choices, floor)
        if size + len(chosen) > len(integers):
            integers, floats = _grown(integers, len(chosen)), _grown(floats, len(chosen))
        for entry in chosen:
            span, row, numbers = found[entry.row], integers[size], floats[size]
            row[DOCUMENT], row[SLOT] = first + entry.document, span.slot
            row[BEGIN] = tokens.starts[start + span.start]
            row[END] = tokens.ends[start + span.stop - 1]
            numbers[CONFIDENCE], numbers[TOTAL] = round(1000 * entry.confidence) / 1000, span.points
            trace(program, planes, span, row[RULES:], numbers[POINTS:], reach)
            size += 1
        first = last
    return integers[:size], floats[:size]


@kernel
def _grown(table: Any, more: int) -> Any:
    longer = np.empty((2 * len(table) + more, table.shape[1]), table.dtype)
    for row in range(len(table)):
        for column in range(table.shape[1]):
            longer[row, column] = table[row, column]
    return longer
