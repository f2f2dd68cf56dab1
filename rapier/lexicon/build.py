"""Build the WordNet table through NLTK: `python -m rapier.lexicon.build FILE [FOLDER]`.

FOLDER holds another WordNet's database files. Without it, NLTK's own copy is read.
"""

import re
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from rapier.arrays import Bytes
from rapier.files import replacing
from rapier.lexicon.phrases import build_trie

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\s_]")
# Entries such as "the City" and "A level" would capture ordinary phrases.
_ARTICLES = ("a", "the")


def build_table(reader: Any) -> dict[str, Any]:
    """Return the arrays of the table for an NLTK WordNet reader."""
    nouns = sorted(reader.all_synsets("n"), key=lambda synset: synset.name())
    synsets = nouns + sorted(reader.all_synsets("v"), key=lambda synset: synset.name())
    numbers = {synset.name(): i for i, synset in enumerate(synsets)}
    parents = [
        sorted(numbers[parent.name()] for parent in s.hypernyms() + s.instance_hypernyms())
        for s in synsets
    ]
    entries = _entries(reader, numbers)
    words = ["", *sorted({word for entry in entries for word in entry})]
    word_numbers = {word: i for i, word in enumerate(words)}
    phrases = {tuple(word_numbers[word] for word in entry): entries[entry] for entry in entries}
    edges, nodes = build_trie(phrases, len(words))
    senses = [phrases.get(phrase, []) for phrase in nodes]
    uses = [sum({1 if s < len(nouns) else 2 for s in found}) for found in senses[: len(words)]]
    irregular = _irregular(reader, entries)
    return {
        "synsets": _lines(numbers),
        "words": _lines(words),
        "inflected": _lines(irregular),
        "bases": _lines(irregular.values()),
        "noun_count": np.array(len(nouns)),
        "uses": np.array(uses, np.uint8),
        "sense_counts": np.array([len(found) for found in senses], np.uint8),
        "senses": np.array([synset for found in senses for synset in found], np.int32),
        "parent_counts": np.array([len(found) for found in parents], np.uint8),
        "parents": np.array([parent for found in parents for parent in found], np.int32),
        "edge_counts": np.bincount(edges.parents, minlength=len(nodes)).astype(np.uint16),
        "edge_words": edges.words,
        "edge_targets": edges.targets,
    }


def _entries(reader: Any, numbers: dict[str, int]) -> dict[tuple[str, ...], list[int]]:
    entries: dict[tuple[str, ...], list[int]] = {}
    for part in "nv":
        for lemma in sorted(reader.all_lemma_names(part)):
            tokens = tuple(_TOKEN.findall(lemma))
            if len(tokens) == 1 or (part == "n" and tokens[0] not in _ARTICLES):
                found = [numbers[sense.synset().name()] for sense in reader.lemmas(lemma, part)]
                entries[tokens] = list(dict.fromkeys(entries.get(tokens, []) + found))
    return entries


def _irregular(reader: Any, entries: dict[tuple[str, ...], list[int]]) -> dict[str, str]:
    irregular = {}
    for name in ("noun.exc", "verb.exc"):
        for line in reader.open(name).read().splitlines():
            inflected, base = line.split()[:2]
            if inflected.isalpha() and (base,) in entries:
                irregular[inflected] = base
    return dict(sorted(irregular.items()))


def _lines(texts: Iterable[str]) -> Bytes:
    return np.frombuffer("\n".join(texts).encode(), np.uint8)


def main(path: str, folder: str | None = None) -> None:
    from nltk.corpus import wordnet
    from nltk.corpus.reader import WordNetCorpusReader

    table = build_table(WordNetCorpusReader(folder, None) if folder else wordnet)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **table)


if __name__ == "__main__":
    main(*sys.argv[1:3]) if sys.argv[1:] else sys.exit(__doc__)
