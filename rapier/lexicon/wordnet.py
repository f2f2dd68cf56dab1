"""WordNet's nouns and verbs, read from the compact table that `rapier.lexicon.build` writes."""

import functools
import hashlib
import io
import os
import zipfile
from pathlib import Path

import numpy as np

from rapier.arrays import Flags, Ints, kernel
from rapier.errors import RapierError
from rapier.lexicon.phrases import Trie

TABLE = Path(__file__).with_name("wordnet.npz")

# A token belongs to the classes of this many senses as a noun, and as many as a verb.
SENSES = 3
_MOST_CLASSES = 128

_ENDINGS = {
    "s": (("s", ""), ("ies", "y"), ("es", "")),
    "n": (("men", "man"),),
    "d": (("ed", "e"), ("ed", "")),
    "g": (("ing", "e"), ("ing", "")),
}


class WordNet:
    """Entries (words and phrases), their senses in order of frequency, and hypernyms.

    Entry numbers are nodes of `trie`, so a single word's entry is its number in `words`.
    """

    def __init__(self, content: bytes) -> None:
        self.fingerprint = hashlib.sha256(content).hexdigest()[:12]
        table = np.load(io.BytesIO(content))
        lines = {name: table[name].tobytes().decode().split("\n") for name in _TEXTS}
        self.synsets: list[str] = lines["synsets"]
        self.words: list[str] = lines["words"]
        self.numbers = dict(zip(self.words, range(len(self.words)), strict=True))
        self.irregular = dict(zip(lines["inflected"], lines["bases"], strict=True))
        self.noun_count = int(table["noun_count"])
        self.first_sense, self.senses = _starts(table["sense_counts"]), table["senses"]
        self.first_parent, self.parents = _starts(table["parent_counts"]), table["parents"]
        self.trie = Trie(_starts(table["edge_counts"]), table["edge_words"], table["edge_targets"])
        self.listed: Flags = table["sense_counts"] > 0
        # 1 for a word that can be a noun, 2 for a verb, 3 for both.
        self._uses = table["uses"].tobytes()

    def root(self, word: str, verb: bool = False) -> str:
        """Return the base form of a lower-cased word: as a verb if asked, else as a noun first."""
        numbers, uses = self.numbers, self._uses
        if not verb and uses[numbers.get(word, 0)] and word[-1] != "s":
            return word
        if word in self.irregular:
            return self.irregular[word]
        if uses[numbers.get(word, 0)] & 2 or word.endswith("ss") or len(word) < 4:
            return word
        for ending, replacement in _ENDINGS.get(word[-1], ()):
            if word.endswith(ending):
                base = word[: -len(ending)] + replacement
                if uses[numbers.get(base, 0)] & (3 if word[-1] in "sn" else 2):
                    return base
        return word

    def senses_of(self, entry: int) -> list[str]:
        """Name all of an entry's senses: nouns, then verbs."""
        found = self.senses[self.first_sense[entry] : self.first_sense[entry + 1]]
        return [self.synsets[synset] for synset in found]

    def hypernyms(self, synset: str) -> list[str]:
        number = self.synset_numbers[synset]
        found = self.parents[self.first_parent[number] : self.first_parent[number + 1]]
        return [self.synsets[parent] for parent in found]

    def classes(self, entries: Ints) -> tuple[Ints, Ints]:
        """Return how many classes each entry has, and all their synsets, nearest first."""
        senses = (self.first_sense, self.senses, self.noun_count)
        return _classes(entries, *senses, self.first_parent, self.parents)

    @functools.cached_property
    def synset_numbers(self) -> dict[str, int]:
        return dict(zip(self.synsets, range(len(self.synsets)), strict=True))


_TEXTS = ("synsets", "words", "inflected", "bases")


def _starts(counts: Ints) -> Ints:
    return np.concatenate((np.zeros(1, np.int32), np.cumsum(counts, dtype=np.int32)))


@kernel
def _classes(
    entries: Ints, first_sense: Ints, senses: Ints, nouns: int, first_parent: Ints, parents: Ints
) -> tuple[Ints, Ints]:
    counts = np.empty(len(entries), np.int32)
    found = np.empty(len(entries) * _MOST_CLASSES, np.int32)
    size = 0
    for i in range(len(entries)):
        start, as_noun, as_verb = size, 0, 0
        for synset in senses[first_sense[entries[i]] : first_sense[entries[i] + 1]]:
            as_noun += synset < nouns
            as_verb += synset >= nouns
            if (as_noun if synset < nouns else as_verb) <= SENSES:
                found[size] = synset
                size += 1
        visited = start
        while visited < size:
            for parent in parents[first_parent[found[visited]] : first_parent[found[visited] + 1]]:
                fresh = size - start < _MOST_CLASSES
                for earlier in range(start, size):
                    fresh &= found[earlier] != parent
                if fresh:
                    found[size] = parent
                    size += 1
            visited += 1
        counts[i] = size - start
    return counts, found[:size]


@functools.cache
def wordnet() -> WordNet:
    """Load the table that RAPIER_WORDNET names, or else the one that ships with the package."""
    path = Path(os.environ.get("RAPIER_WORDNET") or TABLE)
    try:
        return WordNet(path.read_bytes())
    except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise RapierError(
            f"{path} is not a WordNet table. Build one with `python -m rapier.lexicon.build FILE`."
        ) from error
