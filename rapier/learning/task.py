"""What every learner is given, and what it hands back."""

from collections.abc import Callable, Mapping
from functools import cached_property

import attrs
import numpy as np

from rapier.arrays import Flags, Ints
from rapier.attributes import Recognizer
from rapier.labels import Labels
from rapier.limits import SPAN_TOKENS
from rapier.matching import Matcher
from rapier.results import Counts
from rapier.rules import SOME, Condition, Rule, Target, item
from rapier.text import Corpus

Progress = Callable[[str, int, int], None]  # What is being done, steps done, steps in all.

_VERB = item("tag", "MD", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ")
_LEAST_FOR_CLAUSES, _SHARE_NEAR_VERBS = 500, 0.78


@attrs.frozen
class Options:
    seed: int = 0
    max_rules: int | None = None  # For each slot.
    progress: Progress = lambda what, done, total: None


@attrs.frozen(eq=False)
class Examples:
    """Every occurrence of one slot's gold values, as spans of tokens in order of position.

    Occurrences of one value in one document share a number in `values`, counted from 0. They
    are `marked` if the user gave their offsets, or gave the value alone. A document is not
    `complete` if one of its values could not be found: it has no negative examples then.
    """

    spans: Ints
    values: Ints
    marked: Flags
    complete: Flags


@attrs.frozen(eq=False, slots=False)
class TrainingSet:
    """A corpus, the examples of each slot, and the token attributes that rules may use."""

    corpus: Corpus
    examples: Mapping[str, Examples]
    attributes: frozenset[str]

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.corpus)


@attrs.frozen
class Learned:
    """The targets and, from a learner that cross-validates, how well each did."""

    targets: tuple[Target, ...]
    scores: Mapping[str, Counts] = attrs.field(factory=dict)
    classes: tuple[Recognizer, ...] = ()  # Those that the learner made for its rules.


def stand_in_sentences(data: TrainingSet) -> bool:
    """Say whether parsing would pay: the examples are many, and most have a verb near."""
    spans = np.concatenate([found.spans[found.marked] for found in data.examples.values()])
    if len(spans) < _LEAST_FOR_CLAUSES:
        return False
    rules = (
        Rule(((), (SOME,), ()), (Condition(side, "has", _VERB),)) for side in ("before", "after")
    )
    return bool(
        np.any([data.matcher.counts(r, spans) for r in rules], 0).mean() >= _SHARE_NEAR_VERBS
    )


def examples_of(corpus: Corpus, labels: Labels, slot: str) -> Examples:
    """Widen a slot's labels to whole tokens."""
    rows: dict[tuple[int, int], tuple[int, bool]] = {}
    complete = np.ones(len(corpus.texts), np.bool_)
    value = 0
    for document, slots in enumerate(labels.documents):
        if slot not in slots:
            continue
        complete[document] = slots[slot].complete
        for gold in slots[slot].values:
            before, marked = len(rows), set(gold.marked or gold.occurrences)
            for place in gold.occurrences:
                start, stop = corpus.span(document, *place)
                if 0 < stop - start <= SPAN_TOKENS:
                    rows.setdefault((start, stop), (value, place in marked))
                else:
                    complete[document] = False
            value += len(rows) > before
    table = np.array([(*span, *rows[span]) for span in sorted(rows)], np.int64).reshape(-1, 4)
    return Examples(table[:, :2].copy(), table[:, 2].copy(), table[:, 3] > 0, complete)
