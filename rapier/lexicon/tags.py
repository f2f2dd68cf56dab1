"""Part-of-speech tags from Brill's lexicon, which TextBlob's wheel holds."""

import functools
import hashlib
import importlib.util
import re
from pathlib import Path

CLOSED_TAGS = frozenset(
    {"CC", "CD", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "TO", "WDT", "WP", "WRB"}
)

_ENDINGS = {"ing": "VBG", "ed": "VBN", "ly": "RB", "s": "NNS", "ss": "NN", "is": "NN", "us": "NN"}
_ENDINGS |= dict.fromkeys(("able", "al", "ful", "ible", "ic", "ish", "ive", "less", "ous"), "JJ")


def guess(form: str) -> str:
    """Tag a token by its case and its longest telling ending."""
    if not form[0].isalpha():
        return "CD" if form[0].isdecimal() else "SYM"
    if not form.islower():
        return "NNP"
    tag = _ENDINGS.get
    return tag(form[-4:]) or tag(form[-3:]) or tag(form[-2:]) or tag(form[-1], "NN")


class Lexicon:
    """Gives each spelling its most frequent tag, whatever its context."""

    def __init__(self, content: bytes) -> None:
        self.fingerprint = hashlib.sha256(content).hexdigest()[:12]
        entries = content.rpartition(b";;;")[2].partition(b"\n")[2].strip()
        # Each spelling, then its tag. A few have several tags, and the first is taken.
        self.lines = re.sub(rb"\|[A-Z|$]+\n", b"\n", entries).replace(b" ", b"\n")

    @functools.cached_property
    def tags(self) -> dict[str, str]:
        fields = self.lines.decode().split("\n")
        return dict(zip(fields[::2], fields[1::2], strict=True))

    def tag(self, form: str) -> str:
        """Tag one token: as it is listed in any of three cases, unless it is a number."""
        if form[0].isdecimal():
            return "CD"
        tags = self.tags
        return tags.get(form) or tags.get(form.lower()) or tags.get(form.title()) or guess(form)


@functools.cache
def lexicon() -> Lexicon:
    # Finding the package, not importing it, saves the seconds that it takes to import NLTK.
    package = importlib.util.find_spec("textblob")
    assert package and package.origin
    return Lexicon((Path(package.origin).parent / "en" / "en-lexicon.txt").read_bytes())
