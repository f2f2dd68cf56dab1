"""As many documents as a timing needs, none a copy of another, made from a real corpus.

Each is a real document with most of its uncommon words, and half of its long numbers, replaced
by others of the same length, so its layout and its labels' offsets hold. Replacements follow
Zipf's law over English words and then coined ones, so the vocabulary grows as real text's does.
"""

import functools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, cycle
from pathlib import Path

import attrs

from rapier.lexicon.tags import lexicon
from rapier.results import Relation
from slots.formats import Record, labelled_line

TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
COMMON = 0.03  # A word in this share of the documents is part of the genre, and stays.
REPLACED = 0.7
FLATNESS = 200  # Of Zipf-Mandelbrot's law. With it, 16 million tokens have some 170,000 words.

_RUN = re.compile(r"(?<![^\W\d_])([A-Za-z]{4,})(?![^\W\d_])|(?<!\d)([0-9]{3,})(?!\d)")


@functools.cache
def _english() -> dict[int, list[str]]:
    by_length = defaultdict(list)
    for word in sorted({w.lower() for w in lexicon().tags if w.isascii() and w.isalpha()}):
        by_length[len(word)].append(word)
    for words in by_length.values():
        random.Random(0).shuffle(words)
    return by_length


@functools.lru_cache(1 << 18)
def _word(length: int, rank: int) -> str:
    if rank < len(known := _english()[length]):
        return known[rank]
    choice = random.Random(rank * 1000 + length).choice
    return "".join(choice("aeiou" if at % 2 else "bcdfghklmnprstvwz") for at in range(length))


def _replacement(word: str, rng: random.Random, flatness: float) -> str:
    if word.isdecimal():
        return "".join(rng.choices("0123456789", k=len(word))) if rng.random() < 0.5 else word
    rank = int(flatness * (rng.paretovariate(1) - 1))
    return _word(len(word), rank) if rng.random() < REPLACED else word


def _changed(record: Record, name: str, swaps: dict[str, str]) -> Record:
    def swap(match: re.Match[str]) -> str:
        old = match[0]
        if (new := swaps.get(old.lower())) is None:
            return old
        return new if old.islower() else new.upper() if old.isupper() else new.capitalize()

    change = functools.partial(_RUN.sub, swap)
    fields = record.fields and {
        slot: [change(str(value)) for value in values] for slot, values in record.fields.items()
    }
    relations = record.relations and tuple(
        Relation(r.type, {k: attrs.evolve(a, text=change(a.text)) for k, a in r.args.items()})
        for r in record.relations
    )
    return Record(name, change(record.text), fields, record.spans, relations, record.relevant)  # type: ignore[arg-type]


def variants(records: Sequence[Record], flatness: float = FLATNESS) -> Iterator[Record]:
    """Yield labelled documents without end. A higher `flatness` gives more distinct words."""
    rng = random.Random(0)
    words = [sorted({match[0].lower() for match in _RUN.finditer(r.text)}) for r in records]
    spread = Counter(word for own in words for word in own)
    common = {word for word, n in spread.items() if n > max(2, COMMON * len(records))}
    for number, at in zip(count(), cycle(range(len(records)))):
        swaps = {w: _replacement(w, rng, flatness) for w in words[at] if w not in common}
        yield _changed(records[at], str(number), swaps)


def up_to(tokens: float, records: Iterable[Record]) -> Iterator[Record]:
    """Yield records, without their labels, until they hold this many tokens."""
    for record in records:
        yield Record(record.id, record.text)
        tokens -= len(TOKEN.findall(record.text))
        if tokens <= 0:
            return


def write(path: Path, records: Iterable[Record]) -> Path:
    with path.open("wb") as file:
        file.writelines(map(labelled_line, records))
    return path
