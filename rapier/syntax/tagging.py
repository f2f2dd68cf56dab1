"""Settling word classes by their context, and grouping words into chunks.

Both are regular expressions over one string of codes for the whole batch. `spellings` has the key.
"""

import re
from typing import NamedTuple

import numpy as np

from rapier.arrays import Bytes, Ints, offsets
from rapier.syntax.sentences import Words, following, previous
from rapier.syntax.spellings import among

_NOUN = "[NZPnsi]"
_NOMINAL = "[NZPnsiJj9v]"
_OBJECT = "[DqO]"
_NO_VERB = "[^VBHMxdz\n]"


def _rule(before: str, codes: str, after: str, result: str) -> tuple[re.Pattern[bytes], bytes]:
    # Starting with the codes themselves lets `re` skip to them.
    behind = "|".join(f"(?<={option}{codes})" for option in before.split(" ") if option)
    return re.compile(f"{codes}(?:{behind})(?={after})".encode()), result.encode()


# What stands before (choices are apart by spaces), the codes, what follows, and their new codes.
_PHRASES = [
    _rule("", "Il", "", "RR"),  # at least
    _rule("", "mh", "9", "RR"),  # more than 20
    _rule("", "ARA", "", "CRR"),  # as well as
    _rule("", "qA", "", "II"),  # such as
    _rule("", "KF", "", "II"),  # because of
    _rule("[\n,IFTtKCdVBHzG]", "o", "9", "R"),  # about 20
    _rule("[NnJj9P]", "-[dEg]", _NOMINAL, "RJ"),  # state - owned
    _rule("[NnJj9]", "-", "[NnJj9]", "R"),
    _rule("M", "[Jm]", "[BHuv]", "R"),  # will likely be
    _rule("", "m", "[Jjd]", "R"),  # more timely
    _rule(_NOUN, "/", _NOUN, "R"),
]
_RULES = [
    _rule("[OW] [\n,]t", "S", "[^dE]", "B"),  # it's
    _rule("[OW]", "S", "", "H"),
    _rule("", "Y", "S", "N"),
    _rule("D", "Y", "[NnP](?![VBHd])", "N"),  # a night flight
    _rule("", "x", "[uvnj]", "M"),
    _rule("[IFD]", "M", "[^uvBH]", "N"),  # in may, their will
    _rule("9", "M", "[^uvnBH]", "P"),
    _rule("M", "[uvnjxdI]", "", "U"),
    _rule("T", "[uvx]", "[^F]", "U"),
    _rule("T", "[nj]", "[DqOt]", "U"),
    _rule("[dEVJjz]T", "n", "[9JjPZsNo]", "U"),
    _rule("[BH]", "[dV]", "", "E"),
    _rule("H", "[uv]", "[DqOIT]", "E"),
    _rule("BEC BE,", "d", "", "E"),
    _rule("B", "[gi]", "[^F]", "G"),
    _rule("", "t", "[VBHMxduz]", "W"),
    _rule("[\nIFTo]", "t", _NOMINAL, "D"),
    _rule("[\nIFTo]", "[tW]", "[,.VBHMxdz]", "O"),
    _rule("[^IFTo]", "q", "[zu]", "O"),
    _rule("[DSJjIFo]", "[vu]", "", "N"),
    _rule("[DqSJjIFo9]", "z", "", "Z"),
    _rule("[q9]", "v", "", "N"),
    _rule("[DSJjIFoT\n] [BH]E [NZPnsO]d", "[dE]", _NOMINAL, "J"),
    _rule("[IFTdtK,\n][q9]", "[dE]", _NOUN, "J"),
    _rule("[DS]", "[dE]", "", "J"),
    _rule("[DSJjq]", "g", _NOMINAL, "J"),
    _rule("[DSJj]", "[gi]", "", "N"),
    _rule("", "g", "[FVBHM]", "N"),
    _rule("[,IAC]", "i", "[DqO9]", "G"),
    _rule("", "z", "[FVBHM]", "Z"),
    _rule("9[Nn] [Vd][Nn] [Vd][DJ][Nn]", "z", "[^DOT]", "Z"),
    _rule("", "v", "[FVBHMd]", "N"),
    _rule("[^IFTdVU]O W", "[snj]", "[^VBHMd]", "V"),
    _rule("[NnP] [NnP],", "s", "[DO](?![NnJj]*[VBHMd])", "V"),
    _rule("[Zs]", "n", "[DO](?![NnJj]*[VBHMd])", "V"),
    _rule("C", "s", "[DO]", "V"),
    _rule("C", "[vn]", "[DO]", "U"),
    _rule("[Nn]", "v", "[^DqOT]", "N"),
    _rule("[ZsPOWNn]", "[uv]", "", "V"),
    _rule("[dVUEGg]", "v", "[^DqO]", "N"),
    _rule("[dVUEGgBH]", "z", "", "Z"),
    _rule("[NnP]", "[Jj]", "[,.(VBHd]", "N"),  # attorney general
    _rule("[C,]", "v", "[,.C]", "N"),
]
# A sentence with no verb yet takes the first word that agrees with the noun before it.
_MISSING_VERB = re.compile(
    f"(\n{_NO_VERB}{{0,30}}?(?:[NnP](?=s)|[Zs](?=n)))[sn](?=[^F.,:\n]{_NO_VERB}*+\n)".encode()
)
_DEFAULTS = bytes.maketrans(b"nvszugijtqxmhlo-/", b"NUZVUGNJKDVJIJI:C")

_CHUNK = re.compile(
    b"""
      D{0,3} (?: [NPSJ9] | Z(?!9) | (?<=J)[,C](?=J) | (?<=P9),(?=9) ){0,20} [NZP9]
    | D{0,3} J{0,3} Y{1,2}
    | D{1,3} J{0,3}
    | T? M? [HB]{0,4} [UEG] | T? M? [HB]{1,4}
    | [IFTA] (?: [IF] | T(?![UHB]) )?
    | J{1,5}
    | .
    """,
    re.VERBOSE | re.DOTALL,
)

# Kinds of chunk. PAST is finite or a participle, until the clause is known.
BREAK, NP, DAY, ADJECTIVE, PREPOSITION, OF, OPENER, RELATIVE, AND, COMMA, OPEN, CLOSE = range(12)
STOP, FINITE, PAST, PARTICIPLE, GERUND, INFINITIVE = range(12, 18)
_KINDS = np.full(256, STOP, np.uint8)
for _codes, _kind in {
    "\n": BREAK,
    "NZP9OD": NP,
    "Y": DAY,
    "J": ADJECTIVE,
    "ITA": PREPOSITION,
    "F": OF,
    "K": OPENER,
    "W": RELATIVE,
    "C": AND,
    ",": COMMA,
    "(": OPEN,
    ")": CLOSE,
    "VMBH": FINITE,
    "d": PAST,
    "E": PARTICIPLE,
    "G": GERUND,
    "U": INFINITIVE,
}.items():
    _KINDS[list(_codes.encode())] = _kind


class Chunks(NamedTuple):
    """Chunk `c` has the words `first[c]` to `last[c]`, which is its head."""

    first: Ints
    last: Ints
    kinds: Bytes


def _apply(rules: list[tuple[re.Pattern[bytes], bytes]], text: bytes) -> bytes:
    for pattern, result in rules:
        text = pattern.sub(result, text)
    return text


def tag(words: Words) -> Words:
    """Settle each word's code. Adverbs and quotes are left out: phrases reach across them."""
    words = words.only(~among(words.codes, "\"'"))
    codes = np.frombuffer(_apply(_PHRASES, words.codes.tobytes()), np.uint8)
    words = words._replace(codes=codes).only(codes != ord("R"))
    text = _MISSING_VERB.sub(rb"\1V", _apply(_RULES, words.codes.tobytes()))
    return words._replace(codes=np.frombuffer(text.translate(_DEFAULTS), np.uint8))


def chunk(codes: Bytes) -> Chunks:
    """Group tagged words into noun phrases, verb groups and the rest."""
    found = _CHUNK.findall(codes.tobytes())
    edges = offsets(np.fromiter(map(len, found), np.int64, len(found)))
    first, last = edges[:-1], edges[1:] - 1
    opening, kinds = codes.take(first), _KINDS.take(codes.take(last))
    verbs = kinds >= FINITE
    kinds[verbs & among(opening, "MBH")] = FINITE
    kinds[verbs & (opening == ord("T"))] = INFINITIVE
    kinds[(kinds == ADJECTIVE) & (opening == ord("D"))] = NP
    # "after being held" and "by having" have no subject of their own.
    kinds[(kinds == FINITE) & previous(kinds == PREPOSITION) & ~following(kinds == BREAK)] = GERUND
    return Chunks(first, last, kinds)
