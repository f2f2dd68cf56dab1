"""Joining the engine's fine tokens into words ("U.S.", "31-15"), and the words into sentences."""

from typing import NamedTuple

import numpy as np

from rapier.arrays import Bytes, Flags, Ints
from rapier.syntax.spellings import (
    ABBREVIATION,
    CLITIC,
    CLITICS,
    LOWER,
    NAME,
    NOT,
    PREFIX,
    TITLE,
    UPPER,
    Spellings,
    among,
)
from rapier.text.corpus import Corpus
from rapier.text.scanner import INDENTED, LINE, NONE, PARAGRAPH

# A longer sentence is cut, which bounds every search within one.
SENTENCE_WORDS = 200

_MARKS = "\n,.:()\"'-/"
_OPENERS = "DqOIAKCto"


class Words(NamedTuple):
    """Each word's tokens, its code, and the traits of its `head`, its last token but for a dot."""

    starts: Ints
    stops: Ints
    heads: Ints
    codes: Bytes
    traits: Ints

    def only(self, kept: Flags) -> "Words":
        at = np.flatnonzero(kept)
        return Words._make(column.take(at) for column in self)


def previous(array: np.ndarray) -> np.ndarray:
    return np.concatenate((array[:1], array[:-1]))


def following(array: np.ndarray) -> np.ndarray:
    return np.concatenate((array[1:], array[-1:]))


def split(corpus: Corpus, spellings: Spellings) -> tuple[Words, Ints]:
    """Return the words, with an empty one coded "\\n" around each sentence, and the sentences."""
    bundles = corpus.layers["words"]
    codes, traits = spellings.codes.take(bundles), spellings.traits.take(bundles)
    gaps = corpus.tokens.gaps % INDENTED
    words = _join(codes, traits, gaps == NONE)
    opens = _sentence_starts(words, traits.take(words.starts), gaps.take(words.starts))
    real = words.codes != ord("\n")
    words, firsts = words.only(real), np.flatnonzero(opens[real])
    firsts = _cut_long(firsts, len(words.codes))
    _mark_names(words, traits.take(words.starts), firsts)
    _code_compounds(words, codes, traits)
    for at in np.flatnonzero(_are_clitics(words, codes)).tolist():
        words.codes[at] = ord(CLITICS[spellings.words[bundles[words.heads[at]]]])
    edges = np.append(firsts, len(words.codes))
    sentences = np.column_stack((words.starts[firsts], words.stops[edges[1:] - 1]))
    ends = np.append(0, sentences[:, 1])
    breaks: tuple[Ints | int, ...] = (ends, ends, 0, ord("\n"), 0)
    columns = (np.insert(column, edges, new) for column, new in zip(words, breaks, strict=True))
    return Words(*columns), sentences


def _join(codes: Bytes, traits: Ints, touching: Flags) -> Words:
    solid, digits = ~among(codes, _MARKS), codes == ord("9")
    inner = touching & following(touching) & previous(solid) & following(solid)
    clitic = (codes == ord("'")) & following(touching & (traits & CLITIC > 0))
    numeric = among(codes, ",:") & previous(digits) & following(digits)
    joins = inner & ~clitic & (among(codes, ".-/'") | numeric)
    dot = (codes == ord(".")) & touching & previous(traits & ABBREVIATION > 0) & ~joins
    dot &= ~previous(previous(codes == ord("'")))  # The "s" of "Ann's." is no initial.
    continues = joins | previous(joins | clitic) | dot | (touching & solid & previous(solid))
    starts = np.flatnonzero(~continues)
    stops = np.append(starts[1:], len(codes))
    heads = stops - 1 - dot.take(stops - 1)
    found = codes.take(heads)
    # An apostrophe that only follows a plural is a possessive.
    owns = (found == ord("'")) & touching.take(starts) & previous(among(found, "sZ"))
    found[owns & following(among(found, "NZnsJjv"))] = ord("S")
    return Words(starts, stops, heads, found, traits.take(heads))


def _sentence_starts(words: Words, traits: Ints, gaps: Bytes) -> Flags:
    codes = words.codes
    ended = codes == ord(".")
    closing = among(codes, "\"')") & (gaps < LINE)
    # A closing mark touches the full stop, or else is the last thing in its paragraph.
    trailing = (gaps == NONE) | following((gaps == NONE) & closing | (gaps == PARAGRAPH))
    closing &= trailing
    for _ in range(3):
        ended |= closing & previous(ended)
    documents = np.flatnonzero(codes == ord("\n"))
    # A small letter continues a sentence only in a document that mostly starts them with capitals.
    case = (traits & (TITLE | UPPER) > 0).astype(np.int8) - (traits & LOWER > 0)
    votes = np.add.reduceat(case * (previous(ended) | (gaps == PARAGRAPH)), documents, dtype=int)
    cased = np.repeat(votes >= 0, np.diff(documents, append=len(codes)))
    goes_on = ended | among(codes, ",:") | (cased & (traits & LOWER > 0) & (gaps < LINE))
    opener = among(codes, _OPENERS) & (traits & TITLE > 0)
    after_abbreviation = previous(words.heads < words.stops - 1)
    starts: Flags = (previous(ended) & ~goes_on) | (gaps == PARAGRAPH)
    starts |= opener & (after_abbreviation | (gaps == LINE)) & ~previous(among(codes, "IFT,"))
    starts |= (gaps == LINE) & among(codes, "-:")
    return starts


def _cut_long(firsts: Ints, size: int) -> Ints:
    stops = np.append(firsts[1:], size)[: len(firsts)]
    long = np.column_stack((firsts, stops))[stops - firsts > SENTENCE_WORDS]
    cuts = [np.arange(start, stop, SENTENCE_WORDS)[1:] for start, stop in long.tolist()]
    return np.sort(np.concatenate([firsts, *cuts]))


def _mark_names(words: Words, traits: Ints, firsts: Ints) -> None:
    """Code capitalised words as names, in sentences whose capitals mean something."""
    if not len(firsts):
        return
    codes, capital = words.codes, traits & (TITLE | UPPER) > 0
    lower = (traits & LOWER > 0) & ~among(codes, "DIFTC")
    mixed = np.repeat(np.logical_or.reduceat(lower, firsts), np.diff(firsts, append=len(codes)))
    first = previous(among(codes, '":'))
    first[firsts] = True
    content = among(codes, "NZnvszudgijJEV")
    named = traits & NAME > 0
    inside = ~first & (content | among(codes, "RM") | (named & ~among(codes, "Y9")))
    before_name = following(capital & ~first)
    codes[capital & mixed & (inside | content & (named | before_name))] = ord("P")


def _code_compounds(words: Words, codes: Bytes, traits: Ints) -> None:
    """Code the words of several tokens, which so far have the code of their last."""
    at = np.flatnonzero(words.stops - words.starts > 1)
    starts, heads, found = words.starts[at], words.heads[at], words.codes[at]
    first = codes[starts]
    verbal = (traits[starts] & PREFIX > 0) & among(found, "dguvzVE")
    new = np.full(len(at), ord("J"), np.uint8)
    new[among(found, "Nnvi")] = ord("N")
    new[among(found, "Zsz")] = ord("Z")
    new[(traits[heads] & ABBREVIATION > 0) | (found == ord("9"))] = ord("P")
    new[(first == ord("9")) & (found == ord("9"))] = ord("9")
    new = np.where(verbal | among(found, "PY"), found, new)
    negated = (traits[heads] & NOT > 0) & (codes[heads - 1] == ord("'"))
    auxiliary = np.where(among(first, "BH"), first, ord("M"))
    auxiliary[traits[starts] & ABBREVIATION > 0] = ord("R")  # "n't", written apart.
    words.codes[at] = np.where(negated, auxiliary, new)


def _are_clitics(words: Words, codes: Bytes) -> Flags:
    found: Flags = (codes.take(words.starts) == ord("'")) & (words.heads == words.starts + 1)
    return found & (words.traits & CLITIC > 0)
