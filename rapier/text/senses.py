"""The layer of WordNet classes. The words of an entry such as "Kansas City" share its classes."""

from typing import Any

import numpy as np

from rapier.arrays import Bits, Bytes, Flags, Ints, ahead, fetch, kernel
from rapier.lexicon.phrases import mark_phrases
from rapier.lexicon.strings import string_at
from rapier.lexicon.wordnet import LONGEST, MOST_CLASSES, list_classes, wordnet
from rapier.text.corpus import Corpus
from rapier.text.vocabulary import NUMBERS, Symbols, number_symbol
from rapier.text.words import Words

_CLASS = NUMBERS["class"]
_AT_ONCE = 256  # The new entries that room is made for at a time.


class Senses:
    """Gives each WordNet entry a bundle when it is first met."""

    def __init__(self, words: Words) -> None:
        table = wordnet()
        self._words, self._hierarchy = words, table.hierarchy
        self._phrases, self._names = (*table.trie, table.listed), table.synset_names[:2]
        self._bundles = -table.listed.astype(np.int32)
        self._symbols = np.full(len(table.synset_names.starts), -1, np.int32)

    def __call__(self, corpus: Corpus) -> Ints:
        vocabulary, places = corpus.vocabulary, self._words.places
        bundles, fresh = _number(
            corpus.layers["words"], places, self._phrases, self._bundles, vocabulary.size
        )
        for start in range(0, len(fresh), _AT_ONCE):
            entries = fresh[start : start + _AT_ONCE]
            most = len(entries) * MOST_CLASSES
            symbols = vocabulary.room_for(most, most * LONGEST)
            bundle = vocabulary.open_bundles(len(entries), most)
            added = vocabulary.first[bundle:], vocabulary.members
            _describe(entries, self._hierarchy, *self._names, self._symbols, symbols, *added)
        return bundles


@kernel
def _number(
    spellings: Ints,
    places: Ints,
    phrases: tuple[Bits, Bits, Flags],
    bundles: Ints,
    first: int,
) -> tuple[Ints, Ints]:
    """Return each position's bundle, and the entries that needed a new one."""
    entries, words = np.empty(len(spellings), np.int32), np.empty(len(spellings), np.int32)
    for at in range(len(spellings)):
        fetch(places, ahead(spellings, at))
        place = places[np.uint32(spellings[at])]
        entries[at], words[at] = place >> 32, place & 0xFFFFFFFF
    mark_phrases(words, *phrases, entries)
    fresh, count = words, 0
    for at in range(len(entries)):
        fetch(bundles, ahead(entries, at))
        entry = np.uint32(entries[at])
        if bundles[entry] < 0:
            bundles[entry], fresh[count] = first + count, entry
            count += 1
        entries[at] = bundles[entry]
    return entries, fresh[:count]


@kernel
def _describe(
    entries: Ints,
    hierarchy: Any,
    names: Bytes,
    starts: Ints,
    numbers: Ints,
    symbols: Symbols,
    first: Ints,
    members: Ints,
) -> None:
    """Fill in the entries' bundles. `numbers` are the symbols of the synsets met so far."""
    found = np.empty(MOST_CLASSES, np.int32)
    for i in range(len(entries)):
        count = list_classes(hierarchy, entries[i], found)
        for rank in range(count):
            synset = found[rank]
            if numbers[synset] < 0:
                numbers[synset] = number_symbol(symbols, _CLASS, string_at(names, starts, synset))
            members[first[i] + rank] = numbers[synset]
        first[i + 1] = first[i] + count
