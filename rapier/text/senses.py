"""The layer of WordNet classes. The words of an entry such as "Kansas City" share its classes."""

import numpy as np

from rapier.arrays import Ints, kernel
from rapier.lexicon.phrases import mark_phrases
from rapier.lexicon.wordnet import wordnet
from rapier.text.corpus import Corpus
from rapier.text.words import Words


class Senses:
    """Gives each WordNet entry a bundle when it is first met."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._bundles = np.where(wordnet().listed, -1, 0).astype(np.int32)
        self._symbols = np.full(len(wordnet().synsets), -1, np.int32)

    def __call__(self, corpus: Corpus) -> Ints:
        table, vocabulary, spellings = wordnet(), corpus.vocabulary, corpus.layers["words"]
        entries = self._words.entries.take(spellings)
        mark_phrases(self._words.phrase_words.take(spellings), *table.trie, table.listed, entries)
        fresh = _number(entries, self._bundles, vocabulary.size)
        if len(fresh):
            sizes, synsets = table.classes(fresh)
            unnamed = synsets[self._symbols.take(synsets) < 0]
            names = map(table.synsets.__getitem__, unnamed.tolist())
            self._symbols[unnamed] = vocabulary.symbols("class", names)
            vocabulary.extend(sizes, self._symbols.take(synsets))
        return entries


@kernel
def _number(entries: Ints, bundles: Ints, first: int) -> Ints:
    """Replace each entry by its bundle, and return the entries that needed a new one."""
    fresh = np.empty(len(entries), np.int32)
    count = 0
    for at in range(len(entries)):
        entry = np.uint32(entries[at])
        if bundles[entry] < 0:
            bundles[entry], fresh[count] = first + count, entry
            count += 1
        entries[at] = bundles[entry]
    return fresh[:count]
