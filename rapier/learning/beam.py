"""The beam search that every learner uses, whether it grows rules or drops their constraints."""

import itertools
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

State = TypeVar("State")


def beam_search(
    start: Iterable[State],
    expand: Callable[[State, int], Iterable[State]],
    cost: Callable[[State], float],
    *,
    width: int,
    patience: int = 1,
    steps: int | None = None,
    finished: Callable[[list[State]], bool] = lambda beam: False,
    identity: Callable[[State], Hashable] = lambda state: state,
) -> list[State]:
    """Return the last beam, cheapest first.

    In step 1, 2, ... each state of the beam is expanded, and competes with its successors. The
    search ends when the beam is `finished`, when the best cost has not fallen for `patience`
    steps, or after `steps`. Of states with one `identity` only the cheapest is kept.

    Of equal costs the earlier state wins, so the result never depends on hashing. `cost` is
    called once for each state that `start` or `expand` gives.
    """

    def select(
        kept: list[tuple[float, State]], fresh: Iterable[State]
    ) -> list[tuple[float, State]]:
        distinct: dict[Hashable, tuple[float, State]] = {}
        for entry in sorted(kept + [(cost(state), state) for state in fresh], key=lambda e: e[0]):
            distinct.setdefault(identity(entry[1]), entry)
            if len(distinct) == width:
                break
        return list(distinct.values())

    beam, stalled = select([], start), 0
    for step in itertools.islice(itertools.count(1), steps):
        if not beam or stalled >= patience or finished([state for _, state in beam]):
            break
        best = beam[0][0]
        beam = select(beam, (child for _, state in beam for child in expand(state, step)))
        stalled = 0 if beam[0][0] < best else stalled + 1
    return [state for _, state in beam]
