"""The layers of the feature "clause": a token's place in its phrase, and what governs that."""

from collections.abc import Callable

import numpy as np

from rapier.arrays import Ints, ranges, with_room
from rapier.lexicon.wordnet import wordnet
from rapier.syntax.clauses import MOST_LINKS, OBJECT, ROLES, SUBJECT
from rapier.syntax.parser import Parse, parse
from rapier.syntax.tagging import ADJECTIVE, DAY, FINITE, NP
from rapier.text.corpus import Corpus
from rapier.text.vocabulary import Symbol
from rapier.text.words import Words

_PLACES = (("determiner",), ("modifier",), ("modifier", "first"), ("head",), ("head", "first"))
_VOICES = ("active", "passive")

# How a governor is spelled: as it stands, by its root as a verb or a noun, or after "be".
_AS_WRITTEN, _VERB, _NOUN, _AFTER_BE = range(4)
_BITS = 28  # For the number of a spelling.


def _numbered(keys: Ints, known: dict[int, int], add: Callable[[Ints], list[int]]) -> Ints:
    """Look up each key. `add` numbers the new ones, given where each of them stands."""
    distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    numbers = np.array([known.get(key, -1) for key in distinct.tolist()], np.int32)
    if len(fresh := np.flatnonzero(numbers < 0)):
        numbers[fresh] = added = add(first[fresh])
        known.update(zip(distinct[fresh].tolist(), added, strict=True))
    return numbers.take(inverse)


def _head_spellings(corpus: Corpus, found: Parse, chunks: Ints) -> Ints:
    spellings: Ints = corpus.layers["words"].take(found.words.heads.take(found.last.take(chunks)))
    return spellings.astype(np.int64)


class Phrases:
    """Supplies `chunk`, with `role` and `prep` in noun phrases and `voice` in verb groups."""

    def __init__(self, words: Words) -> None:
        self._vocabulary = words.vocabulary
        self._voices = [words.vocabulary.bundle(("chunk", "verb"), ("voice", v)) for v in _VOICES]
        self._rows: dict[int, int] = {}
        self._bundles: Ints = np.zeros(0, np.int32)  # A row of `_PLACES` for each role and prep.

    def __call__(self, corpus: Corpus) -> Ints:
        found, bundles = parse(corpus), np.zeros(len(corpus), np.int32)
        verbs = np.flatnonzero(found.kinds >= FINITE)
        starts, stops = found.starts[verbs], found.stops[verbs]
        voices = np.where(found.passive[verbs], self._voices[1], self._voices[0])
        bundles[ranges(starts, stops)] = voices.repeat(stops - starts)

        nouns = np.flatnonzero((found.kinds == NP) | (found.kinds == DAY))
        starts, stops = found.starts[nouns], found.stops[nouns]
        content = np.flatnonzero(found.words.codes != ord("D"))
        firsts = np.minimum(content[content.searchsorted(found.first[nouns])], found.last[nouns])
        at, sizes = ranges(starts, stops), stops - starts
        first = found.words.starts[firsts].repeat(sizes)
        places = 1 * (at >= first) + 2 * (at == stops.repeat(sizes) - 1) + (at == first)
        rows = self._rows_of(corpus, found)[nouns].repeat(sizes)
        bundles[at] = self._bundles.take(rows + places)
        return bundles

    def _rows_of(self, corpus: Corpus, found: Parse) -> Ints:
        noun, role, _, preposition = found.links[::-1].T  # Reversed, so that the first link stays.
        keys = np.zeros(len(found.kinds), np.int64)
        keys[noun] = _head_spellings(corpus, found, preposition) << 2 | role + 1

        def add(chunks: Ints) -> list[int]:
            words, start = found.spellings.words, len(self._rows) * len(_PLACES)
            bundles = []
            for key in keys[chunks].tolist():
                shared: list[Symbol] = [("role", ROLES[key % 4 - 1])] if key else []
                shared += [("prep", words[key >> 2])] if key >> 2 else []
                for place in _PLACES:
                    bundles.append(self._vocabulary.bundle(*(("chunk", p) for p in place), *shared))
            self._bundles = with_room(self._bundles, start + len(bundles))
            self._bundles[start : start + len(bundles)] = bundles
            return list(range(start, start + len(bundles), len(_PLACES)))

        return _numbered(keys, self._rows, add)


class Governors:
    """Supplies `subject_of` and `object_of`, on the head of each noun phrase."""

    def __init__(self, words: Words) -> None:
        self._vocabulary = words.vocabulary
        self._symbols: dict[int, int] = {}
        self._bundles: dict[int, int] = {}

    def __call__(self, corpus: Corpus) -> Ints:
        found = parse(corpus)
        keys = _frames(corpus, found)

        def add_symbols(rows: Ints) -> list[int]:
            named = [_name(key, found.spellings.words) for key in keys[rows].tolist()]
            return [self._vocabulary.symbols(name, [value])[0] for name, value in named]

        noun = found.links[:, 0]
        table = np.full((len(found.kinds), MOST_LINKS), -1, np.int32)
        rank = np.arange(len(noun)) - noun.searchsorted(noun)
        table[noun, rank] = _numbered(keys, self._symbols, add_symbols)
        noun = noun[rank == 0]
        table = np.sort(table[noun])
        table[:, :-1][table[:, :-1] == table[:, 1:]] = -1

        def add_bundles(rows: Ints) -> list[int]:
            members = table[rows]
            sizes = (members >= 0).sum(axis=1, dtype=np.int32)
            first = self._vocabulary.extend(sizes, members[members >= 0])
            return list(range(first, first + len(rows)))

        halves = table.view(np.int64)
        digests = halves[:, 0] * np.int64(0x2545F4914F6CDD1D) + halves[:, 1]
        bundles = np.zeros(len(corpus), np.int32)
        bundles[found.stops[noun] - 1] = _numbered(digests, self._bundles, add_bundles)
        return bundles


def _frames(corpus: Corpus, found: Parse) -> Ints:
    """Pack into a number, for each link, what `_name` needs."""
    _, role, governor, second = found.links.T
    is_subject, kinds = role == SUBJECT, found.kinds
    style = np.where(kinds[governor] >= FINITE, _VERB, _NOUN)
    passive = found.passive[governor] & (role != OBJECT)
    style[passive] = np.where(is_subject[passive], _AFTER_BE, _AS_WRITTEN)
    # "Be" says little, so its other side is the trigger: "be victim", and "victim be".
    copula = found.codes[governor] == ord("B")
    described = copula & is_subject & np.isin(kinds[governor + 1], (NP, ADJECTIVE))
    naming = copula & (role == OBJECT) & (found.subjects[governor] >= 0)
    style[described], style[naming] = _AFTER_BE, _NOUN
    trigger = np.where(naming, found.subjects[governor], governor + described)
    spellings = _head_spellings(corpus, found, trigger) << _BITS
    spellings |= _head_spellings(corpus, found, second)
    keys: Ints = spellings << 4 | naming << 3 | is_subject << 2 | style
    return keys


def _name(key: int, words: dict[int, str]) -> Symbol:
    style, word = key & 3, words[key >> 4 + _BITS]
    if style == _AFTER_BE:
        word = f"be {word}"
    elif style != _AS_WRITTEN:
        word = wordnet().root(word, verb=style == _VERB)
    second = "be" if key & 8 else words[key >> 4 & (1 << _BITS) - 1]
    return "subject_of" if key & 4 else "object_of", f"{word} {second}".rstrip()
