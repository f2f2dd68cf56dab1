"""The layer of users' own classes, which key words, regular expressions and senses recognise."""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import re2

from rapier.arrays import Ints, offsets, ranges, with_room
from rapier.attributes import Recognizer, plain
from rapier.errors import RapierError
from rapier.lexicon.phrases import Trie, build_trie, mark_phrases
from rapier.lexicon.related import inflections
from rapier.lexicon.wordnet import wordnet
from rapier.text.corpus import Corpus
from rapier.text.scanner import scan
from rapier.text.words import Words

# RE2 finds one match in linear time, but may read to the end of the text for each. Reading a
# long text in pieces keeps finding them all linear too.
_PIECE, MATCH_CHARACTERS = 2_000, 1_000

_VARIANTS = "‘’‚‛“”„‟‐‑‒–—―−"
_PLAIN = str.maketrans(_VARIANTS + "\xa0\u2009\u202f", plain(_VARIANTS) + "   ")


@functools.lru_cache(1024)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    # Texts are matched with plain dashes and quotes, so the pattern must have them too.
    return re2.compile(
        re.sub(rf"\\?([{_VARIANTS}])", lambda m: "\\" + plain(m[1]), pattern), options
    )


@functools.lru_cache(256)
def _any_of(patterns: tuple[str, ...]) -> Callable[[str | bytes], Iterable[int] | None]:
    """Return a test of which patterns a text has, in one pass if they fit in RE2's memory."""
    together = re2.Set.SearchSet(_compiled(patterns[0]).options)
    try:
        for pattern in patterns:
            together.Add(_compiled(pattern).pattern)
        together.Compile()
    except re2.error:
        return lambda text: range(len(patterns))
    return together.Match  # type: ignore[no-any-return]


def check_recognizer(recognizer: Recognizer) -> None:
    """Refuse a class with a regular expression or a sense that cannot be used."""
    for pattern in recognizer.patterns:
        try:
            _compiled(pattern)
        except (re2.error, UnicodeError) as error:
            reason = error.args[0].decode() if isinstance(error.args[0], bytes) else error
            raise RapierError(
                f"class {recognizer.name!r}: cannot use the pattern {pattern[:60]!r} "
                f"({' '.join(str(reason).split())[:80]}). Write it in RE2 syntax, which has no "
                "look-around or back-references."
            ) from None
    for sense in recognizer.senses:
        if not (table := wordnet()).has_synset(sense):
            known = table.senses_of(table.numbers.get(sense.partition(".")[0].lower(), 0))
            remedy = f"one of {', '.join(known[:6])}" if known else "a sense such as city.n.01"
            raise RapierError(
                f"class {recognizer.name!r}: WordNet has no sense {sense[:60]!r}. Use {remedy}."
            )


def _split(phrases: Sequence[str]) -> list[list[str]]:
    bounds, starts, ends, _ = scan(phrases).tokens
    places = list(zip(starts.tolist(), ends.tolist(), strict=True))
    return [
        [plain(phrase[start:end]) for start, end in places[low : high - 1]]
        for phrase, (low, high) in zip(phrases, itertools.pairwise(bounds), strict=True)
    ]


def _spellings(words: list[str]) -> Iterator[tuple[str, ...]]:
    """Yield a key phrase in lower case and, if typed so, with its first or last word inflected."""
    folded = tuple(word.lower() for word in words)
    yield folded
    if list(folded) == words:
        yield from ((form, *folded[1:]) for form in inflections(folded[0]))
        yield from ((*folded[:-1], form) for form in inflections(folded[-1]))


class _Keywords:
    """Finds the longest, leftmost key phrases of all the classes together."""

    def __init__(self, words: Words, classes: Sequence[Recognizer]) -> None:
        self._words = words
        self._numbers: dict[str, int] = {"": 0}
        # The classes of each phrase, and whether each asks for a capital.
        owners: dict[tuple[int, ...], set[tuple[str, bool]]] = defaultdict(set)
        for found in classes:
            for typed in filter(None, _split(found.keywords)):
                for spelling in _spellings(typed):
                    phrase = tuple(
                        self._numbers.setdefault(w, len(self._numbers)) for w in spelling
                    )
                    owners[phrase].add((found.name, typed[0] != typed[0].lower()))
        edges, nodes = build_trie(owners, len(self._numbers))
        self._trie = Trie.of(edges)
        self._complete = np.zeros(len(nodes), np.bool_)
        self.owners = {nodes[phrase]: names for phrase, names in owners.items()}
        self._complete[list(self.owners)] = True
        self._by_spelling: Ints = np.zeros(1024, np.int32)
        self._lower: Ints = np.zeros(1024, np.int32)

    def __call__(self, corpus: Corpus) -> tuple[Ints, Ints]:
        """Return each position's trie node, and 1 where it is in lower case in cased text."""
        self._describe_new_spellings()
        spellings = corpus.layers["words"]
        text = self._by_spelling.take(spellings)
        nodes = text * self._complete.take(text)
        mark_phrases(text, *self._trie, self._complete, nodes)
        lower = self._lower.take(spellings)
        cased = np.array([not text.islower() for text in corpus.texts] + [False])
        # The first word of a phrase speaks for the rest, as in "Bank of America".
        firsts = np.flatnonzero(np.diff(nodes, prepend=-1))
        lower = np.repeat(lower[firsts], np.diff(firsts, append=len(nodes)))
        return nodes, lower * cased[corpus.documents]

    def _describe_new_spellings(self) -> None:
        size = self._words.vocabulary.size
        self._by_spelling = with_room(self._by_spelling, size)
        self._lower = with_room(self._lower, size)
        for first, lines in self._words.forms:
            forms = lines.split("\n")
            fresh = slice(first, first + len(forms))
            self._by_spelling[fresh] = [self._numbers.get(form.lower(), 0) for form in forms]
            self._lower[fresh] = list(map(str.islower, forms))


class Recognizers:
    """Supplies `class` for the tokens that each recognizer finds."""

    def __init__(self, words: Words, classes: Sequence[Recognizer]) -> None:
        for found in classes:
            check_recognizer(found)
        self._vocabulary, self._classes = words.vocabulary, classes
        self._keywords = _Keywords(words, classes)
        self._names: dict[int, frozenset[str]] = {0: frozenset()}
        self._bundles = np.zeros((max(self._keywords.owners, default=0) + 1, 2), np.int32)
        for node, owners in self._keywords.owners.items():
            self._bundles[node, 0] = self._bundle(frozenset(name for name, _ in owners))
            self._bundles[node, 1] = self._bundle(frozenset(n for n, cased in owners if not cased))

    def __call__(self, corpus: Corpus) -> Ints:
        bundles: Ints = self._bundles[self._keywords(corpus)]
        for found in self._classes:
            if found.patterns:
                self._add(bundles, found.name, _matched(corpus, found.patterns))
            if found.senses and "senses" in corpus.layers:
                self._add(bundles, found.name, _beneath(corpus, found.senses))
        return bundles

    def _bundle(self, names: frozenset[str]) -> int:
        bundle = self._vocabulary.bundle(*(("class", name) for name in sorted(names)))
        self._names[bundle] = names
        return bundle

    def _add(self, bundles: Ints, name: str, positions: Ints) -> None:
        old, which = np.unique(bundles[positions], return_inverse=True)
        new = [self._bundle(self._names[bundle] | {name}) for bundle in old.tolist()]
        bundles[positions] = np.array(new, np.int32)[which]


def _beneath(corpus: Corpus, senses: Sequence[str]) -> Ints:
    """Return the positions of the words that have one of the senses, or a hyponym of one."""
    vocabulary = corpus.vocabulary
    first = vocabulary.first[: vocabulary.size + 1]
    hits = np.isin(vocabulary.members[: first[-1]], vocabulary.symbols("class", senses))
    return np.flatnonzero(np.diff(offsets(hits)[first])[corpus.layers["senses"]])


def _matched(corpus: Corpus, patterns: tuple[str, ...]) -> Ints:
    """Return the positions of the tokens that lie wholly in a match."""
    bases = offsets([len(text) for text in corpus.texts])
    places: list[tuple[int, int]] = []
    compiled = [(found, tuple(found.groupindex.values())) for found in map(_compiled, patterns)]
    present = _any_of(patterns)
    for text, base in zip(corpus.texts, bases.tolist(), strict=False):
        if not text.isascii():
            text = text.translate(_PLAIN).encode(errors="replace").decode()
        # RE2 reads bytes, and counts them as characters faster where the two agree.
        read = text.encode() if text.isascii() else text
        for pattern, named in map(compiled.__getitem__, present(read) or ()):
            places += [(base + a, base + b) for a, b in _places(pattern, named or (0,), read)]
    real = np.flatnonzero(corpus.real)
    shift = bases[corpus.documents[real]]
    firsts, lasts = np.array(places, np.int64).reshape(-1, 2).T
    starts = (corpus.tokens.starts[real] + shift).searchsorted(firsts)
    stops = (corpus.tokens.ends[real] + shift).searchsorted(lasts, "right")
    return real[ranges(starts, np.maximum(starts, stops))]


def _places(pattern: Any, groups: tuple[int, ...], text: str | bytes) -> Iterator[tuple[int, int]]:
    done = 0
    while done < len(text):
        base = max(0, done - 1)  # One character before the piece, for \b and ^ to see.
        piece = text[base : done + _PIECE + MATCH_CHARACTERS]
        matches, done = pattern.finditer(piece, done - base), done + _PIECE
        limit = done - base
        for match in matches:
            if match.start() >= limit:
                break
            done = max(done, base + match.end())
            for start, end in map(match.span, groups):
                if start < end:
                    yield base + start, base + end
