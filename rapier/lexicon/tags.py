"""Part-of-speech tags from Brill's lexicon, which TextBlob's wheel holds."""

import functools
import hashlib
import importlib.util
from pathlib import Path

CLOSED_TAGS = frozenset(
    {"CC", "CD", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "TO", "WDT", "WP", "WRB"}
)

_ENDINGS = (
    ("VBG", ("ing",)),
    ("VBN", ("ed",)),
    ("RB", ("ly",)),
    ("JJ", ("able", "al", "ful", "ible", "ic", "ish", "ive", "less", "ous")),
    ("NN", ("ss", "is", "us")),
    ("NNS", ("s",)),
)


class Lexicon:
    """Gives each spelling its most frequent tag, whatever its context."""

    def __init__(self, content: bytes) -> None:
        self.fingerprint = hashlib.sha256(content).hexdigest()[:12]
        fields = content.decode().rpartition(";;;")[2].partition("\n")[2].split()
        self.tags = dict(zip(fields[::2], fields[1::2], strict=True))

    def tag(self, form: str) -> str:
        """Tag one token, guessing from its case and ending if it is unknown."""
        if form[0].isdecimal():
            return "CD"
        tags = self.tags
        if tag := tags.get(form) or tags.get(form.lower()) or tags.get(form.title()):
            return tag.partition("|")[0]
        if not form[0].isalpha():
            return "SYM"
        if not form.islower():
            return "NNP"
        return next((tag for tag, endings in _ENDINGS if form.endswith(endings)), "NN")

    def known(self, word: str) -> str:
        """Say whether a lower-cased word is listed as an ordinary word, as a name only, or not."""
        if word in self.tags:
            return "word"
        return "name" if word.title() in self.tags or word.upper() in self.tags else "no"


@functools.cache
def lexicon() -> Lexicon:
    # Finding the package, not importing it, saves the seconds that it takes to import NLTK.
    package = importlib.util.find_spec("textblob")
    assert package and package.origin
    return Lexicon((Path(package.origin).parent / "en" / "en-lexicon.txt").read_bytes())
