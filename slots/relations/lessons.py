"""What a learner is given for one relation: its candidates, and which of them are right."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from rapier.arrays import Flags, Ints
from rapier.learning.task import Progress
from rapier.rules import Rule, Target
from slots.relations.candidates import DISTANCE, Candidates, candidates_of
from slots.relations.labels import Event, Place, nearest
from slots.relations.scene import Scene

MOST_RULES = 300

_LEAST_DISTANCE = 20
_TALLY = re.compile(r"([0-9]{1,9}) right, ([0-9]{1,9}) wrong")


@attrs.frozen(eq=False)
class Lesson:
    """A candidate that is neither `right` nor `wrong` repeats an event's words elsewhere.

    `wanted` counts the parts of events that a perfect learner would find, candidates or not.
    """

    target: Target
    candidates: Candidates
    right: Flags
    wrong: Flags
    wanted: int


@attrs.frozen(eq=False)
class Course:
    """All that a learner is given. The `targets` have their arguments, types and distances."""

    scene: Scene
    targets: Mapping[str, Target]
    events: Mapping[str, Sequence[Event]]
    given_classes: tuple[str, ...]
    learned_classes: tuple[str, ...]
    max_rules: int
    seed: int
    progress: Progress

    def lesson(self, name: str, scene: Scene | None = None) -> Lesson:
        return lesson_of(scene or self.scene, self.targets[name], self.events[name])

    def each(self, names: Sequence[str]) -> Iterator[str]:
        """Go through relations, reporting progress."""
        for done, name in enumerate(names):
            self.progress(f"Learning {name}", done, len(names))
            yield name
        self.progress("Learning relations", len(names), len(names))


def tally(rule: Rule) -> tuple[int, int]:
    """Return how many right and wrong extractions a rule's comment records."""
    found = _TALLY.search(rule.note)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def with_tally(rule: Rule, right: int, wrong: int) -> Rule:
    """Record a rule's extractions. If it has no weight, its confidence follows from them."""
    counts = f"{right} right, {wrong} wrong"
    note = _TALLY.sub(counts, rule.note) if _TALLY.search(rule.note) else f"{counts} {rule.note}"
    learned = rule.weight is None and not rule.by_hand
    confidence = round(right / (right + wrong + 1), 3) if learned else rule.confidence
    return attrs.evolve(rule, confidence=confidence, note=note.strip())


def settings_of(arguments: Sequence[str], events: Sequence[Event]) -> dict[str, Any]:
    """Learn how many arguments an event has, and how far apart they stand."""
    sizes = [len(event.places) for event in events]
    spans = [sorted(nearest(event).values()) for event in events]
    gaps = [b[0] - a[1] for places in spans for a, b in itertools.pairwise(places)]
    gaps = [gap for gap in gaps if gap <= DISTANCE]
    usual = 1.5 * np.quantile(gaps, 0.95) if gaps else 0
    settings = {"distance": range(1, int(np.clip(usual, _LEAST_DISTANCE, DISTANCE)) + 1)}
    if len(arguments) > 2 or min(sizes) < len(arguments):
        settings["filled"] = range(min(sizes), len(arguments) + 1)
    return settings


def single_use(arguments: Sequence[str], events: Sequence[Event]) -> tuple[str, ...]:
    """Name the arguments of which a mention nearly always stands in one event only."""
    uses = Counter(pair for event in events for pair in nearest(event).items())
    shares = {
        name: np.mean([count > 1 for (role, _), count in uses.items() if role == name] or [True])
        for name in arguments
    }
    return tuple(
        sorted((name for name in arguments if shares[name] < 0.05), key=shares.__getitem__)
    )


def _overlaps(spans: Ints, places: Sequence[Place]) -> Ints:
    """Count the tokens that each span shares with the place that it overlaps most."""
    edges = np.array(places, np.int64).reshape(-1, 1, 2)
    shared = np.minimum(spans[:, 1], edges[..., 1]) - np.maximum(spans[:, 0], edges[..., 0])
    counts: Ints = shared.max(0, initial=0)
    return counts


def lesson_of(scene: Scene, target: Target, events: Sequence[Event]) -> Lesson:
    """For each pair of an event's arguments, the closest candidate that overlaps them is right."""
    candidates = candidates_of(scene, target)
    right, wrong = np.zeros(len(candidates), np.bool_), np.ones(len(candidates), np.bool_)
    singles = "filled" in target.settings and target.settings["filled"][0] == 1
    firsts = candidates.documents.searchsorted(np.arange(len(scene.corpus.texts) + 1))
    wanted = 0
    for event in events:
        low, high = firsts[event.document : event.document + 2]
        spans = candidates.spans[low:high]
        present = spans[:, :, 0] >= 0
        places = [event.places.get(name) for name in target.arguments]
        shared = np.column_stack([_overlaps(spans[:, i], p or ()) for i, p in enumerate(places)])
        lost = np.array([p is not None and not p for p in places])
        wrong[low:high] &= ~((shared > 0) | ~present | lost).all(1)
        rows = np.flatnonzero(((shared > 0) == present).all(1))
        widths = spans[rows].max((1, 2)) - np.where(present[rows], spans[rows, :, 0], 1 << 62).min(
            1
        )
        # With offsets, rivals differ in their edges; without, in the occurrences that they join.
        rows = rows[np.lexsort((widths, -shared[rows].sum(1)))]
        right[low + rows[np.unique(present[rows], axis=0, return_index=True)[1]]] = True
        size = len(event.places)
        wanted += size * (size - 1) // 2 + singles * size
    return Lesson(target, candidates, right, wrong, wanted)
