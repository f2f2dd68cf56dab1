"""The layer of attributes that follow from a token's spelling alone."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from rapier.arrays import Bits, Ints, kernel, with_room
from rapier.attributes import plain
from rapier.lexicon.tags import CLOSED_TAGS, lexicon
from rapier.lexicon.wordnet import wordnet
from rapier.text.scanner import Tokens
from rapier.text.vocabulary import Vocabulary

AFFIX = 3
_KINDS = {"X": "capital", "x": "lower", "a": "lower", "9": "number"}


def shape(form: str) -> str:
    """Return `x`, `X`, `Xx`, `XX`, `XxX` or `xX`; `a` if caseless; a 9 a digit; or the symbol."""
    first = form[0]
    if first.isdecimal():
        return "9" * min(len(form), 5)
    if not first.isalnum():
        return first
    if form.islower():
        return "x"
    if form.isupper():
        return "X" if len(form) == 1 else "XX"
    if first.isupper():
        return "Xx" if form[1:].islower() else "XxX"
    return "xX" if first.islower() else "a"


class Words:
    """Gives each distinct spelling a bundle, described once.

    By bundle, it also keeps the `forms`, the `words` symbols, and for WordNet the number of
    each spelling in phrases and the entry that it has when it stands alone.
    """

    def __init__(self, vocabulary: Vocabulary, attributes: Collection[str]) -> None:
        self.vocabulary = vocabulary
        self.attributes = {"word", *attributes}
        self.forms: dict[int, str] = {0: ""}
        self.words: Ints = np.zeros(1024, np.int32)
        self.phrase_words: Ints = np.zeros(1024, np.int32)
        self.entries: Ints = np.zeros(1024, np.int32)
        self._table = np.zeros((1 << 14, 2), np.uint64)

    def __call__(self, texts: Sequence[str], tokens: Tokens, hashes: Bits) -> Ints:
        bundles = np.empty(len(hashes), np.int32)
        done = 0
        while done < len(hashes):
            room = len(self._table) // 2 - len(self.forms)
            if room <= 0:
                self._table = _rehash(self._table)
                continue
            first = self.vocabulary.size
            done, fresh = _look_up(hashes, done, self._table, first, room, bundles, *tokens[:3])
            if len(fresh):
                forms = [texts[document][start:end] for document, start, end in fresh.tolist()]
                self._describe(plain("\n".join(forms)).split("\n"))
        return bundles

    def _describe(self, forms: list[str]) -> None:
        wanted, vocabulary = self.attributes, self.vocabulary
        first, stop = vocabulary.size, vocabulary.size + len(forms)
        words = list(map(str.lower, forms))
        columns = {"word": words}
        if not wanted.isdisjoint(("shape", "kind")):
            columns["shape"] = list(map(shape, forms))
            columns["kind"] = [_KINDS.get(found[0], "symbol") for found in columns["shape"]]
        if not wanted.isdisjoint(("prefix", "suffix")):
            columns["prefix"] = [word[:AFFIX] for word in words]
            columns["suffix"] = [word[-AFFIX:] for word in words]
        if "known" in wanted:
            columns["known"] = list(map(lexicon().known, words))
        if not wanted.isdisjoint(("tag", "root", "class")):
            columns["tag"] = list(map(lexicon().tag, forms))
        if not wanted.isdisjoint(("root", "class")):
            columns["root"] = self._find_entries(first, forms, words, columns["tag"])
        symbols = [vocabulary.symbols(name, columns[name]) for name in columns if name in wanted]
        members = np.fromiter(chain.from_iterable(zip(*symbols, strict=True)), np.int32)
        vocabulary.extend(np.full(len(forms), len(symbols), np.int32), members)
        self.forms.update(zip(range(first, stop), forms, strict=True))
        self.words = with_room(self.words, stop)
        self.words[first:stop] = members[:: len(symbols)]

    def _find_entries(
        self, first: int, forms: list[str], words: list[str], tags: list[str]
    ) -> list[str]:
        """Note each spelling's place in WordNet, and return its root."""
        root, number = wordnet().root, wordnet().numbers.get
        roots, entries, phrase_words = [], [], []
        for form, word, tag in zip(forms, words, tags, strict=True):
            # "in" is not Indiana, though "IN" may be; "Texas" is no plural.
            closed = tag in CLOSED_TAGS and not form.isupper()
            own = number(word, 0)
            base = word if closed or (own and tag == "NNP") else root(word, tag[0] == "V")
            entry = own if base is word else number(base, 0)
            roots.append(base)
            entries.append(0 if closed or len(word) < 2 else entry)
            phrase_words.append(own or entry)
        stop = first + len(forms)
        self.entries = with_room(self.entries, stop)
        self.phrase_words = with_room(self.phrase_words, stop)
        self.entries[first:stop], self.phrase_words[first:stop] = entries, phrase_words
        return roots


@kernel
def _row(table: Bits, digest: np.uint64) -> np.uint64:
    """Find the row of an open-addressed table that holds the digest, or is free for it."""
    mask = np.uint64(len(table) - 1)
    row = (digest >> np.uint64(32)) & mask
    while table[row, 0] != digest and table[row, 0] != 0:
        row = (row + np.uint64(1)) & mask
    return row


@kernel
def _look_up(
    hashes: Bits,
    done: int,
    table: Bits,
    first: int,
    room: int,
    bundles: Ints,
    bounds: Ints,
    starts: Ints,
    ends: Ints,
) -> tuple[int, Ints]:
    """Fill `bundles` until `room` spellings are new, and say where each of those stands."""
    fresh = np.empty((min(room, len(hashes)), 3), np.int64)
    count = document = 0
    while done < len(hashes) and count < room:
        digest = hashes[done]
        row = _row(table, digest)
        if table[row, 0] == 0 and digest != 0:
            table[row, 0], table[row, 1] = digest, first + count
            while bounds[document + 1] <= done:
                document += 1
            fresh[count, 0], fresh[count, 1], fresh[count, 2] = document, starts[done], ends[done]
            count += 1
        bundles[done] = table[row, 1]
        done += 1
    return done, fresh[:count]


@kernel
def _rehash(table: Bits) -> Bits:
    larger = np.zeros((4 * len(table), 2), np.uint64)
    for old in range(len(table)):
        if table[old, 0] != 0:
            row = _row(larger, table[old, 0])
            larger[row, 0], larger[row, 1] = table[old, 0], table[old, 1]
    return larger
