"""Finding (arg1, predicate, arg2) tuples in a corpus, as spans of its tokens."""

from typing import NamedTuple

import numpy as np

from rapier.arrays import Bytes, Flags, Floats, Ints, kernel
from rapier.syntax import Parse, parse
from rapier.syntax.spellings import PERSON, SAYING, among
from rapier.syntax.tagging import (
    ADJECTIVE,
    AND,
    BREAK,
    CLOSE,
    COMMA,
    DAY,
    FINITE,
    GERUND,
    INFINITIVE,
    NP,
    OF,
    OPEN,
    OPENER,
    PARTICIPLE,
    PREPOSITION,
    RELATIVE,
    STOP,
)
from rapier.text import Corpus

KINDS = ("verb", "noun", "possessive", "adjacent")
ADJACENT = KINDS.index("adjacent")
_ADVERBS = 2


class Tuples(NamedTuple):
    """A row for each tuple, in order of sentence.

    `fields[t]` has the start and stop of arg1, the predicate and arg2, which do not overlap but
    can come in any order. The predicate may be empty. `sentences[t]` is a start and a stop too.
    """

    fields: Ints
    sentences: Ints
    confidences: Floats
    kinds: Ints


def find_tuples(corpus: Corpus, whole: bool = False) -> Tuples:
    """Find every tuple. Arguments are base noun phrases or, if `whole`, have their modifiers."""
    found = parse(corpus)
    codes = found.spellings.codes.take(corpus.layers["words"])
    verbs, sure = _verbs(found, codes == ord("R"), whole)
    nouns = np.concatenate((_appositions(found), _descriptions(found), _titles(found)))
    parts = [verbs, nouns, _possessives(found), _adjacent(found)]
    fields = np.concatenate(parts).reshape(-1, 3, 2)
    kinds = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    confidences = np.concatenate((sure, np.where(kinds[len(sure) :] == ADJACENT, 0.2, 0.6)))
    # Sorting is stable, so a repeat of the same arguments comes after the better kind.
    order = np.lexsort((fields[:, 2, 0], fields[:, 0, 0]))
    pairs = fields[order][:, ::2, 0]
    repeats = np.append(False, (pairs[1:] == pairs[:-1]).all(axis=1))[: len(order)]
    order = order[~(repeats & (kinds[order] == ADJACENT))]
    fields = fields[order]
    sentences = found.sentences[found.sentences[:, 1].searchsorted(fields[:, 0, 0], "right")]
    if whole:
        _close_quotes(fields, sentences, codes == ord('"'))
    return Tuples(fields, sentences, confidences[order], kinds[order])


def _close_quotes(fields: Ints, sentences: Ints, quotes: Flags) -> None:
    """Widen an argument that has half a pair of quotation marks, if the other half is beside it."""
    count = np.append(0, quotes.cumsum())
    for start, stop in (fields[:, 0].T, fields[:, 2].T):
        odd = (count[stop] - count[start]) % 2 == 1
        right = odd & quotes[stop] & (stop < sentences[:, 1])
        start -= odd & ~right & quotes[start - 1] & (start > sentences[:, 0])
        stop += right
    # The predicate between adjacent phrases gives way.
    start, stop = fields[:, 1].T
    start += (start == fields[:, 0, 1] - 1) & (start < stop)
    stop -= (stop == fields[:, 2, 0] + 1) & (start < stop)


def _verbs(found: Parse, adverbs: Flags, whole: bool) -> tuple[Ints, Floats]:
    rows, confidences = _clauses(found.kinds, found.traits, found.subjects, whole)
    starts, stops = found.starts[rows[:, ::2]], found.stops[rows[:, 1::2]]
    # Adverbs are in no chunk. Those beside the verb, as in "never gave up", are the predicate's.
    lowest, highest = found.stops[rows[:, 2] - 1], found.starts[rows[:, 3] + 1]
    lowest = np.maximum(lowest, found.sentences[found.sentence_of[rows[:, 2]], 0])
    for _ in range(_ADVERBS):
        starts[:, 1] -= adverbs[starts[:, 1] - 1] & (starts[:, 1] > lowest)
        stops[:, 1] += adverbs[stops[:, 1]] & (stops[:, 1] < highest)
    if whole:
        starts[:, 2] = np.where(rows[:, 4] == rows[:, 3] + 1, stops[:, 1], starts[:, 2])
    return np.stack((starts, stops), axis=2).reshape(-1, 6), confidences


@kernel
def _clauses(kinds: Bytes, traits: Ints, subjects: Ints, whole: bool) -> tuple[Ints, Floats]:
    """Return the first and last chunk of each verb's subject, relation phrase and complement."""
    opens = np.zeros(len(kinds), np.bool_)
    for at in range(len(kinds)):
        if kinds[at] == FINITE and subjects[at] >= 0 and kinds[at - 1] != RELATIVE:
            opens[subjects[at]] = True
    rows, confidences = np.empty((len(kinds), 6), np.int64), np.empty(len(kinds))
    size = end = opening = 0
    for verb in range(len(kinds)):
        subject, saying = subjects[verb], traits[verb] & SAYING > 0
        opening = verb + 1 if kinds[verb] == BREAK else opening
        if subject < 0 or verb <= end:
            continue
        end = verb
        while kinds[end + 1] in (INFINITIVE, GERUND, PARTICIPLE):
            end += 1
        end += kinds[end + 1] in (PREPOSITION, OF) and kinds[end + 2] == NP
        first = end + 1 + (kinds[end + 1] == OPENER)
        last = _complement_end(kinds, opens, first, saying or first > end + 1)
        if last < first or subject > verb:
            # "In May, it closed" and "It closed, he said" have their complements in front.
            first, last = opening, min(subject, verb) - 2
            if kinds[last + 1] != COMMA or not (saying or kinds[first] == PREPOSITION):
                continue
        if not whole:
            while first <= last and kinds[first] != NP:
                first += 1
            last = min(first, last)
        if first <= last:
            subject_end = _subject_end(kinds, subject, verb) if whole else subject
            for column, chunk in enumerate((subject, subject_end, verb, end, first, last)):
                rows[size, column] = chunk
            confidences[size] = _confidence(kinds, subject, verb)
            size += 1
    return rows[:size], confidences[:size]


@kernel
def _complement_end(kinds: Bytes, opens: Flags, first: int, clausal: bool) -> int:
    last, at = first - 1, first
    while kinds[at] not in (BREAK, STOP):
        kind = kinds[at]
        if not clausal and (opens[at] or kind in (FINITE, OPENER, RELATIVE)):
            break
        if kind == COMMA and (at == first or kinds[at + 1] not in (NP, AND, ADJECTIVE)):
            break
        if kind in (OPEN, CLOSE) and last >= first:
            break
        if kind in (NP, DAY, ADJECTIVE) or kind >= FINITE:
            last = at
        at += 1
    return last


@kernel
def _subject_end(kinds: Bytes, subject: int, verb: int) -> int:
    last = subject
    for at in range(subject + 1, verb):
        if kinds[at] in (COMMA, OPEN, RELATIVE, OPENER, FINITE, STOP):
            break
        if kinds[at] == NP:
            last = at
    return last


@kernel
def _confidence(kinds: Bytes, subject: int, verb: int) -> float:
    if kinds[verb] == FINITE:
        return 0.8 if kinds[subject - 1] == BREAK else 0.7
    return 0.4 if kinds[verb] == INFINITIVE else 0.5


def _where(found: Parse, *kinds: int) -> Ints:
    """Return the chunks at which this run of kinds starts."""
    at = np.flatnonzero(found.kinds[: -len(kinds)] == kinds[0])
    for offset, kind in enumerate(kinds[1:], 1):
        at = at[found.kinds[at + offset] == kind]
    return at


def _appositions(found: Parse) -> Ints:
    """Find "X, N of Y", unless N is the subject of what follows."""
    at, starts, stops = _where(found, NP, COMMA, NP, OF, NP), found.starts, found.stops
    closed = np.isin(found.kinds[at + 5], (COMMA, STOP, BREAK))
    at = at[(found.codes[at] == ord("P")) & (closed | (found.traits[at + 2] & PERSON > 0))]
    edges = (starts[at], stops[at], starts[at + 2], stops[at + 3], starts[at + 4], stops[at + 4])
    return np.column_stack(edges)


def _descriptions(found: Parse) -> Ints:
    """Find "X, a N," and "X, the N,", whose predicate is empty."""
    at, starts, stops = _where(found, NP, COMMA, NP), found.starts, found.stops
    common = (found.codes[at + 2] != ord("P")) & (
        found.words.codes[found.first[at + 2]] == ord("D")
    )
    described = (found.codes[at] == ord("P")) & (common | (found.traits[at + 2] & PERSON > 0))
    at = at[described & np.isin(found.kinds[at + 3], (COMMA, STOP, BREAK))]
    return np.column_stack(
        (starts[at], stops[at], stops[at], stops[at], starts[at + 2], stops[at + 2])
    )


def _possessives(found: Parse) -> Ints:
    """Find "X's N of Y"."""
    words, starts, stops = found.words, found.starts, found.stops
    marks = np.flatnonzero(words.codes == ord("S"))
    at = found.last.searchsorted(marks)
    kept = np.isin(at, _where(found, NP, OF, NP)) & (found.first[at] < marks)
    marks, at = marks[kept], at[kept]
    owner, relation = (starts[at], words.stops[marks - 1]), (words.starts[marks + 1], stops[at + 1])
    return np.column_stack((*owner, *relation, starts[at + 2], stops[at + 2]))


def _titles(found: Parse) -> Ints:
    """Find "New York Mayor Bloomberg": a word for a person between two names."""
    words = found.words
    named, person = words.codes == ord("P"), words.traits & PERSON > 0
    title = np.flatnonzero(person & among(words.codes, "NP"))
    title = title[named[title + 1] & ~person[title + 1]]
    at = found.last.searchsorted(title)
    opening = title - person[title - 1]  # "Vice President"
    owner = opening - 1 - (words.codes[opening - 1] == ord("S"))
    kept = named[owner] & (owner >= found.first[at]) & named[found.last[at]]
    title, at, opening, owner = title[kept], at[kept], opening[kept], owner[kept]
    name = (words.starts[title + 1], found.stops[at])
    relation = (words.starts[opening], words.stops[title])
    return np.column_stack((*name, *relation, found.starts[at], words.stops[owner]))


def _adjacent(found: Parse) -> Ints:
    """Pair each noun phrase with the next in its sentence, whatever lies between."""
    phrases = np.flatnonzero((found.kinds == NP) | (found.kinds == DAY))
    left, right = phrases[:-1], phrases[1:]
    kept = found.sentence_of[left] == found.sentence_of[right]
    left, right = left[kept], right[kept]
    gap = (found.stops[left], found.starts[right])
    return np.column_stack((found.starts[left], gap[0], *gap, gap[1], found.stops[right]))
