"""Finding entries of one or more words in a run of word numbers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rapier.arrays import Flags, Ints, kernel


class Trie(NamedTuple):
    """Node `w` stands for word `w` alone, and the others for longer prefixes of phrases.

    A node's edges are `first[node]:first[node + 1]`, sorted by word. Word 0 is in no phrase.
    """

    first: Ints
    words: Ints
    targets: Ints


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
    return Trie(first, words, np.arange(word_count, len(nodes), dtype=np.int32)), nodes


@kernel
def mark_phrases(
    text: Ints, first: Ints, words: Ints, targets: Ints, complete: Flags, nodes: Ints
) -> None:
    """Write into `nodes` the longest, leftmost `complete` phrase of two words or more."""
    start = 0
    while start < len(text):
        node, found, stop = text[start], 0, start + 1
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
        start = stop
