"""Finding another tool's tuples in the texts that they came from.

Tools respace and requote their sentences, so only letters and digits are compared.
"""

import bisect
import itertools
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rapier.attributes import fold
from rapier.base import checked_texts
from rapier.errors import RapierError, RapierWarning
from rapier.files import PathLike
from rapier.results import Argument
from slots.openie.extractions import Extraction
from slots.openie.reading import Row, read_rows

_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad\u200b])*")
_ESCAPE = re.compile(r"-[LR][RSC]B-|\[(?:is|of|in|for|from)\]")
_CURRENCY, _PERCENT = re.compile("[$€£¥] ?$"), re.compile(" ?%")
_STOP = re.compile(r"(?: ?[.!?]+)?")
_CHOICES = 6  # The places tried for one field.
_FIELD_WORDS = 200

Place = tuple[int, int]  # A range of words.


def _words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(_ESCAPE.sub(" ", text))]


class _Text:
    """A text's words run together, with the offset of each in that and in the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [
            m.span() for m in _WORD.finditer(_ESCAPE.sub(lambda m: " " * len(m[0]), text))
        ]
        self.words = [fold(text[start:end]) for start, end in self.spans]
        self.joined = "".join(self.words)
        self.offsets = [0, *itertools.accumulate(map(len, self.words))]

    def ending(self, first: int, wanted: str) -> int:
        """Return the stop of the words from `first` that spell `wanted`, or 0."""
        end = self.offsets[first] + len(wanted)
        if not self.joined.startswith(wanted, self.offsets[first]):
            return 0
        stop = bisect.bisect_left(self.offsets, end, first)
        # Tools split "did|n't", so a field may end one letter short of a word.
        negated = self.offsets[stop] == end + 1 and self.joined.startswith("nt", end)
        return stop if self.offsets[stop] == end or negated else 0

    def argument(self, place: Place, beside: int) -> Argument:
        if place[0] == place[1]:
            return Argument("", beside, beside)
        start, end = self.spans[place[0]][0], self.spans[place[1] - 1][1]
        if sign := _CURRENCY.search(self.text, max(0, start - 2), start):
            start = sign.start()
        if sign := _PERCENT.match(self.text, end):
            end = sign.end()
        return Argument(self.text[start:end], start, end)


def read_tuples(
    path: PathLike, texts: Iterable[str], encoding: str | None = None
) -> list[list[Extraction]]:
    """Give each text the file's tuples whose sentences it has, and warn of those left over."""
    rows = read_rows(path, encoding)
    by_sentence: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_sentence["".join(_words(row.sentence))].append(row)
    by_sentence.pop("", None)
    prefix = min([16, *map(len, by_sentence)])
    lengths = defaultdict(set)
    for sentence in by_sentence:
        lengths[sentence[:prefix]].add(len(sentence))
    results, left = [], set(rows)
    for text in map(_Text, checked_texts(texts)):
        found = []
        for first, offset in enumerate(text.offsets):
            for length in sorted(lengths.get(text.joined[offset : offset + prefix], ())):
                sentence = text.joined[offset : offset + length]
                if len(sentence) == length and (stop := text.ending(first, sentence)):
                    found += [
                        (row, _locate(row, text, first, stop))
                        for row in by_sentence.get(sentence, ())
                    ]
        left.difference_update(row for row, each in found if each)
        results.append(list(dict.fromkeys(each for _, each in found if each)))
    if left:
        where = f"the first is on line {min(row.line for row in left)}"
        if len(left) == len(rows):
            raise RapierError(
                f"{path}: no tuple is in the texts. Give the texts that they came from."
            )
        problem = f"{len(left):,} of {len(rows):,} tuples are not in the texts; {where}."
        warnings.warn(f"{path}: {problem}", RapierWarning, stacklevel=2)
    return results


def _locate(row: Row, text: _Text, first: int, stop: int) -> Extraction | None:
    """Choose places that do not overlap: the fullest, nearest to the hints and to each other."""
    choices = []
    for field, hint in zip(row.fields, row.hints, strict=True):
        near = None if hint is None else first + len(_words(row.sentence[:hint]))
        places = [
            (missed, 0 if near is None else abs(place[0] - near), place)
            for missed, place in _places(_words(field)[:_FIELD_WORDS], text, first, stop)
        ]
        choices.append([*sorted(places)[:_CHOICES], (_FIELD_WORDS, 0, (0, 0))])
    best = min(filter(_apart, itertools.product(*choices)), key=_cost)
    places1, middle, places2 = (place for _, _, place in best)
    if places1 == (0, 0) or (places2 == (0, 0) and _words(row.fields[2])):
        return None
    arg1 = text.argument(places1, 0)
    predicate = text.argument(middle, arg1.end or 0)
    arg2 = text.argument(places2, predicate.end or 0)
    whole = text.argument((first, stop), 0)
    closing = _STOP.match(text.text, whole.end or 0)
    sentence = (whole.start or 0, closing.end() if closing else 0)
    return Extraction(arg1, predicate, arg2, row.confidence, "verb", sentence)


def _places(words: list[str], text: _Text, first: int, stop: int) -> Iterator[tuple[int, Place]]:
    """Yield how many of a field's words each place lacks. Tools drop words, and add some."""
    if not words:
        return
    wanted = "".join(words)
    for start in range(first, stop):
        if start < text.ending(start, wanted) <= stop:
            yield 0, (start, text.ending(start, wanted))
        elif text.words[start] in words:
            end, missed = start + 1, words.index(text.words[start])
            for word in words[missed + 1 :]:
                ahead = text.words[end : min(stop, end + 4)]
                end += ahead.index(word) + 1 if word in ahead else 0
                missed += word not in ahead
            yield missed, (start, end)
            yield len(words) - 1, (start, start + 1)


def _apart(chosen: tuple[tuple[int, int, Place], ...]) -> bool:
    places = sorted(place for _, _, place in chosen)
    return all(one[1] <= other[0] for one, other in itertools.pairwise(places))


def _cost(chosen: tuple[tuple[int, int, Place], ...]) -> tuple[int, int, int]:
    places = [place for _, _, place in chosen if place[1]]
    gaps = sum(abs(other[0] - one[1]) for one, other in itertools.pairwise(places))
    size = sum(stop - start for start, stop in places)
    return sum(each[0] for each in chosen), sum(each[1] for each in chosen), gaps + size
