"""Users' own classes: reading them from a TOML file, and growing their key words."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from rapier.attributes import Recognizer
from rapier.errors import RapierError
from rapier.files import PathLike
from rapier.lexicon.related import base_form, related_words
from rapier.rules.cursor import suggestion
from rapier.text import Analyzer
from rapier.text.recognizers import check_recognizer

FILE_BYTES = 20_000_000
KEYWORD_CHARACTERS = 300

_LISTS = ("keywords", "patterns", "senses")
_LEAST_SHARE = 0.5  # Of a slot's values, for a class to count as theirs.


def read_classes(path: PathLike) -> tuple[Recognizer, ...]:
    """Read a file with one table for each class: its `keywords`, `patterns` and `senses`."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(FILE_BYTES + 1)
        if len(content) > FILE_BYTES:
            raise RapierError(f"it is past the limit of {FILE_BYTES:,} bytes. Shorten its lists.")
        tables = tomllib.loads(re.sub("\r\n?", "\n", content.decode("utf-8-sig")))
        if not tables:
            raise RapierError('it has no class. Start one with [Name], then keywords = ["word"].')
        return tuple(_recognizer(name, table) for name, table in tables.items())
    except OSError as error:
        raise RapierError(f"Cannot read {path}: {error.strerror}. Check its name.") from None
    except UnicodeDecodeError:
        raise RapierError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RapierError(
            f'{path} is not valid TOML: {error}. Put words in "straight quotes", and patterns in '
            "'single quotes'."
        ) from None
    except RapierError as error:
        raise RapierError(f"{path}: {error}") from None


def _recognizer(name: str, table: object) -> Recognizer:
    if isinstance(table, list) and name not in _LISTS:
        table = {"keywords": table}
    if not isinstance(table, dict) or not name.strip():
        raise RapierError(f"{name!r} is outside any class. Put a line such as [Name] above it.")
    lists = {}
    for key, given in table.items():
        if key not in _LISTS:
            raise RapierError(f"class {name!r}: unknown key {key!r}. {suggestion(key, _LISTS)}")
        values = given if isinstance(given, list) else [given]
        if not all(isinstance(value, str) and value.strip() for value in values):
            raise RapierError(f"class {name!r}: each of its {key} must be some text in quotes.")
        lists[key] = tuple(dict.fromkeys(v if key == "patterns" else v.strip() for v in values))
    found = Recognizer(name, **lists)
    if found == Recognizer(name):
        raise RapierError(f"class {name!r} is empty. Give it keywords, patterns or senses.")
    if any(len(keyword) > KEYWORD_CHARACTERS for keyword in found.keywords):
        raise RapierError(
            f"class {name!r}: a key word is past the limit of {KEYWORD_CHARACTERS} characters. "
            "Give each in quotes of its own."
        )
    if any("\b" in pattern for pattern in found.patterns):
        raise RapierError(
            f"class {name!r}: in double quotes \\b is a backspace. Use 'single quotes'."
        )
    check_recognizer(found)
    return found


def as_keyword(value: str) -> str:
    """Return a value as a key word: on one line and, if it is one plain word, as its root."""
    value = " ".join(value.split())
    return base_form(value) if value.isalpha() and value.islower() else value


def with_values(found: Recognizer, missed: Iterable[str], seen: Collection[str]) -> Recognizer:
    """Add the values that a class `missed`, and WordNet's relatives of those that were `seen`.

    A number stands for any number of as many digits.
    """
    keywords, patterns = set(), set()
    for value in map(as_keyword, missed):
        if re.fullmatch(r"[^a-zA-Z]*[0-9][^a-zA-Z]*", value) and value.isascii():
            shape = re.sub(r"[0-9]+", lambda m: rf"\d{{{len(m[0])}}}", re.escape(value))
            patterns.add(shape)
        elif 0 < len(value) <= KEYWORD_CHARACTERS:
            keywords.add(value)
    keywords |= related_words(map(as_keyword, seen))
    return attrs.evolve(
        found,
        keywords=(*found.keywords, *sorted(keywords.difference(found.keywords))),
        patterns=(*found.patterns, *sorted(patterns.difference(found.patterns))),
    )


def grow_classes(
    classes: Sequence[Recognizer], values: Mapping[str, Iterable[str]]
) -> tuple[Recognizer, ...]:
    """Add each slot's values to the class that recognises most of them, if one does."""
    grown = {found.name: found for found in classes}
    analyze = Analyzer(["class"], classes)
    for given in values.values():
        texts = list(given)
        corpus = analyze(texts)
        owners = [
            {name for at in corpus.positions(d) for _, name in corpus.symbols_at(at)} & set(grown)
            for d in range(len(texts))
        ]
        votes = Counter(name for names in owners for name in sorted(names))
        for name, count in votes.most_common(1):
            if count >= _LEAST_SHARE * len(texts):
                missed = [t for t, names in zip(texts, owners, strict=True) if name not in names]
                grown[name] = with_values(grown[name], missed, texts)
    return tuple(grown.values())
