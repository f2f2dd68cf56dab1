"""AutoSlog: a concept node for each answer, kept if it is precise enough on the training texts.

A node is a trigger with its linguistic pattern, such as `subject_of="be kidnapped"`, and a semantic
class for the head of the phrase. AutoSlog took its classes from a dictionary written for the
domain. Here each slot's class is learned from the heads of its answers.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from rapier.arrays import Flags, Ints
from rapier.attributes import Recognizer
from rapier.learning.task import Examples, Learned, Options, TrainingSet
from rapier.lexicon.wordnet import wordnet
from rapier.rules import Constraint, Element, Rule, Target, item
from rapier.text import Corpus
from rapier.text.vocabulary import Symbol

TRIGGERS = ("subject_of", "object_of")
LEAST_CONFIDENCE = 0.2

# A word or sense joins a class if this share of its heads, with some more imagined, are answers.
_LEAST_SHARE, _IMAGINED = 0.05, 20
NAME = Constraint("known", ("name", "no"))
# A bounded list matches twice as fast as an open one, and few phrases are longer.
_PHRASE = item("chunk", "modifier").repeated(0, 9)


def concept_node(trigger: Symbol, head: Iterable[Constraint] = (), **worth: Any) -> Rule:
    """Return the rule for the noun phrase that a trigger governs, less its determiner."""
    last = Element((*head, Constraint(trigger[0], (trigger[1],))))
    return Rule(((), (_PHRASE, last), ()), **worth)


def symbol_table(corpus: Corpus, positions: Ints, attributes: Iterable[str]) -> Any:
    """Return a sparse table of which values of these attributes each position has, by symbol."""
    vocabulary, wanted = corpus.vocabulary, set(attributes)
    kept = np.array([attribute in wanted for attribute, _ in vocabulary.names()], np.bool_)
    first = vocabulary.first[: vocabulary.size + 1]
    members = vocabulary.members[: first[-1]]
    shape = (vocabulary.size, len(kept))
    bundles = sparse.csr_array((kept[members], members, first), shape, copy=True)
    bundles.eliminate_zeros()
    rows = [bundles[layer[positions]] for layer in corpus.layers.values()]
    return sum(rows[1:], rows[0]).astype(np.int32)


class Heads:
    """The governed noun phrases. As fills do, those with one head word count once a document."""

    def __init__(self, data: TrainingSet) -> None:
        self._corpus = corpus = data.corpus
        self.names = corpus.vocabulary.names()
        self.positions = np.flatnonzero(corpus.layers["governors"])
        self.triggers = symbol_table(corpus, self.positions, TRIGGERS)
        self.senses = symbol_table(corpus, self.positions, data.attributes & {"word", "class"})
        self.known = symbol_table(corpus, self.positions, ("known",))
        self._keys, rows = np.unique(self._keys_at(self.positions), return_inverse=True)
        ones = np.ones(len(rows), np.int32)
        shape = (len(self._keys), len(rows))
        self._merge = sparse.csr_array((ones, (rows, np.arange(len(rows)))), shape)

    def _keys_at(self, positions: Ints) -> Ints:
        words = symbol_table(self._corpus, positions, ("word",)).indices
        keys: Ints = self._corpus.documents[positions].astype(np.int64) << 32 | words
        return keys

    def having(self, table: Any, symbols: Iterable[int]) -> Flags:
        found: Flags = table[:, list(symbols)].sum(axis=1) > 0
        return found

    def merged(self, table: Any, kept: Flags) -> Any:
        """Turn a table by head into one by distinct fill, counting only the heads that are kept."""
        return (self._merge @ table.multiply(kept[:, None]) > 0).astype(np.int32)

    def verdicts(self, examples: Examples) -> tuple[Flags, Flags]:
        """Say which distinct fills are right, and which are wrong."""
        right = np.isin(self._keys, self._keys_at(examples.spans[:, 1] - 1))
        return right, ~right & examples.complete[self._keys >> 32]


def learn(data: TrainingSet, options: Options) -> Learned:
    heads = Heads(data)
    targets, classes = [], []
    for done, (slot, examples) in enumerate(data.examples.items()):
        options.progress(slot, done, len(data.examples))
        members = _semantic_class(heads, examples)
        recognizer, typed = _as_recognizer(f"{slot}_noun", [heads.names[m] for m in members])
        # With too few answers to learn a class from, any phrase will do.
        kinds = {typed: heads.having(heads.senses, members) | (not members)}
        if "known" in data.attributes and members:
            names = data.corpus.vocabulary.symbols("known", NAME.values)
            unlisted = heads.having(heads.known, (n for n in names if n < len(heads.names)))
            kinds[(NAME,)] = unlisted
        rules = [rule for kind in kinds.items() for rule in _nodes(heads, examples, *kind)]
        rules.sort(key=lambda rule: (-rule.confidence, rule.filler))
        documents = data.corpus.documents[examples.spans[:, 0]]
        many = len(set(examples.values.tolist())) > len(set(documents.tolist()))
        settings = {"values": "many" if many else "one"}
        targets.append(Target(slot, tuple(rules[: options.max_rules]), settings))
        classes += [recognizer] if recognizer.keywords or recognizer.senses else []
    return Learned(tuple(targets), classes=tuple(classes))


def _semantic_class(heads: Heads, examples: Examples) -> list[int]:
    """Cover the answers' heads with words and senses, the purest first."""
    right, wrong = heads.verdicts(examples)
    table = heads.merged(heads.senses, np.ones(len(heads.positions), np.bool_))
    shared = np.flatnonzero(right @ table > 1)
    # Symbols are numbered in order of arrival, which must not decide ties.
    shared = np.array(sorted(shared.tolist(), key=heads.names.__getitem__), np.int64)
    table = table[:, shared]
    columns, members = table.tocsc(), []
    hits, uses = right @ table, (right | wrong) @ table
    while len(shared):
        shares = (hits > 1) * hits / (uses + _IMAGINED)
        if shares[best := shares.argmax()] < _LEAST_SHARE:
            break
        members.append(int(shared[best]))
        rows = columns.indices[columns.indptr[best] : columns.indptr[best + 1]]
        hits = hits - right[rows] @ table[rows]
        uses = uses - (right | wrong)[rows] @ table[rows]
        right[rows] = wrong[rows] = False
    return members


def _as_recognizer(name: str, members: list[Symbol]) -> tuple[Recognizer, tuple[Constraint, ...]]:
    """Return the class, and the constraint that asks for it or for a user's class among them."""
    classes = {value for attribute, value in members if attribute == "class"}
    senses = {value for value in classes if value in wordnet().synset_numbers}
    words = sorted(value for attribute, value in members if attribute == "word")
    names = [*(classes - senses), *([name] if words or senses else [])]
    typed = (Constraint("class", tuple(names)),) if names else ()
    return Recognizer(name, tuple(words), (), tuple(sorted(senses))), typed


def _nodes(
    heads: Heads, examples: Examples, typed: tuple[Constraint, ...], kept: Flags
) -> Iterator[Rule]:
    answers = np.isin(heads.positions, examples.spans[examples.marked, 1] - 1)
    proposed = np.flatnonzero((answers & kept) @ heads.triggers)
    table = heads.merged(heads.triggers[:, proposed], kept)
    right, wrong = ((verdict @ table).tolist() for verdict in heads.verdicts(examples))
    for symbol, p, n in zip(proposed.tolist(), right, wrong, strict=True):
        if (confidence := round(p / (p + n + 1), 2)) >= LEAST_CONFIDENCE:
            note = f"{p} right, {n} wrong"
            yield concept_node(heads.names[symbol], typed, confidence=confidence, note=note)
