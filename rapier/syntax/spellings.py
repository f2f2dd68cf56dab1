"""What a spelling says of a token: a one-letter code for its word class, and a few traits.

Capital letters are settled classes:

    N noun    Z plural    P name    9 number    O pronoun    Y day, as in "yesterday"
    D determiner    J adjective    S possessive 's    R adverb
    V finite verb    U bare verb    E past participle    G -ing form    M modal    B be    H have
    I preposition    F of    T to    A preposition that can open a clause, as "after" can
    C and, or, but    W relative pronoun    K subordinator

Small letters leave a choice to `tagging`:

    n v  a noun or a verb, the likelier being named    s z  the same with -s    u  bare or finite
    d  past tense or participle    g i  -ing, likelier a verb or a noun    j  adjective or verb
    t  that    q  this, some    x  do    m  more    h  than    l  least    o  about
"""

import functools

import numpy as np

from rapier.arrays import Bytes, Flags, Ints, with_room
from rapier.attributes import plain
from rapier.lexicon.tags import lexicon
from rapier.lexicon.wordnet import wordnet
from rapier.text.corpus import Corpus

# Traits. A NAME is one even at the start of a sentence, a CLITIC can follow an apostrophe, and a
# PARTICIPIAL word is more often a participle than a past tense.
LOWER, TITLE, UPPER, NAME, ABBREVIATION, CLITIC, NOT, PREFIX = (1 << n for n in range(8))
SAYING, QUANTITY, PERSON, AGENT, CLAUSAL, PARTICIPIAL, PRONOUN = (1 << n for n in range(8, 15))

_LISTED = {
    "D": "the a an its his their our my your every no another last next whose",
    "q": "this these those some all both each any many several few most either neither such her",
    "O": "i you he she it we they me him us them someone anyone everyone nobody something "
    "nothing anything everything others none there himself herself itself themselves",
    "Y": "yesterday today tomorrow tonight monday tuesday wednesday thursday friday saturday "
    "sunday morning afternoon evening night",
    "B": "be am is are was were been being isn aren wasn weren",
    "H": "have has had having hasn haven hadn",
    "M": "can cannot could may might must shall should will would ca wo",
    "x": "do does did",
    "I": "according including like near despite via per amid regarding following outside inside",
    "A": "as after before since until",
    "o": "about around over",
    "F": "of",
    "T": "to",
    "C": "and or but nor",
    "W": "who which whom",
    "K": "because although though while whereas if unless whether when where why how what whenever",
    "t": "that",
    "m": "more less fewer",
    "h": "than",
    "l": "least",
    "R": "not up out off down away back only so yet once ago just still even also well",
    "d": "hit put cut set hurt beat upset shot left quit split shut spread made",
    ",": ",",
    ".": ". ! ? 。 ！ ？",
    ":": ": ; | • …",
    "(": "( [ {",
    ")": ") ] }",
    '"': '" ` « »',
    "'": "'",
    "-": "-",
    "/": "/ & _ @ \\",
    "9": "$ € £ ¥ % #",
}
_CODES = {word: code for code, words in _LISTED.items() for word in words.split()}
CLITICS = {"s": "S", "re": "B", "m": "B", "ve": "H", "ll": "M", "d": "M"}

_BY_TAG = {"CD": "9", "PRP": "O", "PRP$": "D", "MD": "M", "IN": "I", "CC": "C", "DT": "D"}
_BY_TAG |= {"NNP": "P", "NNPS": "P", "JJR": "J", "JJS": "J", "WP": "W", "WDT": "W", "WRB": "K"}
_BY_TAG |= dict.fromkeys(("RB", "RBR", "RBS", "RP"), "R")

_TRAITS = {
    ABBREVIATION: "mr mrs ms dr prof st mt ft gen col lt sgt capt cmdr maj adm gov sen rep rev "
    "hon pres supt msgr jr sr inc corp co ltd bros dept univ assn ave blvd rd vs etc approx vol "
    "pp jan feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri ala ariz calif "
    "colo conn fla ga kan ky md mich minn mont neb nev okla tenn va vt wis wyo ph "
    # These are ordinary words unless they have a capital.
    "No Nos Mar Mon Wed Sat Fig Ill Mass Miss Wash Ore Pa Mo",
    CLITIC: " ".join(CLITICS),
    NOT: "t",
    PREFIX: "re co pre de un",
    AGENT: "by",
    PRONOUN: _LISTED["O"],
    CLAUSAL: _LISTED["A"],
    SAYING: "say tell add report announce claim state believe think note confirm deny admit know "
    "explain argue suggest indicate insist warn hope reveal declare stress assert estimate predict",
    QUANTITY: "none group number dozen hundred thousand million lot couple pair series total "
    f"majority rest {_LISTED['q']}",
}
_TRAIT_OF: dict[str, int] = {}
for _trait, _words in _TRAITS.items():
    _TRAIT_OF |= {word: _TRAIT_OF.get(word, 0) | _trait for word in _words.split()}


def _open_class(word: str, tag: str, verb_root: str) -> str:
    verb = _has_sense(verb_root, verb=True)
    if tag == "NN":
        if word.endswith("ing") and verb and verb_root != word:
            return "i"
        return "n" if verb and verb_root == word else "N"
    if tag == "NNS":
        return "s" if verb and word.endswith("s") else "Z"
    if tag == "JJ":
        return "j" if verb else "J"
    if tag in ("VB", "VBP"):
        return "v" if _has_sense(word, verb=False) else "u"
    if tag == "VBZ":
        return "z" if _has_sense(verb_root, verb=False) else "V"
    if tag in ("VBD", "VBN"):
        if word.endswith(("d", "t", "ck", "won", "ung")):
            return "d"
        return "V" if tag == "VBD" else "E"
    return "g" if tag == "VBG" else "N"


def _has_sense(word: str, verb: bool) -> bool:
    nouns, verbs = _parts_of_speech()
    return bool((verbs if verb else nouns)[wordnet().numbers.get(word, 0)])


@functools.cache
def _parts_of_speech() -> tuple[bytes, bytes]:
    """Flag WordNet's words that can be nouns, and those that can be verbs."""
    table = wordnet()
    first = table.senses.take(table.first_sense[:-1], mode="clip")
    last = table.senses.take(table.first_sense[1:] - 1, mode="clip")
    nouns, verbs = first < table.noun_count, last >= table.noun_count
    return (nouns & table.listed).tobytes(), (verbs & table.listed).tobytes()


@functools.cache
def _is_person(synset: int) -> bool:
    table = wordnet()
    parents = table.parents[table.first_parent[synset] : table.first_parent[synset + 1]]
    return table.synsets[synset] == "person.n.01" or any(map(_is_person, parents.tolist()))


@functools.lru_cache(1 << 17)
def _describe_word(word: str) -> tuple[str, int]:
    """Return the code and traits of a lower-cased spelling."""
    traits = _TRAIT_OF.get(word, 0) | ABBREVIATION * (len(word) == 1 and word.isalpha())
    if word in _CODES:
        return _CODES[word], traits
    if not word[0].isalnum():
        return '"', traits  # Other symbols are passed over, as quotation marks are.
    table, tag = wordnet(), lexicon().tag(word)
    if tag in _BY_TAG:
        return _BY_TAG[tag], traits | QUANTITY * (tag == "CD")
    root = table.root(word, verb=True)
    code = _open_class(word, tag, root)
    traits |= _TRAIT_OF.get(root, 0) & (SAYING | QUANTITY) | PARTICIPIAL * (tag == "VBN")
    if code in "Nn" and _has_sense(word, verb=False):
        traits |= PERSON * _is_person(int(table.senses[table.first_sense[table.numbers[word]]]))
    return code, traits


def _describe(form: str) -> tuple[int, int]:
    code, traits = _describe_word(form.lower())
    if form.islower():
        return ord(code), traits | LOWER
    if form.isupper():
        traits |= UPPER | NAME * (lexicon().tags.get(form) == "NNP" and len(form) > 1)
    elif form[0].isalpha():
        traits |= TITLE | NAME * lexicon().tag(form).startswith("NNP")
    return ord(code), traits | _TRAIT_OF.get(form, 0)


class Spellings:
    """The `codes`, `traits` and lower-cased `words` of one vocabulary's spellings, by bundle."""

    def __init__(self) -> None:
        self.codes: Bytes = np.array([ord("\n")], np.uint8)
        self.traits: Ints = np.zeros(1, np.int16)
        self.words: dict[int, str] = {0: ""}

    def learn(self, corpus: Corpus) -> None:
        """Describe the spellings of a corpus that are new."""
        bundles, size = corpus.layers["words"], corpus.vocabulary.size
        self.codes, self.traits = with_room(self.codes, size), with_room(self.traits, size)
        unknown = np.flatnonzero(self.codes.take(bundles) == 0)
        if len(unknown):
            fresh, first = np.unique(bundles[unknown], return_index=True)
            at, tokens = unknown[first], corpus.tokens
            places = np.column_stack((corpus.documents[at], tokens.starts[at], tokens.ends[at]))
            forms = [plain(corpus.texts[text][start:end]) for text, start, end in places.tolist()]
            self.codes[fresh], self.traits[fresh] = zip(*map(_describe, forms), strict=True)
            self.words.update(zip(fresh.tolist(), map(str.lower, forms), strict=True))


@functools.cache
def _members(codes: str) -> Flags:
    return np.isin(np.arange(256), list(codes.encode()))


def among(found: Bytes, codes: str) -> Flags:
    """Flag the items of `found` that are one of these codes."""
    return _members(codes).take(found)
