"""CaRB's measure of Open IE tuples: token precision and recall, part by part."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_BE = {"be", "is", "am", "are", "was", "were", "been", "being"}
_SAYING = ("said", "says", "told", "adds", "added")


class Triple(NamedTuple):
    relation: str
    arguments: tuple[str, ...]  # The first, and the others joined.
    confidence: float


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float
    threshold: float


def read_triples(lines: Iterable[str], gold: bool) -> dict[str, list[Triple]]:
    """Group rows of sentence, confidence (unless `gold`), relation and arguments by sentence."""
    found = defaultdict(list)
    for line in filter(str.strip, lines):
        sentence, *cells = line.strip().split("\t")
        confidence = 1.0 if gold else float(cells.pop(0))
        given = [cell for cell in cells[1:] if not (gold and "C: " in cell)]
        arguments = (*given[:1], " ".join(given[1:]))[: len(given)]
        found[re.sub(r"\W|-[LR][RSC]B-", "", sentence)].append(
            Triple(cells[0], arguments, confidence)
        )
    return found


def _match(gold: Triple, relation: str, arguments: tuple[str, ...]) -> tuple[float, float]:
    ours, theirs = Counter(relation.split()), Counter(gold.relation.split())
    shared = (ours & theirs).total() + ((ours - theirs)["be"] > 0 and not _BE.isdisjoint(theirs))
    if not shared or len(arguments) < len(gold.arguments):
        return 0, 0
    found, wanted = ours.total(), theirs.total()
    for one, other in zip(arguments, gold.arguments, strict=False):
        ours, theirs = Counter(one.split()), Counter(other.split())
        shared += (ours & theirs).total()
        found, wanted = found + ours.total(), wanted + theirs.total()
    return shared / found, shared / wanted


def compare(gold: Triple, found: Triple) -> tuple[float, float]:
    """Return the precision and recall of one tuple against another."""
    straight = _match(gold, found.relation, found.arguments)
    if any(verb in gold.relation for verb in _SAYING):
        return max(straight, _match(gold, found.relation, found.arguments[::-1]))
    return straight


def _sums(table: list[list[tuple[float, float]]]) -> tuple[float, float]:
    """Sum precision over pairs chosen greedily, and recall over each gold tuple's best."""
    pairs = [(-p, g, f) for f, row in enumerate(table) for g, (p, _) in enumerate(row)]
    precision, golds, founds = 0.0, set(), set()
    for loss, g, f in sorted(pairs):
        if g not in golds and f not in founds:
            precision -= loss
            golds.add(g)
            founds.add(f)
    return precision, sum(max(r for _, r in column) for column in zip(*table, strict=True))


def best_score(gold: dict[str, list[Triple]], found: dict[str, list[Triple]]) -> Score:
    """Return the best F1 over all thresholds of confidence, in percent."""
    gains: dict[float, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for sentence, wanted in gold.items():
        ranked = sorted(found.get(sentence, ()), key=lambda triple: -triple.confidence)
        table = [[compare(one, triple) for one in wanted] for triple in ranked]
        before = (0.0, 0.0, 0.0)
        for count, triple in enumerate(ranked, 1):
            after = (*_sums(table[:count]), count)
            for at in range(3):
                gains[triple.confidence][at] += after[at] - before[at]
            before = after
    scores, totals, size = [Score(0, 0, 0, 1)], [0.0] * 3, sum(map(len, gold.values()))
    for threshold in sorted(gains, reverse=True):
        totals = [total + gain for total, gain in zip(totals, gains[threshold], strict=True)]
        precision, recall = 100 * totals[0] / totals[2], 100 * totals[1] / size
        f1 = 2 * precision * recall / (precision + recall or 1)
        scores.append(Score(f1, precision, recall, threshold))
    return max(scores)
