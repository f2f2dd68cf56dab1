"""Rules that remember values, in place of the most specific rules that were not compressed.

With its context, such a rule would only ever match a copy of its own document.
"""

from collections import Counter
from collections.abc import Iterator

from rapier.arrays import Ints
from rapier.learning.classic.coverage import Coverage, Patterns
from rapier.learning.lgg import specific_pattern
from rapier.learning.lgg.elements import MOST_VALUES
from rapier.rules import item
from rapier.text import Corpus

_LONGEST = 8  # Longer values seldom come again.
_MOST_TRIED = 1_000
_MOST_PHRASES = 60
_RIGHT_PER_WRONG = 3


def remembered(corpus: Corpus, spans: Ints, coverage: Coverage) -> Iterator[Patterns]:
    """Yield rules for the commonest values that are nearly always right wherever they stand.

    Single words share rules: those that were never wrong first.
    """
    short = (span for span in spans.tolist() if span[1] - span[0] <= _LONGEST)
    fillers = Counter(specific_pattern(corpus, start, stop, ("word",)) for start, stop in short)
    words: tuple[list[str], list[str]] = [], []
    phrases = []
    for filler, _ in fillers.most_common(_MOST_TRIED):
        right, wrong = coverage.count(((), filler, ()))
        if right > _RIGHT_PER_WRONG * wrong:
            if len(filler) == 1:
                words[wrong > 0].extend(filler[0].constraints[0].values)
            else:
                phrases.append(filler)
    for group in words:
        for first in range(0, len(group), MOST_VALUES):
            yield (), (item("word", *group[first : first + MOST_VALUES]),), ()
    yield from (((), filler, ()) for filler in phrases[:_MOST_PHRASES])
