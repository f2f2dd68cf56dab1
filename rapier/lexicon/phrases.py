"""Finding entries of one or more words in a run of word numbers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rapier.arrays import Bits, Flags, Ints, ahead, fetch, helper, kernel
from rapier.lexicon.strings import fetch_row, mixed, new_table, row_of, value_at

_FILTER_ROWS = 1 << 14


class Edges(NamedTuple):
    """A trie, in which node `w` stands for word `w` alone, and the others for longer prefixes.

    Each edge leads from one of `parents`, by one of `words`, to one of `targets`. Word 0 is in no
    phrase.
    """

    parents: Ints
    words: Ints
    targets: Ints


class Trie(NamedTuple):
    """The edges by their digests, behind a Bloom filter that is small enough to stay in cache."""

    table: Bits
    filter: Bits

    @classmethod
    def of(cls, edges: Edges) -> "Trie":
        trie = cls(new_table(len(edges.words) + 1), np.zeros(_FILTER_ROWS, np.uint64))
        _enter(*edges, *trie)
        return trie


def build_trie(
    phrases: Iterable[tuple[int, ...]], word_count: int
) -> tuple[Edges, dict[tuple[int, ...], int]]:
    """Return the edges, in order of their parents, and the node of each phrase and prefix."""
    prefixes = {phrase[:n] for phrase in phrases for n in range(2, len(phrase) + 1)}
    longer = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
    nodes: dict[tuple[int, ...], int] = {(word,): word for word in range(word_count)}
    nodes.update((prefix, word_count + i) for i, prefix in enumerate(longer))
    parents = np.array([nodes[prefix[:-1]] for prefix in longer], np.int32)
    words = np.array([prefix[-1] for prefix in longer], np.int32)
    return Edges(parents, words, np.arange(word_count, len(nodes), dtype=np.int32)), nodes


@helper
def _digest(node: int, word: int) -> np.uint64:
    return mixed(np.uint64(node) << np.uint64(32), np.uint64(word))


@helper
def _in_filter(digest: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Return the row of the filter, and the bits in it, that stand for an edge."""
    one, last = np.uint64(1), np.uint64(63)
    bits = one << (digest & last) | one << (digest >> np.uint64(6) & last)
    bits |= one << (digest >> np.uint64(12) & last)
    return digest >> np.uint64(18) & np.uint64(_FILTER_ROWS - 1), bits


@helper
def _may_have(filter: Bits, digest: np.uint64) -> np.bool_:
    row, bits = _in_filter(digest)
    return np.bool_(filter[row] & bits == bits)


@kernel
def _enter(parents: Ints, words: Ints, targets: Ints, table: Bits, filter: Bits) -> None:
    for edge in range(len(words)):
        fetch_row(table, _digest(ahead(parents, edge), ahead(words, edge)))
        digest = _digest(parents[edge], words[edge])
        row = row_of(table, digest)
        table[row, 0], table[row, 1] = digest, targets[edge]
        row, bits = _in_filter(digest)
        filter[row] |= bits


@kernel
def mark_phrases(text: Ints, table: Bits, filter: Bits, complete: Flags, nodes: Ints) -> None:
    """Write into `nodes` the longest, leftmost `complete` phrase of two words or more."""
    for row in range(0, len(filter) if len(text) > len(filter) else 0, 8):
        fetch(filter, row)
    starts, count = np.empty(len(text), np.int64), np.uint64(0)
    for start in range(len(text) - 1):
        starts[count] = start
        count += np.uint64(_may_have(filter, _digest(text[start], text[start + 1])))
    stop = 0
    for i in range(count):
        start, later = starts[i], ahead(starts[:count], i)
        fetch_row(table, _digest(text[later], text[later + 1]))
        if start < stop:
            continue
        node, found = int(text[start]), 0
        for position in range(start + 1, len(text)):
            digest = _digest(node, text[position])
            node = value_at(table, row_of(table, digest)) if _may_have(filter, digest) else 0
            if not node:
                break
            if complete[node]:
                found, stop = node, position + 1
        for position in range(start, stop):
            nodes[position] = found
