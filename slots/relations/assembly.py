"""Joining the accepted candidates of a relation into records, one for each event."""

from collections.abc import Collection, Iterable

import attrs
import numpy as np

from rapier.arrays import Flags, Floats, Ints, kernel, offsets
from slots.relations.candidates import Candidates


@attrs.frozen(eq=False)
class Records:
    """Events, with `spans` as candidates have them, and the `rows` that they were joined from.

    The rows of record `n` are `rows[bounds[n] : bounds[n + 1]]`, the surest first.
    """

    spans: Ints
    rows: Ints
    bounds: Ints

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def weakest(self) -> Ints:
        """Each record's last row. An event is as sure as that."""
        return self.rows[self.bounds[1:] - 1]

    def only(self, kept: Flags) -> "Records":
        sizes = np.diff(self.bounds)
        return Records(self.spans[kept], self.rows[kept.repeat(sizes)], offsets(sizes[kept]))

    def marks(self, name: str, arguments: Iterable[str]) -> dict[str, Ints]:
        """Return the spans of each value of `found` that these give to later relations."""
        columns = zip(arguments, self.spans.swapaxes(0, 1), strict=True)
        return {f"{name}.{role}": spans[spans[:, 0] >= 0] for role, spans in columns}


def assemble(
    candidates: Candidates, confidences: Floats, least: float, once: Collection[str]
) -> Records:
    """Take candidates from the surest down, joining those that share a mention and do not clash.

    A mention of an argument in `once` stands in one record only, unless a rule is certain.
    """
    rows = np.flatnonzero((confidences >= least) & (confidences > 0))
    rows = rows[np.lexsort((-np.diff(candidates.spans[rows]).sum((1, 2)), -confidences[rows]))]
    spans = candidates.spans[rows]
    single = np.array([name in once for name in candidates.arguments])
    homes, sources = _join(_mention_numbers(spans), confidences[rows] >= 1, single)
    used = np.flatnonzero(homes >= 0)
    places = np.where(sources[..., None] < 0, -1, spans[sources, np.arange(len(single))])
    order = used[np.argsort(homes[used], kind="stable")]
    return Records(places, rows[order], offsets(np.bincount(homes[used])))


def _mention_numbers(spans: Ints) -> Ints:
    """Give overlapping spans of any argument one number, and absent ones -1."""
    starts, stops = spans.reshape(-1, 2).T
    order = np.argsort(starts, kind="stable")
    reached = np.maximum.accumulate(np.append(-1, stops[order]))[:-1]
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(starts[order] >= reached)
    return np.where(starts < 0, -1, numbers).reshape(spans.shape[:2])


@kernel
def _join(mentions: Ints, sure: Flags, single: Flags) -> tuple[Ints, Ints]:
    """Return each row's record or -1, and the row that gave each record each argument or -1."""
    rows, width = mentions.shape
    homes, size = np.full(rows, -1), 0
    sources, held = np.full((rows, width), -1), np.full((rows, width), -1)
    # The records that hold a mention as an argument form a list, from the latest to the earliest.
    latest, earlier = np.full((rows * width + 1, width), -1), np.full((rows, width), -1)
    for row in range(rows):
        ours, home = mentions[row], size
        for column in range(width):
            record = latest[ours[column], column] if ours[column] >= 0 else -1
            while record >= 0:
                home = record if record < home and _agree(held[record], ours) else home
                record = earlier[record, column]
        adds = taken = False
        for column in range(width):
            if ours[column] >= 0 and held[home, column] < 0:
                adds, taken = True, taken or (single[column] and latest[ours[column], column] >= 0)
        if not adds or (taken and not sure[row]):
            continue
        homes[row], size = home, max(size, home + 1)
        for column in range(width):
            if ours[column] >= 0 and held[home, column] < 0:
                held[home, column], sources[home, column] = ours[column], row
                earlier[home, column] = latest[ours[column], column]
                latest[ours[column], column] = home
    return homes, sources[:size]


@kernel
def _agree(held: Ints, mentions: Ints) -> bool:
    """No argument would have two mentions, and no mention two arguments."""
    for column, mention in enumerate(mentions):
        if mention >= 0 and held[column] != mention and (held[column] >= 0 or mention in held):
            return False
    return True
