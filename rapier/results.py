"""What goes into the engine and what comes out. Offsets count code points and exclude the end."""

import datetime
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

Value = str | int | float | datetime.date | datetime.time
Template = Mapping[str, Value | Sequence[Value] | None]


@attrs.frozen(order=True)
class Span:
    """A labelled stretch of a text."""

    slot: str
    start: int
    end: int


class Fill(NamedTuple):
    """A value found for a slot. `rules` names those that decided it, weightiest first."""

    slot: str
    text: str
    start: int
    end: int
    confidence: float
    rules: tuple[str, ...]


@attrs.frozen
class Argument:
    """One argument of a relation. In labels, the offsets may be left out."""

    text: str
    start: int | None = None
    end: int | None = None


@attrs.frozen
class Relation:
    """A relation or an event, as labelled or as found."""

    type: str
    args: Mapping[str, Argument]
    confidence: float = 1.0
    rules: tuple[str, ...] = ()


@attrs.frozen
class Reason:
    """A rule that matched: its name, its notation, and its points (None if it has no weight)."""

    name: str
    rule: str
    points: float | None


@attrs.frozen
class Explanation:
    """Why a span fills its slot or, if it is not `accepted`, what the runner-up had for it."""

    fill: Fill
    accepted: bool
    points: float | None
    reasons: tuple[Reason, ...]


@attrs.frozen
class Counts:
    """Right, spurious and missed answers. Add counts before taking ratios."""

    right: int = 0
    spurious: int = 0
    missed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right, self.spurious + other.spurious, self.missed + other.missed
        )

    @property
    def precision(self) -> float:
        return self.right / max(1, self.right + self.spurious)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.right + self.missed)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, 2 * self.right + self.spurious + self.missed)


def template_of(fills: Sequence[Fill]) -> dict[str, list[str]]:
    """Gather fills by slot, in their order."""
    template: dict[str, list[str]] = {}
    for fill in fills:
        template.setdefault(fill.slot, []).append(fill.text)
    return template
