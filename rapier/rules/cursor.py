"""Reading the words, numbers and elements of one line of the notation."""

import json
import math
import re
from collections.abc import Callable, Collection
from typing import NoReturn

from rapier import limits
from rapier.attributes import AFFIX, ATTRIBUTES, SHAPES, TAGS, fold
from rapier.errors import NotationError
from rapier.rules.values import Constraint, Element

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_SPACE = re.compile(r"\s*")
_NAME = re.compile(rf"{_QUOTED}|\w[\w.$'/+-]*")
_VALUE = re.compile(_QUOTED)
_LISTED = re.compile(r'([^\s\[\]|"“”]+)\s*(\|\s*)?')  # A value without quotes, and what follows.
_NUMBER = re.compile(r"[-+−]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_COUNT = re.compile(r"[0-9]{1,9}")
_ELEMENT = re.compile(rf'\[(?:[^\]"]|{_QUOTED})*+\](?:[?*+]|\{{[^}}]*\}})?')
_ASCII_TOKEN = re.compile(r"[a-z]+|[0-9]+|\S")
_REPEATS = {"?": (0, 1), "*": (0, limits.SPAN_TOKENS), "+": (1, limits.SPAN_TOKENS)}
_LARGEST = 1e6


def suggestion(name: str, choices: Collection[str]) -> str:
    """Return a sentence that names the nearest choice, or else all of them."""
    import difflib

    near = difflib.get_close_matches(name[:50], choices, 1)
    return f"Did you mean {near[0]!r}?" if near else f"Use one of {', '.join(choices)}."


class Cursor:
    """A place in a line. `check_class` says what is wrong with a class name, if anything."""

    def __init__(self, source: str, check_class: Callable[[str], str | None]) -> None:
        self.source, self.check_class = source, check_class
        self.text, self.line, self.at = "", 1, 0
        self._elements: dict[str, Element] = {}  # Models repeat most of their elements.

    def start(self, text: str, line: int) -> None:
        self.text, self.line = text, line
        self._move(0)

    def fail(self, problem: str, at: int | None = None) -> NoReturn:
        raise NotationError(problem, self.line, (self.at if at is None else at) + 1, self.source)

    def expected(self, what: str) -> NoReturn:
        found = self.text[self.at : self.at + 20].split()
        self.fail(f"expected {what}, but {f'found {found[0]!r}' if found else 'the line ends'}.")

    def _move(self, to: int) -> None:
        space = _SPACE.match(self.text, to)
        self.at = space.end() if space else to

    def sees(self, text: str) -> bool:
        return self.text.startswith(text, self.at)

    def take(self, text: str) -> bool:
        """Pass over a symbol or a whole word, if it comes next."""
        if not self.text.startswith(text, self.at):
            return False
        end = self.at + len(text)
        if text[-1].isalpha() and self.text[end : end + 1].isalnum():
            return False
        self._move(end)
        return True

    def need(self, text: str) -> None:
        if not self.take(text):
            self.expected(repr(text))

    def done(self) -> bool:
        return self.at == len(self.text) or self.sees("#")

    def note(self) -> str:
        """Return the comment that ends the line; nothing else may be left."""
        if not self.done():
            self.expected("the end of the line or a # comment")
        return self.text[self.at + 1 :].strip()

    def _match(self, pattern: re.Pattern[str], what: str) -> str:
        found = pattern.match(self.text, self.at)
        if not found:
            self.expected(what)
        text: str = found[0]
        if text[0] == '"':
            try:
                text = json.loads(text)
            except ValueError:
                self.fail(r"a bad escape in quotes. Write a backslash as \\ and a quote as \".")
            if not text:
                self.fail(f"expected {what}, but the quotes are empty.")
        self._move(found.end())
        return text

    def name(self, what: str = "a name") -> str:
        return self._match(_NAME, what)

    def choice(self, choices: Collection[str], what: str) -> str:
        at, name = self.at, self.name(f"the {what}")
        if name not in choices:
            self.fail(f"unknown {what} {name[:50]!r}. {suggestion(name, choices)}", at)
        return name

    def sees_number(self) -> bool:
        return bool(_NUMBER.match(self.text, self.at))

    def number(self) -> float:
        at, number = self.at, float(self._match(_NUMBER, "a number").replace("−", "-"))
        if not math.isfinite(number) or abs(number) > _LARGEST:
            self.fail("the number is too large. Use 'always' or 'never' for a certain rule.", at)
        return number

    def count(self) -> int:
        at, count = self.at, int(self._match(_COUNT, "a whole number"))
        if count > limits.SPAN_TOKENS:
            self.fail(f"{count} tokens is past the limit of {limits.SPAN_TOKENS}.", at)
        return count

    def values(self, read: Callable[[str, int], str] = lambda value, _: value) -> tuple[str, ...]:
        values: list[str] = []
        more = True
        while more:
            at = self.at
            if bare := _LISTED.match(self.text, at):
                self.at, more = bare.end(), bool(bare[2])
                values.append(read(bare[1], at))
            else:
                quoted = self._match(_VALUE, 'a value, in "straight quotes" if need be')
                values.append(read(quoted, at))
                more = self.take("|")
        return tuple(values)

    def item(self) -> Element:
        at, element = self.at, self.element()
        if not element.is_item:
            self.fail("only a single token can stand here. Remove the repetition.", at)
        return element

    def element(self) -> Element:
        whole = _ELEMENT.match(self.text, self.at)
        if whole and whole[0] in self._elements:
            self._move(whole.end())
            return self._elements[whole[0]]
        self.need("[")
        constraints = []
        while not self.sees("]"):
            constraints.append(self._constraint())
        self.at += 1
        element = Element(constraints, *self._repetition())
        self._move(self.at)
        if whole:
            self._elements[whole[0]] = element
        return element

    def _constraint(self) -> Constraint:
        if not _NAME.match(self.text, self.at):
            self.expected("a constraint such as word=in, or ']'")
        attribute = self.choice(ATTRIBUTES, "attribute")
        negated = self.take("!=")
        if not negated:
            self.need("=")
        return Constraint(
            attribute, self.values(lambda v, at: self._value(attribute, v, at)), negated
        )

    def _value(self, attribute: str, value: str, at: int) -> str:
        """Spell a value as tokens do, and refuse one that no token could have."""
        if attribute in ("word", "root", "prefix", "suffix"):
            plain = value.isascii() and value.isalpha()
            value = value.lower() if plain else self._one_token(attribute, fold(value), at)
            if attribute in ("prefix", "suffix") and len(value) > AFFIX:
                affix = value[:AFFIX] if attribute == "prefix" else value[-AFFIX:]
                self.fail(f"a {attribute} has at most {AFFIX} characters. Write {affix}.", at)
        elif attribute == "tag":
            value = value.upper()
            if value.isalpha() and value not in TAGS:
                self.fail(f"unknown tag {value[:50]!r}. Use one of {', '.join(TAGS)}.", at)
        elif attribute == "shape":
            if value not in SHAPES and (len(value) > 1 or value.isalnum()):
                shapes = ", ".join(SHAPES)
                self.fail(f"unknown shape {value[:50]!r}. Use a symbol, or one of {shapes}.", at)
        elif attribute == "class" and (problem := self.check_class(value)):
            self.fail(problem, at)
        elif (choices := ATTRIBUTES[attribute].values) and value not in choices:
            self.fail(f"{attribute} cannot be {value[:50]!r}. {suggestion(value, choices)}", at)
        return value

    def _one_token(self, attribute: str, value: str, at: int) -> str:
        if value.isascii():
            parts = _ASCII_TOKEN.findall(value)
        elif attribute == "word":
            from rapier.labels.folding import tokens_of

            parts = tokens_of(value)
        else:
            parts = value.split()  # An affix may start between a letter and its accent.
        if parts != [value]:
            quoted = (json.dumps(part, ensure_ascii=False) for part in parts[:8])
            items = " ".join(f"[{attribute}={part}]" for part in quoted)
            self.fail(f"{value[:50]!r} is not one token. Write {items or 'a word'}.", at)
        return value

    def _repetition(self) -> tuple[int, int]:
        at = self.at
        if (mark := self.text[at : at + 1]) in _REPEATS:
            self.at += 1
            return _REPEATS[mark]
        if not self.take("{"):
            return 1, 1
        least = most = self.count()
        if self.take(","):
            most = limits.SPAN_TOKENS if self.sees("}") else self.count()
        self.need("}")
        if most < max(1, least):
            self.fail("a list is {least,most}, with most at least 1 and no less than least.", at)
        return least, most
