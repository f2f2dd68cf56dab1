"""Clauses over chunks: each verb's subject and extent, and what governs each noun phrase."""

import numpy as np

from rapier.arrays import Bytes, Ints, kernel
from rapier.attributes import ATTRIBUTES
from rapier.syntax.spellings import AGENT, CLAUSAL, PARTICIPIAL, PRONOUN, QUANTITY, SAYING
from rapier.syntax.tagging import (
    ADJECTIVE,
    AND,
    BREAK,
    CLOSE,
    COMMA,
    DAY,
    FINITE,
    INFINITIVE,
    NP,
    OF,
    OPEN,
    OPENER,
    PARTICIPLE,
    PAST,
    PREPOSITION,
    RELATIVE,
    STOP,
)

ROLES = ATTRIBUTES["role"].values
SUBJECT, OBJECT, OBLIQUE = range(3)
MOST_LINKS = 4  # For one noun phrase.


@kernel
def find_subjects(kinds: Bytes, traits: Ints) -> Ints:
    """Return each verb's subject, or -1. Each PAST in `kinds` becomes FINITE or PARTICIPLE."""
    subjects = np.full(len(kinds), -1, np.int64)
    # `waiting` is a noun phrase that still needs its verb. `free` is the latest that nothing
    # governs, and `noun` the latest of all. `main` is the last finite verb outside a relative.
    waiting = free = noun = verb = finite = main = comma = -1
    for at in range(1, len(kinds)):
        kind, before = kinds[at], kinds[at - 1]
        if kind == PREPOSITION and traits[at] & CLAUSAL and waiting < 0 and _has_verb(kinds, at):
            kind = kinds[at] = OPENER
        if kind in (BREAK, STOP):
            waiting = free = noun = verb = finite = main = -1
        elif waiting < 0 and (kind == OPENER or (kind == RELATIVE and before == PREPOSITION)):
            main = -1
        elif kind in (COMMA, CLOSE):
            comma = at
        elif kind == NP:
            if before < FINITE and before not in (PREPOSITION, OF, OPEN):
                if before != AND or main >= 0 or free < verb or free < 0:
                    free = at
                if waiting < 0 and main < 0 and (before != AND or verb < 0):
                    waiting = at
            noun = at
        elif kind >= FINITE:
            ready = waiting >= 0 or free > verb or (verb >= 0 and traits[verb] & SAYING > 0)
            if kind == PAST:
                kind = kinds[at] = _past_kind(kinds, traits, at, ready, verb)
            if kind != FINITE:
                clause = waiting if main < 0 else subjects[main]
                subjects[at] = _implied_subject(kinds, subjects, at, noun, verb, clause)
            elif before == RELATIVE:
                subjects[at], finite = _antecedent(kinds, noun), at
            elif before == AND and finite >= 0:
                subjects[at], finite = subjects[finite], at
            else:
                if before == COMMA and traits[at] & SAYING and kinds[at + 1] == NP and waiting < 0:
                    subjects[at] = at + 1  # "...," said Smith
                elif free > max(verb, comma):
                    subjects[at] = free
                elif waiting >= 0:
                    subjects[at] = waiting
                elif before == COMMA and main >= 0:
                    subjects[at] = free if free > verb else subjects[main]
                elif noun > verb:
                    subjects[at] = _phrase_start(kinds, noun)
                if subjects[at] <= waiting or kinds[subjects[at] - 1] in (COMMA, AND):
                    waiting = -1
                finite = at
                main = at if waiting < 0 else main
            verb = at
    return subjects


@kernel
def _has_verb(kinds: Bytes, at: int) -> bool:
    """Tell "after the troops left" from "after the war"."""
    while kinds[at + 1] == NP and kinds[at + 2] == OF:
        at += 2
    return bool(kinds[at + 1] == NP and kinds[at + 2] in (FINITE, PAST))


@kernel
def _past_kind(kinds: Bytes, traits: Ints, at: int, ready: bool, verb: int) -> int:
    """Tell "the men killed him" from "the men killed in May were"."""
    before, after = kinds[at - 1], kinds[at + 1]
    if traits[at + 1] & AGENT or before in (PREPOSITION, OF, OPEN, BREAK):
        return PARTICIPLE
    if after in (NP, OPENER) or before == RELATIVE or traits[at] & SAYING:
        return FINITE
    if before == AND and verb >= 0:
        return PARTICIPLE if kinds[verb] == PARTICIPLE else FINITE
    if not ready:
        return FINITE if kinds[at - 2] == PREPOSITION and verb < 0 else PARTICIPLE
    if traits[at] & PARTICIPIAL and not traits[at - 1] & PRONOUN and after == PREPOSITION:
        later = at + 1
        while kinds[later] not in (BREAK, STOP, AND, RELATIVE, OPENER, FINITE, PAST):
            later += 1
        if verb >= 0 or kinds[later] in (FINITE, PAST):
            return PARTICIPLE
    ahead = at + 1
    while kinds[ahead] == DAY or (kinds[ahead] in (PREPOSITION, OF) and kinds[ahead + 1] == NP):
        ahead += 1 + (kinds[ahead] != DAY)
    ahead += before == COMMA and kinds[ahead] == COMMA
    return PARTICIPLE if ahead > at + 1 and kinds[ahead] in (FINITE, PAST) else FINITE


@kernel
def _implied_subject(
    kinds: Bytes, subjects: Ints, at: int, noun: int, verb: int, clause: int
) -> int:
    """Return the subject of a participle, gerund or infinitive."""
    before = kinds[at - 1]
    if verb >= 0 and (before >= FINITE or before in (AND, ADJECTIVE)):
        return int(subjects[verb])
    if kinds[at] == INFINITIVE:
        return clause if verb < 0 else int(subjects[verb])
    if before == NP or (kinds[at] == PARTICIPLE and before in (COMMA, OPEN) and noun == at - 2):
        return _antecedent(kinds, noun)
    return clause


@kernel
def _antecedent(kinds: Bytes, noun: int) -> int:
    """Return "the mayor" for "the mayor of Cali"."""
    return noun - 2 if noun > 1 and kinds[noun - 1] == OF and kinds[noun - 2] == NP else noun


@kernel
def _phrase_start(kinds: Bytes, noun: int) -> int:
    while noun > 1 and kinds[noun - 1] in (OF, PREPOSITION) and kinds[noun - 2] == NP:
        noun -= 2
    return noun


@kernel
def find_links(kinds: Bytes, traits: Ints, subjects: Ints) -> Ints:
    """Return rows of a noun phrase, its role, its governor and its preposition (or 0).

    A phrase may have several: the subject of two verbs, or attached to both a noun and a verb.
    """
    links = np.empty((len(kinds), MOST_LINKS, 3), np.int32)
    counts = np.zeros(len(kinds), np.int32)
    heads_clause = np.zeros(len(kinds), np.bool_)
    for at in range(len(kinds)):
        if subjects[at] >= 0:
            _link(links, counts, subjects[at], SUBJECT, at, 0)
            heads_clause[subjects[at]] |= kinds[at] == FINITE and kinds[at - 1] != RELATIVE
    verb = anchor = 0  # `anchor` is the last noun phrase that is not "of" another.
    for at in range(1, len(kinds)):
        kind, before = kinds[at], kinds[at - 1]
        if kind >= FINITE:
            verb, anchor = at, 0
        elif kind in (BREAK, STOP, OPENER, RELATIVE):
            verb = anchor = 0
        elif kind == NP and heads_clause[at]:
            verb, anchor = 0, at
        elif kind == NP:
            if before in (PREPOSITION, OF):
                if kinds[at - 2] in (NP, ADJECTIVE):
                    _link(links, counts, at, OBLIQUE, at - 2, at - 1)
                if verb and (before == PREPOSITION or verb == at - 2):
                    _link(links, counts, at, OBLIQUE, verb, at - 1)
            elif verb and (verb == at - 1 or (verb == at - 2 and before in (NP, DAY))):
                _link(links, counts, at, OBJECT, verb, 0)
            if before in (AND, COMMA, OPEN) and anchor:
                _inherit(links, counts, at, anchor)
                if kinds[at - 3] == OF:
                    _inherit(links, counts, at, at - 2)
            elif before == OF and kinds[at - 2] == NP and traits[at - 2] & QUANTITY:
                _inherit(links, counts, at, at - 2)
            anchor = anchor if before == OF else at
    rows = np.empty((counts.sum(), 4), np.int64)
    size = 0
    for at in range(len(kinds)):
        for n in range(counts[at]):
            rows[size, 0] = at
            for column in range(3):
                rows[size, column + 1] = links[at, n, column]
            size += 1
    return rows


@kernel
def _link(links: Ints, counts: Ints, noun: int, role: int, governor: int, preposition: int) -> None:
    n = counts[noun]
    if n < MOST_LINKS:
        links[noun, n, 0], links[noun, n, 1], links[noun, n, 2] = role, governor, preposition
        counts[noun] += 1


@kernel
def _inherit(links: Ints, counts: Ints, noun: int, source: int) -> None:
    """Give a conjunct, an apposition or the Y of "some of Y" the links of its partner."""
    for n in range(counts[source]):
        _link(links, counts, noun, links[source, n, 0], links[source, n, 1], links[source, n, 2])
