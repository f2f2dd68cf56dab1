"""The small rules that a relation's scorecard may weigh."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from rapier.rules import ANY, REST, SOME, Condition, Element, Rule, item
from rapier.rules.values import WINDOW
from rapier.text.vocabulary import Symbol
from slots.relations.candidates import Candidates

_GAPS = (0, 1, 2, 3, 5, 8, 12, 18, 26)
_NEAR = ANY.repeated(0, 2)
_MARKS = ("entity", "found", "ends")
_OPENING = 200  # The tokens of a document that suggest conditions on the whole of it.

# How closely a token is described: as an argument's head, as a neighbour, or as part of a region.
_HEAD, _NEIGHBOUR, _BROAD = range(3)

Order = tuple[str, ...]
_Key = tuple[Order, str, Symbol]


def bare(order: Order) -> Rule:
    """Return the rule that asks only for the arguments, in this order."""
    inner = [pattern for _ in order for pattern in ((SOME,), (REST,))][:-1]
    return Rule(((), *inner, ()), (), order)


def _with(order: Order, part: int, *pattern: Element) -> Rule:
    patterns = list(bare(order).patterns)
    patterns[part] = pattern
    return Rule(tuple(patterns), (), order)


def conditional(region: str, mode: str) -> Callable[[Order, Element], Rule]:
    return lambda order, token: Rule(bare(order).patterns, (Condition(region, mode, token),), order)


# Where a token may stand, and the rule that asks for it there.
_FORMS: dict[str, Callable[[Order, Element], Rule]] = {
    "just before": lambda order, token: _with(order, 0, token),
    "near before": lambda order, token: _with(order, 0, token, _NEAR),
    "just after": lambda order, token: _with(order, -1, token),
    "near after": lambda order, token: _with(order, -1, _NEAR, token),
    "first head": lambda order, token: _with(order, 1, REST, token),
    "second head": lambda order, token: _with(order, 3, REST, token),
    "opens gap": lambda order, token: _with(order, 2, token, REST),
    "early in gap": lambda order, token: _with(order, 2, _NEAR, token, REST),
    "closes gap": lambda order, token: _with(order, 2, REST, token),
    "late in gap": lambda order, token: _with(order, 2, REST, token, _NEAR),
    "between": conditional("between", "has"),
    "not between": conditional("between", "lacks"),
    "before": conditional("before", "has"),
    "after": conditional("after", "has"),
    "document": conditional("document", "has"),
}


class Proposer:
    """Proposes rules from what candidates show.

    `learned` classes hold every training argument, so on an argument they would prove nothing.
    The heads of `open_arguments`, which no list covers, are described by WordNet and by clause.
    """

    def __init__(
        self,
        candidates: Candidates,
        classes: Collection[str],
        learned: Collection[str],
        open_arguments: bool,
    ) -> None:
        self._candidates, self._corpus = candidates, candidates.scene.corpus
        self._classes, self._learned = classes, learned
        self._own = {"root", *(("class", "subject_of", "object_of", "role") * open_arguments)}
        self._described: dict[int, tuple[list[Symbol], ...]] = {}

    def is_broad(self, symbol: Symbol) -> bool:
        """Users' classes and marks have few values, each of which says much."""
        return symbol[1] in self._classes if symbol[0] == "class" else symbol[0] in _MARKS

    def propose(self, rows: Iterable[int], most: int) -> list[Rule]:
        """Return rules that each ask for one thing which the rows show in two documents or more."""
        found: dict[int, set[_Key]] = defaultdict(set)
        orders: dict[Order, None] = {}
        shown: set[tuple[Order, tuple[int, ...], int]] = set()  # Rows share their mentions.
        for row in rows:
            places, document = self._candidates.places(row), int(self._candidates.documents[row])
            whole = tuple(sorted(places, key=places.__getitem__))
            orders[whole] = None
            for order in {whole, *((name,) for name in whole)}:
                shown.add((order, tuple(edge for name in order for edge in places[name]), document))
        for order, edges, document in shown:
            found[document].update(self._keys(order, edges, self._corpus.positions(document)))
        for order, document in {(order, document) for order, _, document in shown}:
            if len(order) == 1 and self._classes:
                opening = map(self._symbols, self._corpus.positions(document)[:_OPENING])
                found[document].update((order, "document", s) for at in opening for s in at[_BROAD])
        counts = Counter(key for keys in found.values() for key in keys)
        least = 2 if len(found) > 3 else 1
        keys = sorted(
            (key for key in counts if counts[key] >= least), key=lambda k: (-counts[k], k)
        )
        rules = [bare(order) for order in orders]
        for order in (order for order in orders if len(order) > 1):
            rules += [_with(order, 2, *([ANY.repeated(0, gap)] if gap else [])) for gap in _GAPS]
            rules += [_with((name,), 1, ANY) for name in order]
        return rules + [_FORMS[form](order, item(*symbol)) for order, form, symbol in keys[:most]]

    def _symbols(self, at: int) -> tuple[list[Symbol], ...]:
        if at not in self._described:
            symbols = self._corpus.symbols_at(at)
            broad = list(filter(self.is_broad, symbols))
            near = broad + [symbol for symbol in symbols if symbol[0] in ("word", "tag")]
            head = near + [symbol for symbol in symbols if symbol[0] in self._own]
            head = [s for s in head if s[0] != "class" or s[1] not in self._learned]
            self._described[at] = head, near, broad
        return self._described[at]

    def _keys(self, order: Order, edges: Sequence[int], document: range) -> Iterator[_Key]:
        start, stop = edges[0], edges[-1]
        before = range(max(document.start, start - WINDOW), start)
        after = range(stop, min(document.stop, stop + WINDOW))
        reach = _NEAR.most + 1
        regions = [
            ("just before", before[-1:], _NEIGHBOUR),
            ("near before", before[-reach:], _NEIGHBOUR),
            ("just after", after[:1], _NEIGHBOUR),
            ("near after", after[:reach], _NEIGHBOUR),
            ("first head", range(edges[1] - 1, edges[1]), _HEAD),
            ("before", before, _BROAD),
            ("after", after, _BROAD),
        ]
        if len(order) > 1:
            gap = range(edges[1], edges[2])
            regions += [
                ("second head", range(stop - 1, stop), _HEAD),
                ("opens gap", gap[:1], _NEIGHBOUR),
                ("early in gap", gap[:reach], _NEIGHBOUR),
                ("closes gap", gap[-1:], _NEIGHBOUR),
                ("late in gap", gap[-reach:], _NEIGHBOUR),
                ("between", gap, _NEIGHBOUR),
                ("not between", gap, _BROAD),
            ]
        for form, positions, detail in regions:
            yield from ((order, form, s) for at in positions for s in self._symbols(at)[detail])


def joined(first: Rule, second: Rule, free: Rule) -> Rule | None:
    """Return the rule that asks for all that two do, unless they constrain the same part.

    `free` is the bare rule of their captures.
    """
    patterns = []
    for one, other, neither in zip(first.patterns, second.patterns, free.patterns, strict=True):
        if neither not in (one, other):
            return None
        patterns.append(other if one == neither else one)
    conditions = tuple(sorted({*first.conditions, *second.conditions}))
    return Rule(tuple(patterns), conditions, first.captures)
