"""The combinations of mentions that a relation's rules judge."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from rapier.arrays import Flags, Ints, ranges
from rapier.errors import RapierError
from rapier.matching import bits
from rapier.rules import Element, Rule, Target
from rapier.rules.values import NEVER
from slots.relations.scene import Scene, longest, uses_tuples

DISTANCE = 60  # From one argument's last token to the next one's first, unless a relation sets it.
MENTION_TOKENS = 30  # The longest argument that has no type.
MOST_CANDIDATES = 20_000_000

_MANY_ROWS = 20_000

NO_SPANS: Ints = np.zeros((0, 2), np.int64)


@attrs.frozen(eq=False, slots=False)
class Candidates:
    """`spans[row, argument]` is a start and a stop, or -1 twice if the argument is absent."""

    scene: Scene
    arguments: tuple[str, ...]
    spans: Ints
    _views: dict[tuple[tuple[str, ...], bool], tuple[Ints, Ints]] = attrs.field(
        factory=dict, init=False
    )
    _mentions: dict[tuple[str, ...], tuple[Ints, Ints]] = attrs.field(factory=dict, init=False)
    _cores: dict[Rule, Ints] = attrs.field(factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def documents(self) -> Ints:
        found: Ints = self.scene.corpus.documents[self.spans[:, :, 0].max(1, initial=0)]
        return found

    def places(self, row: int) -> dict[str, tuple[int, int]]:
        spans = zip(self.arguments, self.spans[row].tolist(), strict=True)
        return {name: (start, stop) for name, (start, stop) in spans if start >= 0}

    def view(self, captures: tuple[str, ...], tuples: bool = False) -> tuple[Ints, Ints]:
        """Return the rows with these arguments in this order, and their edges for the matcher.

        With `tuples`, a row comes once for each tuple of its sentence, in the tuples' positions.
        """
        if (captures, tuples) not in self._views:
            if tuples:
                rows, edges = self.view(captures)
                which, edges = self.scene.tuples.within(edges)
                rows = rows[which]
            else:
                columns = [self.arguments.index(name) for name in captures]
                edges = self.spans[:, columns].reshape(len(self), 2 * len(columns))
                rows = np.flatnonzero((edges[:, 0] >= 0) & (np.diff(edges) >= 0).all(1))
                edges = edges[rows]
            self._views[captures, tuples] = rows, edges
        return self._views[captures, tuples]

    def matched(self, rule: Rule) -> Ints:
        """Return the rows that a rule matches, each as often as the rule counts for it."""
        tuples = uses_tuples(rule)
        rows, edges = self.view(rule.captures, tuples)
        if not len(rows):
            return rows
        if tuples:
            # Many rules on tuples differ only in their conditions.
            counts, core = self.scene.tuples.matcher.counts, Rule(rule.patterns, (), rule.captures)
            if core not in self._cores:
                self._cores[core] = np.flatnonzero(counts(core, edges))
            kept = self._cores[core]
            return np.unique(rows[kept[counts(rule, edges[kept]) > 0]])
        if len(rule.captures) == 1:
            # Many candidates share a mention, so each mention is matched once.
            mentions, which = self._distinct(rule.captures)
            return rows.repeat(self.scene.matcher.counts(rule, mentions)[which])
        if len(rows) > _MANY_ROWS:
            rows, edges = self._with_heads(rule, rows, edges)
        return rows.repeat(self.scene.matcher.counts(rule, edges))

    def _distinct(self, captures: tuple[str, ...]) -> tuple[Ints, Ints]:
        if captures not in self._mentions:
            edges = self.view(captures)[1]
            keys = edges[:, 0] << 32 | edges[:, 1]
            _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
            self._mentions[captures] = edges[firsts], which
        return self._mentions[captures]

    def _with_heads(self, rule: Rule, rows: Ints, edges: Ints) -> tuple[Ints, Ints]:
        """Leave out the rows in which an argument's last token already fails the rule."""
        for column in range(1, edges.shape[1], 2):
            if (head := rule.patterns[column][-1]).least and head.constraints:
                meets = bits.unpack(self.scene.matcher.plane(head), len(self.scene.corpus))
                kept = np.flatnonzero(meets[edges[:, column] - 1])
                rows, edges = rows[kept], edges[kept]
        return rows, edges


def filled(target: Target) -> range:
    """How many arguments a record has. Without the setting, as many as any rule captures."""
    count = len(target.arguments)
    least = 2 if count == 2 else min((len(rule.captures) for rule in target.rules), default=count)
    sizes: range = target.settings.get("filled", range(least, count + 1))
    return sizes


def candidates_of(scene: Scene, target: Target) -> Candidates:
    """List every pair of mentions within the distance, and each larger match of a rule."""
    names = target.arguments
    mentions = {name: _mentions(scene, target, name) for name in names}
    distance = target.settings.get("distance", range(1, DISTANCE + 1))
    orders: dict[tuple[str, ...], None] = dict.fromkeys(itertools.permutations(names, 2))
    if filled(target)[0] == 1:
        orders |= dict.fromkeys((name,) for name in names)
    groups = [_spread(names, order, _chains(scene, mentions, order, distance)) for order in orders]
    longer = [rule for rule in target.rules if len(rule.captures) > 2 and rule.enabled]
    for rule in longer:
        found = _spread(
            names, rule.captures, _chains(scene, mentions, rule.captures, distance, rule)
        )
        groups.append(found[Candidates(scene, names, found).matched(rule)])
    spans = np.concatenate(groups or [np.zeros((0, len(names), 2), np.int64)])
    if longer:
        spans = np.unique(spans, axis=0)
    return Candidates(scene, names, spans[np.argsort(spans[:, :, 0].max(1), kind="stable")])


def _spread(names: Sequence[str], order: Sequence[str], edges: Ints) -> Ints:
    spans = np.full((len(edges), len(names), 2), -1, np.int64)
    spans[:, [names.index(name) for name in order]] = edges.reshape(-1, len(order), 2)
    return spans


def _chains(
    scene: Scene,
    mentions: Mapping[str, Ints],
    order: Sequence[str],
    distance: range,
    rule: Rule | None = None,
) -> Ints:
    """Chain mentions of the arguments from left to right, as far as a rule's patterns allow."""
    corpus, edges = scene.corpus, mentions[order[0]]
    for count, name in enumerate(order[1:], 2):
        following, stops = mentions[name], edges[:, -1]
        ends = corpus.tokens.bounds[corpus.documents[stops - 1] + 1] - 1
        low = following[:, 0].searchsorted(stops - 1 + distance[0])
        high = following[:, 0].searchsorted(np.minimum(stops - 1 + distance[-1], ends), "right")
        high = np.maximum(low, high)
        if (high - low).sum() > MOST_CANDIDATES:
            raise RapierError(
                f"A document has over {MOST_CANDIDATES:,} combinations of {' and '.join(order)}. "
                "Split it into parts, or lower the relation's distance."
            )
        edges = np.column_stack((edges.repeat(high - low, 0), following[ranges(low, high)]))
        if rule and not uses_tuples(rule):
            start = Rule((*rule.patterns[: 2 * count], ()), (), rule.captures[:count])
            edges = edges[scene.matcher.counts(start, edges) > 0]
    return edges


def _mentions(scene: Scene, target: Target, name: str) -> Ints:
    """Find an argument's mentions: by its type, and where rules say what it looks like."""
    typed = name in target.types
    found = [scene.runs(target.types[name]) if typed else NO_SPANS]
    for rule in _describing(target, name, typed):
        spans = _captured(scene, rule)
        found.append(spans[~_overlapping(spans, found[0])])
    mentions = np.unique(np.concatenate(found), axis=0) if len(found) > 1 else found[0]
    for rule in target.rules:
        if rule.weight == NEVER and rule.enabled and rule.captures == (name,):
            banned = Candidates(scene, (name,), mentions[:, None]).matched(rule)
            mentions = np.delete(mentions, banned, 0)
    return mentions


def _describing(target: Target, name: str, typed: bool) -> Iterator[Rule]:
    """Yield each capture of an argument with its neighbours, as a rule of its own.

    Beside a type, only a hand-written rule that spells out its words adds mentions.
    """
    for rule in (rule for rule in target.rules if rule.by_hand or not typed):
        if name in rule.captures and rule.enabled and (rule.weight is None or rule.weight > 0):
            at = 2 * rule.captures.index(name)
            before, captured, after = rule.patterns[at : at + 3]
            if not typed or all(map(_spells_words, captured)):
                capped = (
                    e.repeated(e.least, max(e.least, min(e.most, MENTION_TOKENS))) for e in captured
                )
                yield Rule((before, tuple(capped), after))


def _captured(scene: Scene, rule: Rule) -> Ints:
    """Return a rule's leftmost, longest matches, as a regular expression would."""
    tuples = uses_tuples(rule)
    kept: list[list[int]] = []
    for span in longest((scene.tuples if tuples else scene).matcher.find(rule)).tolist():
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    spans = np.array(kept, np.int64).reshape(-1, 2)
    return scene.tuples.in_texts(spans) if tuples else spans


def _spells_words(element: Element) -> bool:
    return any(c.attribute in ("word", "root") and not c.negated for c in element.constraints)


def _overlapping(spans: Ints, others: Ints) -> Flags:
    return others[:, 1].searchsorted(spans[:, 0], "right") < others[:, 0].searchsorted(spans[:, 1])
