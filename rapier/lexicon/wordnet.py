"""WordNet's nouns and verbs, read from the compact table that `rapier.lexicon.build` writes."""

import functools
import hashlib
import io
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile

from rapier.arrays import Bits, Bytes, Flags, Ints, helper, kernel
from rapier.errors import RapierError
from rapier.lexicon.phrases import Edges, Trie
from rapier.lexicon.strings import (
    SEED,
    Strings,
    characters,
    digest_of,
    encoded,
    ends_with,
    find,
    indexed,
    listed,
    string_at,
)

TABLE = Path(__file__).with_name("wordnet.npz")

# A token belongs to the classes of this many senses as a noun, and as many as a verb.
SENSES = 3
MOST_CLASSES = 128
LONGEST = 200  # The most bytes in a word or the name of a synset.

_NOUN, _VERB = 1, 2
# What an inflection adds, what it takes from the root, and what the root must be able to be.
_ADDED = listed("s", "ies", "es", "men", "ed", "ed", "ing", "ing")
_TAKEN = listed("", "y", "", "man", "e", "", "e", "")
_USES = (_NOUN | _VERB,) * 4 + (_VERB,) * 4
_S, _SS = listed("s", "ss")


class Roots(NamedTuple):
    """The `Strings` of words, the `uses` of each, and irregular forms with their bases."""

    text: Bytes
    starts: Ints
    table: Bits
    uses: Bytes
    irregular: Bits
    base_text: Bytes
    base_starts: Ints


class WordNet:
    """Entries (words and phrases), their senses in order of frequency, and hypernyms.

    Entry numbers are nodes of `trie`, so a single word's entry is its number in `words`.
    """

    def __init__(self, content: bytes) -> None:
        self.fingerprint = hashlib.sha256(content).hexdigest()[:12]
        table = dict(NpzFile(io.BytesIO(content)))
        self._texts = {name: table[name].tobytes() for name in _TEXTS}
        words, inflected, bases = (indexed(self._texts[name]) for name in _TEXTS[1:])
        self.roots = Roots(*words, table["uses"], inflected.table, bases.text, bases.starts)
        self.synset_names = indexed(self._texts["synsets"])
        _check(table, words, inflected, bases, self.synset_names)
        self.noun_count = int(table["noun_count"])
        self.first_sense, self.senses = _starts(table["sense_counts"]), table["senses"]
        self.first_parent, self.parents = _starts(table["parent_counts"]), table["parents"]
        counts = table["edge_counts"]
        parents = np.arange(len(counts), dtype=np.int32).repeat(counts)
        self.trie = Trie.of(Edges(parents, table["edge_words"], table["edge_targets"]))
        self.listed: Flags = table["sense_counts"] > 0

    def root(self, word: str, verb: bool = False) -> str:
        """Return the base form of a lower-cased word: as a verb if asked, else as a noun first."""
        number = _root(encoded(word), verb, *self.roots)
        return self.words[number] if number else word

    def has_synset(self, name: str) -> bool:
        return _has(self.synset_names.table, encoded(name))

    def senses_of(self, entry: int) -> list[str]:
        """Name all of an entry's senses: nouns, then verbs."""
        found = self.senses[self.first_sense[entry] : self.first_sense[entry + 1]]
        return [self.synsets[synset] for synset in found]

    def hypernyms(self, synset: str) -> list[str]:
        number = self.synset_numbers[synset]
        found = self.parents[self.first_parent[number] : self.first_parent[number + 1]]
        return [self.synsets[parent] for parent in found]

    @property
    def hierarchy(self) -> tuple[Ints, Ints, int, Ints, Ints]:
        """What `list_classes` reads."""
        return self.first_sense, self.senses, self.noun_count, self.first_parent, self.parents

    def _lines(self, name: str) -> list[str]:
        lines: list[str] = self._texts[name].decode().split("\n")
        return lines

    # Extraction needs none of these, which together take longer to make than all the rest.

    @functools.cached_property
    def synsets(self) -> list[str]:
        return self._lines("synsets")

    @functools.cached_property
    def words(self) -> list[str]:
        return self._lines("words")

    @functools.cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @functools.cached_property
    def irregular(self) -> dict[str, str]:
        return dict(zip(self._lines("inflected"), self._lines("bases"), strict=True))

    @functools.cached_property
    def synset_numbers(self) -> dict[str, int]:
        return dict(zip(self.synsets, range(len(self.synsets)), strict=True))


_TEXTS = ("synsets", "words", "inflected", "bases")


def _check(table: dict[str, Any], *texts: Strings) -> None:
    """Raise `ValueError` if the arrays do not fit together, since kernels check no index."""
    words, inflected, bases, synsets = (len(strings.starts) - 1 for strings in texts)
    nodes, edges = len(table["edge_counts"]), table["edge_counts"].sum()
    sizes_and_limits = {
        "uses": (words, 4),
        "sense_counts": (max(nodes, words), 256),
        "senses": (table["sense_counts"].sum(), synsets),
        "parent_counts": (synsets, 256),
        "parents": (table["parent_counts"].sum(), synsets),
        "edge_words": (edges, words),
        "edge_targets": (edges, nodes),
    }
    for name, (size, limit) in sizes_and_limits.items():
        array = table[name]
        if array.shape != (size,) or array.dtype.kind not in "iu":
            raise ValueError(name)
        if size and not 0 <= array.min() <= array.max() < limit:
            raise ValueError(name)
    if inflected != bases or max(np.diff(strings.starts).max() for strings in texts) > LONGEST:
        raise ValueError("words")


def _starts(counts: Ints) -> Ints:
    return np.concatenate((np.zeros(1, np.int32), np.cumsum(counts, dtype=np.int32)))


@helper
def find_root(roots: Roots, word: Bytes, own: int, verb: bool) -> int:
    """Return the number of a word's base form, given its `own` number or 0."""
    if not verb and roots.uses[own] and not ends_with(word, _S):
        return own
    irregular = find(roots.irregular, word)
    if irregular >= 0:
        return max(find(roots.table, string_at(roots.base_text, roots.base_starts, irregular)), 0)
    if roots.uses[own] & _VERB or ends_with(word, _SS) or characters(word) < 4:
        return own
    for i in range(len(_ADDED)):
        if ends_with(word, _ADDED[i]):
            base = find(roots.table, _TAKEN[i], digest_of(word[: -len(_ADDED[i])], SEED))
            if base > 0 and roots.uses[base] & _USES[i]:
                return base
    return own


@kernel
def _root(word: Bytes, verb: bool, *arrays: Any) -> int:
    roots = Roots(*arrays)
    return find_root(roots, word, max(find(roots.table, word), 0), verb)


@kernel
def _has(table: Bits, name: Bytes) -> bool:
    return find(table, name) >= 0


@helper
def list_classes(hierarchy: tuple[Ints, Ints, int, Ints, Ints], entry: int, found: Ints) -> int:
    """Write an entry's synsets, nearest first, into room for `MOST_CLASSES`, and count them."""
    first_sense, senses, nouns, first_parent, parents = hierarchy
    size = as_noun = as_verb = 0
    for sense in range(first_sense[entry], first_sense[entry + 1]):
        synset = senses[sense]
        as_noun += synset < nouns
        as_verb += synset >= nouns
        if (as_noun if synset < nouns else as_verb) <= SENSES:
            found[size] = synset
            size += 1
    visited = 0
    while visited < size:
        for link in range(first_parent[found[visited]], first_parent[found[visited] + 1]):
            fresh, parent = size < MOST_CLASSES, parents[link]
            for earlier in range(size):
                fresh &= found[earlier] != parent
            if fresh:
                found[size] = parent
                size += 1
        visited += 1
    return size


@functools.cache
def wordnet() -> WordNet:
    """Load the table that RAPIER_WORDNET names, or else the one that ships with the package."""
    path = Path(os.environ.get("RAPIER_WORDNET") or TABLE)
    try:
        return WordNet(path.read_bytes())
    except (
        OSError,
        KeyError,
        TypeError,
        ValueError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise RapierError(
            f"{path} is not a WordNet table. Build one with `python -m rapier.lexicon.build FILE`."
        ) from error
