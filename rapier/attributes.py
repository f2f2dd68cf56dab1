"""The attributes that a token can have. Rules name them, and the layers of a corpus supply them."""

import unicodedata

import attrs

GAPS = ("none", "space", "wide", "line", "paragraph")
LINES = (*map(str, range(1, 13)), "later")
ZONES = ("top", "upper", "middle", "lower", "bottom")
FIELDS = ("left", "arg1", "pred", "arg2", "right")
YES_NO = ("no", "yes")
AFFIX = 3  # The characters in a prefix or a suffix.
# The shapes and tags of all but symbols. "ND" is not Penn's, but the lexicon has it.
SHAPES = ("x", "X", "Xx", "XX", "XxX", "xX", "a", "9", "99", "999", "9999", "99999")
TAGS = (
    *("CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "ND", "NN", "NNP"),
    *("NNPS", "NNS", "PDT", "POS", "PRP", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH", "VB"),
    *("VBD", "VBG", "VBN", "VBP", "VBZ", "WDT", "WP", "WRB"),
)


@attrs.frozen
class Attribute:
    """The layer that supplies an attribute, the feature that turns it on, and its values if few."""

    layer: str
    feature: str
    values: tuple[str, ...] = ()


ATTRIBUTES = {
    "word": Attribute("words", "word"),
    "root": Attribute("words", "class"),
    "tag": Attribute("words", "tag"),
    "known": Attribute("words", "tag", ("no", "name", "word")),
    "class": Attribute("senses", "class"),
    "shape": Attribute("words", "shape"),
    "kind": Attribute("words", "shape", ("capital", "lower", "number", "symbol")),
    "prefix": Attribute("words", "shape"),
    "suffix": Attribute("words", "shape"),
    "before": Attribute("gaps", "layout", GAPS),
    "after": Attribute("gaps", "layout", GAPS),
    "count": Attribute("gaps", "layout", ("once", "twice", "more")),
    "seen": Attribute("gaps", "layout", YES_NO),
    "line": Attribute("lines", "layout", LINES),
    "zone": Attribute("lines", "layout", ZONES),
    "indent": Attribute("lines", "layout", YES_NO),
    "width": Attribute("lines", "layout", ("short", "medium", "long")),
    "chunk": Attribute("phrases", "clause", ("determiner", "first", "modifier", "head", "verb")),
    "role": Attribute("phrases", "clause", ("subject", "object", "oblique")),
    "prep": Attribute("phrases", "clause"),
    "voice": Attribute("phrases", "clause", ("active", "passive")),
    "subject_of": Attribute("governors", "clause"),
    "object_of": Attribute("governors", "clause"),
    "field": Attribute("tuples", "tuple", FIELDS),
    "nth": Attribute("tuples", "tuple"),
    "ends": Attribute("relations", "relation", ("sentence",)),
    "entity": Attribute("relations", "relation"),
    "found": Attribute("relations", "relation"),
}

FEATURES = ("word", "tag", "class", "shape", "layout")


@attrs.frozen
class Recognizer:
    """A user's semantic class: key words, regular expressions and WordNet senses."""

    name: str
    keywords: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    senses: tuple[str, ...] = ()


_PLAIN = str.maketrans("‘’‚‛“”„‟‐‑‒–—―−", "''''\"\"\"\"-------")


def plain(text: str) -> str:
    """Undo what a word processor varies: accents' encoding, invisible marks, quotes and dashes."""
    if text.isascii():
        return text
    invisible = {ord(c): None for c in set(text) if unicodedata.category(c) == "Cf"}
    return unicodedata.normalize("NFC", text.translate(invisible | _PLAIN))


def fold(text: str) -> str:
    """Return a token as its `word` attribute spells it."""
    return plain(text).lower()
