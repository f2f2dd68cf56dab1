"""Text without the differences that people do not type: case, kinds of quote, composed accents."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from functools import cache, cached_property
from itertools import accumulate, pairwise

from rapier.lexicon.scripts import is_letter

Place = tuple[int, int]

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_SPACE = re.compile(r"\s+")
_PLAIN = {
    **dict.fromkeys("‘’‚‛′´`ʼ", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    # Turkish pairs these with i and I the other way round, so all four are one letter here.
    **dict.fromkeys("İı", "i"),
    "…": "...",
}


def value_key(text: str) -> str:
    """Return a key that two values share if their lower-cased tokens are the same."""
    return " ".join(_TOKEN.findall(text.lower()))


@cache
def _fold_character(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isspace():
        return character if character.isascii() else " "
    if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    form = unicodedata.normalize("NFKD" if "\uff01" <= character <= "\uff5e" else "NFD", character)
    return form.casefold()


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(map(_fold_character, text))


def folded_key(text: str) -> str:
    """Return a key that is the same for all spellings that fold alike."""
    return " ".join(tokens_of(fold(text)))


@cache
def _kind(character: str) -> str:
    if character.isdecimal():
        return "digit"
    if unicodedata.category(character).startswith("M"):
        return "mark"
    return "letter" if is_letter(character) else "single"


def is_boundary(text: str, position: int) -> bool:
    """Tell whether a token can start or end at `position`."""
    if position <= 0 or position >= len(text):
        return True
    after = _kind(text[position])
    if after == "single":
        return True
    if after == "mark":
        return text[position - 1].isspace()
    while position > 1 and _kind(text[position - 1]) == "mark":
        position -= 1
    return _kind(text[position - 1]) != after


class Folded:
    """A document, folded once and searched for many values."""

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = fold(original)

    @cached_property
    def _starts(self) -> "array[int]":
        return array("q", accumulate(map(len, map(_fold_character, self.original)), initial=0))

    @cached_property
    def _unspaced(self) -> str:
        return "".join(self.text.split())

    def unfold(self, place: Place) -> Place:
        """Turn offsets in the folded text into offsets in the original."""
        if self.original.isascii():
            return place
        return bisect_right(self._starts, place[0]) - 1, bisect_left(self._starts, place[1])

    def find(self, value: str) -> list[Place]:
        """Find the tokens of a folded value, with any space or none between them."""
        if "".join(value.split()) not in self._unspaced:
            return []
        tokens = tokens_of(value)
        text, places = self.text, []
        start = text.find(tokens[0]) if tokens else -1
        while start >= 0:
            end = self._match(start, tokens) if is_boundary(text, start) else 0
            if end:
                places.append((start, end))
            start = text.find(tokens[0], end or start + 1)
        return places

    def _match(self, position: int, tokens: list[str]) -> int:
        """Return where the tokens end if they start at `position`, or else 0."""
        text = self.text
        for token in tokens:
            if space := _SPACE.match(text, position):
                position = space.end()
            if not text.startswith(token, position):
                return 0
            position += len(token)
            if not is_boundary(text, position):
                return 0
        return position


def tokens_of(text: str) -> list[str]:
    if text.isascii():
        return _TOKEN.findall(text)
    cuts = [position for position in range(len(text) + 1) if is_boundary(text, position)]
    return [text[start:end] for start, end in pairwise(cuts) if not text[start].isspace()]
