"""From a corpus to its sentences, chunks and clauses."""

import weakref
from functools import cached_property

import attrs
import numpy as np

from rapier.arrays import Bytes, Flags, Ints
from rapier.syntax.clauses import find_links, find_subjects
from rapier.syntax.sentences import Words, split
from rapier.syntax.spellings import Spellings
from rapier.syntax.tagging import BREAK, PARTICIPLE, chunk, tag
from rapier.text.corpus import Corpus
from rapier.text.vocabulary import Vocabulary


@attrs.frozen(eq=False, slots=False)
class Parse:
    """`sentences` are spans of tokens. The other arrays have a row for each chunk.

    Chunk `c` has the `words` from `first[c]` to its head, `last[c]`. An empty chunk of kind BREAK
    stands before, between and after the sentences.
    """

    spellings: Spellings
    sentences: Ints
    words: Words
    first: Ints
    last: Ints
    kinds: Bytes
    traits: Ints
    subjects: Ints

    @cached_property
    def starts(self) -> Ints:
        return self.words.starts.take(self.first)

    @cached_property
    def stops(self) -> Ints:
        return self.words.stops.take(self.last)

    @cached_property
    def codes(self) -> Bytes:
        """The word class of each chunk's head."""
        return self.words.codes.take(self.last)

    @cached_property
    def sentence_of(self) -> Ints:
        return np.cumsum(self.kinds == BREAK, dtype=np.int64) - 1

    @cached_property
    def passive(self) -> Flags:
        codes, auxiliary = self.codes, self.words.codes.take(self.last - 1)
        perfect = (self.first < self.last) & (auxiliary == ord("H"))
        found: Flags = (codes == ord("E")) & ~perfect | (self.kinds == PARTICIPLE)
        return found

    @cached_property
    def links(self) -> Ints:
        """Rows of a noun phrase, its role, its governor and its preposition (or 0), in order."""
        return find_links(self.kinds, self.traits, self.subjects)


# Neither value refers to its key, so both go when the key does.
_SPELLINGS: weakref.WeakKeyDictionary[Vocabulary, Spellings] = weakref.WeakKeyDictionary()
_PARSES: weakref.WeakKeyDictionary[Corpus, Parse] = weakref.WeakKeyDictionary()


def parse(corpus: Corpus) -> Parse:
    """Parse a corpus, once however often it is asked for. It needs no attribute but `word`."""
    if corpus not in _PARSES:
        spellings = _SPELLINGS.setdefault(corpus.vocabulary, Spellings())
        spellings.learn(corpus)
        words, sentences = split(corpus, spellings)
        words = tag(words)
        first, last, kinds = chunk(words.codes)
        traits = words.traits.take(last)
        subjects = find_subjects(kinds, traits)
        _PARSES[corpus] = Parse(spellings, sentences, words, first, last, kinds, traits, subjects)
    return _PARSES[corpus]
