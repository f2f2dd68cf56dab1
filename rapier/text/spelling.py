"""Working out the attributes of many spellings at once."""

import functools
from collections.abc import Collection
from typing import Any

import numpy as np

from rapier.arrays import Bits, Bytes, Flags, Ints, helper, inlined, kernel
from rapier.attributes import AFFIX
from rapier.lexicon.strings import (
    SEED,
    Strings,
    begins_character,
    characters,
    digest_of,
    encoded,
    ends_with,
    fetch_row,
    find,
    indexed,
    listed,
    mark_lines,
    string_at,
)
from rapier.lexicon.tags import CLOSED_TAGS, guess, lexicon
from rapier.lexicon.wordnet import LONGEST, Roots, find_root, wordnet
from rapier.text.vocabulary import NUMBERS, Symbols, Vocabulary, digest_symbol, number_symbol

_NAMES = ("word", "shape", "kind", "prefix", "suffix", "known", "tag", "root")
_NUMBERS = tuple(NUMBERS[name] for name in _NAMES)
_CAPITAL, _LOWER, _NUMBER, _SYMBOL = listed("capital", "lower", "number", "symbol")
_AS_WORD, _AS_NAME, _UNKNOWN, _NNP = listed("word", "name", "no", "NNP")
_X, _SMALL_X, _A, _NINE, _V = b"Xxa9V"
_FORMS, _WORDS, _TITLES, _CAPITALS, _SHAPES, _GUESSES, _BLOCKS = range(7)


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


@functools.cache
def _tags() -> Strings:
    return indexed(lexicon().lines, step=2)


class Describer:
    """Makes bundles of the attributes asked for, and loads only the tables that those need."""

    def __init__(self, attributes: Collection[str]) -> None:
        self._wanted = np.array([name == "word" or name in attributes for name in _NAMES])
        self._width = int(self._wanted.sum())
        rooted = not {"root", "class"}.isdisjoint(attributes)
        tagged = rooted or not {"tag", "known"}.isdisjoint(attributes)
        none = indexed(b"")
        roots = wordnet().roots if rooted else (*none, np.zeros(1, np.uint8), none.table, *none[:2])
        closed = indexed("\n".join(CLOSED_TAGS).encode()).table
        self._tables = tuple(_tags() if tagged else none), closed, tuple(roots)

    def __call__(self, lines: str, vocabulary: Vocabulary, words: Ints, places: Ints) -> None:
        """Add a bundle for each line, and write its `word` symbol and its places in WordNet."""
        forms = lines.split("\n")
        cases = lines, lines.lower(), lines.title(), lines.upper()
        text = encoded("\n".join([*cases, *map(shape, forms), *map(guess, forms), ""]))
        members = len(forms) * self._width
        symbols = vocabulary.room_for(members, 2 * (len(text) + LONGEST * len(forms)))
        start = vocabulary.open_bundles(len(forms), members)
        bundles = vocabulary.first[start:], vocabulary.members, words[start:], places[start:]
        _describe(text, len(forms), self._wanted, self._tables, symbols, bundles)


@kernel
def _describe(
    text: Bytes, count: int, wanted: Flags, tables: Any, symbols: Symbols, bundles: Any
) -> None:
    """`text` has `_BLOCKS` blocks of lines, each with a line for each of `count` spellings."""
    starts = np.empty(_BLOCKS * count + 1, np.int32)
    mark_lines(text, starts)
    for i in range(-2, count):
        if i + 2 < count:
            _fetch_rows((text, starts, count), i + 2, tables, symbols)
        if i >= 0:
            _describe_one((text, starts, count), i, wanted, tables, symbols, bundles)


@helper
def _fetch_rows(blocks: Any, i: int, tables: Any, symbols: Symbols) -> None:
    word = _line(blocks, _WORDS, i)
    for case in (_WORDS, _TITLES, _CAPITALS):
        fetch_row(tables[0][2], digest_of(_line(blocks, case, i), SEED))
    fetch_row(tables[2][2], digest_of(word, SEED))
    fetch_row(symbols[0], digest_symbol(_NUMBERS[0], word))


@helper
def _describe_one(
    blocks: Any, i: int, wanted: Flags, tables: Any, symbols: Symbols, bundles: Any
) -> None:
    (tag_text, tag_starts, tags), closed, roots = tables[0], tables[1], Roots(*tables[2])
    first, members, words, places = bundles
    word, shape, tag = (
        _line(blocks, _WORDS, i),
        _line(blocks, _SHAPES, i),
        _line(blocks, _GUESSES, i),
    )
    for case in range(_CAPITALS if shape[0] != _NINE else 0):
        line = find(tags, _line(blocks, case, i))
        if line >= 0:
            tag = string_at(tag_text, tag_starts, line + 1)
            break
    known = _AS_WORD
    if find(tags, word) < 0:
        named = (
            find(tags, _line(blocks, _TITLES, i)) >= 0
            or find(tags, _line(blocks, _CAPITALS, i)) >= 0
        )
        known = _AS_NAME if named else _UNKNOWN
    base, places[i] = _in_wordnet(roots, closed, word, shape, tag)
    root = string_at(roots.text, roots.starts, base) if base else word
    stop, start = _affixes(word)
    values = word, shape, _kind(shape), word[:stop], word[start:], known, tag, root
    size = first[i]
    for column in range(len(values)):
        if wanted[column]:
            members[size] = number_symbol(symbols, _NUMBERS[column], values[column])
            size += 1
    first[i + 1], words[i] = size, members[first[i]]


@inlined
def _line(blocks: tuple[Bytes, Ints, int], block: int, i: int) -> Bytes:
    return string_at(blocks[0], blocks[1], block * blocks[2] + i)


@inlined
def _kind(shape: Bytes) -> Bytes:
    if shape[0] == _SMALL_X or shape[0] == _A:
        return _LOWER
    return _CAPITAL if shape[0] == _X else _NUMBER if shape[0] == _NINE else _SYMBOL


@helper
def _affixes(word: Bytes) -> tuple[int, int]:
    """Return where the prefix stops and the suffix starts."""
    stop, start = 0, len(word)
    for _ in range(min(AFFIX, characters(word))):
        stop, start = stop + 1, start - 1
        while stop < len(word) and not begins_character(word[stop]):
            stop += 1
        while not begins_character(word[start]):
            start -= 1
    return stop, start


@helper
def _in_wordnet(
    roots: Roots, closed_tags: Bits, word: Bytes, shape: Bytes, tag: Bytes
) -> tuple[int, int]:
    """Return a spelling's root, and in two halves its entry alone and its number in phrases."""
    # "in" is not Indiana, though "IN" may be; "Texas" is no plural.
    capitals = shape[0] == _X and (len(shape) == 1 or shape[1] == _X)
    closed = not capitals and find(closed_tags, tag) >= 0
    base = own = max(find(roots.table, word), 0)
    if not (closed or (own and len(tag) == len(_NNP) and ends_with(tag, _NNP))):
        base = find_root(roots, word, own, tag[0] == _V)
    entry = 0 if closed or characters(word) < 2 else base
    return base, entry << 32 | (own or base)
