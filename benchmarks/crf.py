"""The peer: a linear-chain CRF on BIO labels, by python-crfsuite.

As a command: python -m benchmarks.crf MODEL INPUT.jsonl OUTPUT.jsonl
"""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import orjson
import pycrfsuite

from rapier.lexicon.tags import lexicon

if TYPE_CHECKING:
    from rapier.labels import SlotLabels

SETTINGS = {"c1": 0.05, "c2": 0.05, "max_iterations": 100, "feature.possible_transitions": True}
USUALLY_FILLED = 0.3
LAST_LINE = 12

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_WORDS, _TAGS, _GAPS = range(-3, 4), range(-2, 3), range(-1, 2)

Tokens = list[re.Match[str]]
Found = list[tuple[str, int, int]]  # Slots, and their half-open ranges of tokens.


def _shape(form: str) -> str:
    if form.isdecimal():
        return "9" * min(len(form), 5)
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else c for c in form)
    return "".join(kind for kind, _ in groupby(kinds)) if len(form) > 1 else next(kinds)


@lru_cache(200_000)
def _spelling(form: str) -> tuple[tuple[bytes, ...], ...]:
    """Return the features that a spelling gives a token from each distance, made once."""
    word, shape, tag = form.lower(), _shape(form) if form else "", form and lexicon().tag(form)
    rows = [[f"w{at}={word}", f"s{at}={shape}"] + [f"t{at}={tag}"] * (at in _TAGS) for at in _WORDS]
    rows[3] += [f"prefix={word[:3]}", f"suffix={word[-3:]}"]
    return tuple(tuple(name.encode() for name in row) for row in rows)


@lru_cache(10_000)
def _gap(space: str) -> tuple[bool, tuple[bytes, ...]]:
    """Say if the space ends a line. The gap after a token is the gap before the next."""
    breaks = space.count("\n")
    kind = 2 + min(breaks, 2) if breaks else min(len(space.expandtabs()), 2)
    return breaks > 0, tuple(f"g{at}={kind}".encode() for at in range(len(_GAPS) + 1))


def features(text: str, tokens: Tokens) -> list[list[bytes]]:
    forms = [token[0] for token in tokens]
    spellings = list(map(_spelling, ["", "", "", *forms, "", "", ""]))
    words = [b"", b"", *(form.lower().encode() for form in forms)]
    spaces = ["\n\n", "\n\n", *_TOKEN.split(text)[1:-1], "\n\n", "\n\n"]
    gaps = list(map(_gap, spaces))
    rows, line, first, number = [], 0, b"", b""
    for at in range(len(forms)):
        if gaps[at + 1][0]:
            line += 1
            first, number = b"first=" + words[at + 2], b"line=%d" % min(line, LAST_LINE)
        a, b, c, d, e, f, g = spellings[at : at + 7]
        rows.append(
            [
                *a[0], *b[1], *c[2], *d[3], *e[4], *f[5], *g[6],
                gaps[at][1][0], gaps[at + 1][1][1], gaps[at + 2][1][2], gaps[at + 3][1][3],
                b"pair=%b %b" % (words[at], words[at + 1]), first, number,
            ]
        )  # fmt: skip
    return rows


def _bio(tokens: Tokens, labels: "dict[str, SlotLabels]") -> list[str]:
    """Label the marked spans or, for a value given alone, every occurrence. The longest wins."""
    places = [
        (start, end, slot)
        for slot, found in labels.items()
        for gold in found.values
        for start, end in gold.marked or gold.occurrences
    ]
    tags = ["O"] * len(tokens)
    for start, end, slot in sorted(places, key=lambda place: place[0] - place[1]):
        inside = [at for at, t in enumerate(tokens) if t.end() > start and t.start() < end]
        if all(tags[at] == "O" for at in inside):
            for at in inside:
                tags[at] = f"{'B' if at == inside[0] else 'I'}-{slot}"
    return tags


def _spans(tags: Sequence[str]) -> Found:
    found: Found = []
    for at, tag in enumerate(tags):
        if tag[0] == "I" and found and found[-1][0] == tag[2:] and found[-1][2] == at:
            found[-1] = (tag[2:], found[-1][1], at + 1)
        elif tag != "O":
            found.append((tag[2:], at, at + 1))
    return found


def _template(text: str, tokens: Tokens, found: Found) -> dict[str, list[str]]:
    template: dict[str, list[str]] = {}
    for slot, start, stop in found:
        template.setdefault(slot, []).append(text[tokens[start].start() : tokens[stop - 1].end()])
    return template


class CRF:
    """Has the `fit` and `predict` of `Rapier`. Only plain decoding survives `save`."""

    def __init__(self) -> None:
        self._usual: list[str] = []

    def fit(self, texts: Sequence[str], templates: Sequence[Any], spans: Any = None) -> Self:
        from rapier.labels import align

        documents = align(texts, templates, spans).documents
        trainer = pycrfsuite.Trainer("lbfgs", SETTINGS, verbose=False)
        for text, labels in zip(texts, documents, strict=True):
            tokens = list(_TOKEN.finditer(text))
            trainer.append(features(text, tokens), _bio(tokens, labels))
        filled = Counter(slot for labels in documents for slot in labels)
        self._usual = [slot for slot in filled if filled[slot] >= USUALLY_FILLED * len(texts)]
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(f"{folder}/model")
            return self.load(Path(folder, "model"))

    def load(self, path: Path) -> Self:
        self._bytes = path.read_bytes()
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(self._bytes)
        self._labels = set(self._tagger.labels())
        return self

    def save(self, path: Path) -> None:
        path.write_bytes(self._bytes)

    def decode(self, text: str) -> tuple[Tokens, Found]:
        tokens = list(_TOKEN.finditer(text))
        return tokens, _spans(self._tagger.tag(features(text, tokens)))

    def predict(self, texts: Sequence[str]) -> list[dict[str, list[str]]]:
        return [_template(text, *self.decode(text)) for text in texts]

    def predict_both(self, texts: Sequence[str]) -> tuple[list[Any], list[Any]]:
        """Decode plainly, and also giving an empty slot its likeliest span, if it is usual."""
        plain, filled = [], []
        for text in texts:
            tokens, found = self.decode(text)
            plain.append(_template(text, tokens, found))
            empty = [s for s in self._usual if s not in plain[-1] and f"B-{s}" in self._labels]
            found += [self._likeliest(slot, len(tokens)) for slot in empty if tokens]
            filled.append(_template(text, tokens, found))
        return plain, filled

    def _likeliest(self, slot: str, size: int) -> tuple[str, int, int]:
        marginal, begin, inside = self._tagger.marginal, f"B-{slot}", f"I-{slot}"
        start = max(range(size), key=lambda at: marginal(begin, at))
        stop, floor = start + 1, marginal(begin, start) / 2
        while stop < size and inside in self._labels and marginal(inside, stop) > floor:
            stop += 1
        return slot, start, stop


def extract_file(model: str, source: str, output: str) -> None:
    crf = CRF().load(Path(model))
    with Path(source).open("rb") as lines, Path(output).open("wb") as out:
        for record in map(orjson.loads, lines):
            result = {"id": record["id"], "fields": crf.predict([record["text"]])[0]}
            out.write(orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    extract_file(*sys.argv[1:])
