"""Semantic classes and their hypernyms. A user's class is one that has no hypernym."""

import functools
from collections.abc import Iterable, Sequence

from rapier.lexicon.wordnet import wordnet

# Nouns nearer to the top than "person" and "location" ("object", "group") say almost nothing.
_LEAST_DEPTH = 3


@functools.cache
def _lineage(name: str) -> dict[str, int]:
    """Map a class, and each class above it, to its distance."""
    distances, queue = {name: 0}, [name] if name in wordnet().synset_numbers else []
    for synset in queue:
        for parent in wordnet().hypernyms(synset):
            if parent not in distances:
                distances[parent] = distances[synset] + 1
                queue.append(parent)
    return distances


@functools.cache
def _is_vague(name: str) -> bool:
    return _lineage(name).get("entity.n.01", _LEAST_DEPTH) < _LEAST_DEPTH


@functools.lru_cache(1 << 14)
def _ranks(senses: tuple[str, ...]) -> dict[str, int]:
    """Rank the classes that the senses imply, nearest first."""
    ranks: dict[str, int] = {}
    for sense in senses:
        for name, distance in _lineage(sense).items():
            if not _is_vague(name):
                rank = distance if name in wordnet().synset_numbers else -1
                ranks[name] = min(rank, ranks.get(name, rank))
    return ranks


def narrowest(classes: Sequence[str]) -> list[str]:
    """Leave out the classes that follow from the others."""
    implied = {above for name in classes for above in _lineage(name) if above != name}
    return [name for name in classes if name not in implied]


def common_class(members: Iterable[Sequence[str]]) -> str | None:
    """Return the nearest class that holds every member, each given as the classes that it has.

    A user's class comes before WordNet's. There is none if only a vague one would do.
    """
    ranks = [_ranks(tuple(senses)) for senses in members]
    common = set(ranks[0]).intersection(*ranks[1:])
    return min(common, key=lambda name: (sum(r[name] for r in ranks), name), default=None)
