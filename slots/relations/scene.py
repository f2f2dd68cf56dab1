"""A corpus as relation rules see it: with mentions, tuples, and what has been found so far."""

import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from rapier.arrays import Ints, ranges
from rapier.attributes import ATTRIBUTES, FIELDS
from rapier.matching import Matcher, bits
from rapier.rules import Constraint, Element, Rule
from rapier.syntax import parse
from rapier.text import Corpus
from rapier.text.scanner import INDENTED, PARAGRAPH

if TYPE_CHECKING:
    from slots.relations.tuples import TupleView

Given = Sequence[Sequence[Any]]  # Users' own tuples, for each text.


@functools.lru_cache(1 << 14)
def uses_tuples(rule: Rule) -> bool:
    constraints = (c for element in rule.elements() for c in element.constraints)
    return any(ATTRIBUTES[c.attribute].layer == "tuples" for c in constraints) or any(
        condition.region in FIELDS for condition in rule.conditions
    )


def alternatives(kind: Element) -> list[Element]:
    """Split a type into one for each of its classes, so that unlike neighbours stay apart."""
    for constraint in kind.constraints:
        if constraint.attribute in ("class", "entity") and not constraint.negated:
            others = [c for c in kind.constraints if c != constraint]
            singles = (Constraint(constraint.attribute, (value,)) for value in constraint.values)
            return [Element([*others, single]) for single in singles]
    return [kind]


def longest(spans: Ints) -> Ints:
    """Keep the spans that lie inside no other, in order."""
    spans = spans[np.lexsort((-spans[:, 1], spans[:, 0]))]
    reached = np.maximum.accumulate(np.append(0, spans[:, 1]))[:-1]
    return spans[spans[:, 1] > reached]


@attrs.frozen(eq=False, slots=False)
class Scene:
    """`types` are those of all the arguments."""

    corpus: Corpus
    original: Corpus  # Before any marks, so that it is parsed only once.
    types: tuple[Element, ...] = ()
    given: Given | None = None
    _runs: dict[Element, Ints] = attrs.field(factory=dict, init=False)

    @functools.cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.corpus)

    @functools.cached_property
    def tuples(self) -> "TupleView":
        from slots.relations.tuples import TupleView, tuples_in

        mentions = [self.runs(kind) for kind in self.types]
        return TupleView(self.corpus, *tuples_in(self.original, self.given), mentions)

    def runs(self, kind: Element) -> Ints:
        """Return the mentions of a type: its longest runs of tokens, within one paragraph."""
        if kind not in self._runs:
            joined = self.corpus.tokens.gaps[1:] % INDENTED < PARAGRAPH
            found = []
            for element in alternatives(kind):
                meets = bits.unpack(self.matcher.plane(element), len(self.corpus))
                inner = meets[1:] & meets[:-1] & joined
                starts = np.flatnonzero(meets[1:] & ~inner) + 1
                found.append(np.column_stack((starts, np.flatnonzero(meets[:-1] & ~inner) + 1)))
            self._runs[kind] = longest(np.concatenate(found))
        return self._runs[kind]

    def marked(self, attribute: str, spans: Mapping[str, Ints]) -> "Scene":
        """Return the scene in which the tokens of some spans have these values of an attribute."""
        corpus = self.corpus
        for value, found in spans.items():
            layer = np.zeros(len(corpus), np.int32)
            layer[ranges(found[:, 0], found[:, 1])] = corpus.vocabulary.bundle((attribute, value))
            corpus = corpus.with_layer(f"{attribute}={value}", layer)
        return attrs.evolve(self, corpus=corpus) if spans else self


def scene_of(
    corpus: Corpus,
    attributes: Collection[str],
    types: Iterable[Element] = (),
    given: Given | None = None,
) -> Scene:
    """Start a scene, with the last token of each sentence marked if rules look for it."""
    scene = Scene(corpus, corpus, tuple(dict.fromkeys(types)), given)
    if "ends" not in attributes:
        return scene
    return scene.marked("ends", {"sentence": parse(corpus).sentences[:, 1:] - np.array([1, 0])})
