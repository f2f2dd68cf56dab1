"""Finding entries of one or more words in a run of word numbers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rapier.arrays import Bits, Flags, Ints, helper, kernel

_ROW_BITS = 14


class Trie(NamedTuple):
    """Node `w` stands for word `w` alone, and the others for longer prefixes of phrases.

    A node's edges are `first[node]:first[node + 1]`, sorted by word. Word 0 is in no phrase.
    `pairs` is a Bloom filter of the phrases' first two words.
    """

    first: Ints
    words: Ints
    targets: Ints
    pairs: Bits

    @classmethod
    def of(cls, first: Ints, words: Ints, targets: Ints, word_count: int) -> "Trie":
        pairs = np.zeros(1 << _ROW_BITS, np.uint64)
        _mark_pairs(first[: word_count + 1], words, pairs)
        return cls(first, words, targets, pairs)


def build_trie(
    phrases: Iterable[tuple[int, ...]], word_count: int
) -> tuple[Trie, dict[tuple[int, ...], int]]:
    """Return the trie of the phrases, and the node of each phrase and prefix."""
    prefixes = {phrase[:n] for phrase in phrases for n in range(2, len(phrase) + 1)}
    longer = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
    nodes: dict[tuple[int, ...], int] = {(word,): word for word in range(word_count)}
    nodes.update((prefix, word_count + i) for i, prefix in enumerate(longer))
    parents = np.array([nodes[prefix[:-1]] for prefix in longer], np.int32)
    first = np.searchsorted(parents, np.arange(len(nodes) + 1)).astype(np.int32)
    words = np.array([prefix[-1] for prefix in longer], np.int32)
    targets = np.arange(word_count, len(nodes), dtype=np.int32)
    return Trie.of(first, words, targets, word_count), nodes


@helper
def _pair(word: int, following: int) -> tuple[np.uint64, np.uint64]:
    """Return the row of `pairs`, and the three bits in it, that stand for two words."""
    pair = np.uint64(word + 1) << np.uint64(24) ^ np.uint64(following)
    digest, bits = pair * np.uint64(0x9E3779B97F4A7C15), np.uint64(0)
    for shift in (32, 38, 44):
        bits |= np.uint64(1) << (digest >> np.uint64(shift) & np.uint64(63))
    return digest >> np.uint64(64 - _ROW_BITS), bits


@kernel
def _mark_pairs(first: Ints, words: Ints, pairs: Bits) -> None:
    for word in range(len(first) - 1):
        for edge in range(first[word], first[word + 1]):
            row, bits = _pair(word, words[edge])
            pairs[row] |= bits


@kernel
def mark_phrases(
    text: Ints, first: Ints, words: Ints, targets: Ints, pairs: Bits, complete: Flags, nodes: Ints
) -> None:
    """Write into `nodes` the longest, leftmost `complete` phrase of two words or more."""
    stop = 0
    for start in range(len(text) - 1):
        row, bits = _pair(text[start], text[start + 1])
        if pairs[row] & bits != bits or start < stop:
            continue
        node, found = text[start], 0
        for position in range(start + 1, len(text)):
            low, high = first[node], first[node + 1]
            while high - low > 1:
                middle = (low + high) >> 1
                if words[middle] <= text[position]:
                    low = middle
                else:
                    high = middle
            if low == high or words[low] != text[position]:
                break
            node = targets[low]
            if complete[node]:
                found, stop = node, position + 1
        if found:
            for position in range(start, stop):
                nodes[position] = found
