"""The words that a key word stands for: its inflections, and its neighbours in WordNet."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from rapier.lexicon.wordnet import wordnet

_COMMON_SENSES = 2  # A word joins a family only through one of its commonest senses.
_LARGEST_FAMILY = 40  # A sense with more words beneath it, such as "person", is too vague.


@functools.cache
def _irregular_forms() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for form, base in wordnet().irregular.items():
        forms[base].append(form)
    return dict(forms)


def inflections(word: str) -> set[str]:
    """Return a lower-cased word, and the forms that have it as their root.

    >>> sorted(inflections("stun"))
    ['stun', 'stunned', 'stunning', 'stuns']
    """
    irregular = _irregular_forms().get(word, [])
    stem = word.removesuffix("e")
    plural = word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    regular = [plural, word[:-1] + "ies"]
    if not any(form.startswith(word + word[-1]) for form in irregular):
        regular += [stem + "ed", stem + "ing", word + "ing"]
    root = wordnet().root
    rooted = (form for form in regular if word in (root(form), root(form, True)))
    return {word, *irregular, *rooted}


def base_form(word: str) -> str:
    """Return the root of which a lower-cased word is an inflection, or the word itself."""
    root = wordnet().root(word, True)
    return root if word in inflections(root) else word


def _senses(entry: int) -> list[int]:
    table = wordnet()
    senses = table.senses[table.first_sense[entry] : table.first_sense[entry + 1]]
    nouns = senses < table.noun_count
    return [*senses[nouns][:_COMMON_SENSES].tolist(), *senses[~nouns][:_COMMON_SENSES].tolist()]


def _family(sense: int) -> set[str]:
    """Return the single words that commonly mean a sense or one of its direct hyponyms."""
    table = wordnet()
    children = table.first_parent.searchsorted(np.flatnonzero(table.parents == sense), "right") - 1
    members = {sense, *children.tolist()}
    uses = np.flatnonzero(np.isin(table.senses, list(members)))
    entries = (table.first_sense.searchsorted(uses, "right") - 1).tolist()
    words = (entry for entry in entries if entry < len(table.words))
    return {table.words[entry] for entry in words if members.intersection(_senses(entry))}


def related_words(words: Iterable[str]) -> set[str]:
    """Return the words of each small WordNet family that holds two of these.

    One word alone does not say which of its senses is meant.
    """
    table = wordnet()
    votes: Counter[int] = Counter()
    for word in set(words):
        senses = _senses(table.numbers.get(word, 0))
        above = [table.parents[table.first_parent[s] : table.first_parent[s + 1]] for s in senses]
        votes.update({*senses, *(parent for parents in above for parent in parents.tolist())})
    families = (_family(sense) for sense, count in votes.items() if count > 1)
    small = (family for family in families if len(family) <= _LARGEST_FAMILY)
    return {word for family in small for word in family if len(word) > 2}
