"""How the relations found in each text compare with its gold ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapier.labels import value_key
from rapier.results import Argument, Counts, Relation

ARGUMENT_CHARACTERS = 60  # A longer argument could overlap its gold span by taking in everything.
_STRETCH = 64  # Arguments are compared only within stretches of this many characters.

Relations = Sequence[Sequence[Relation]]
Verdicts = list[tuple[Relation, bool]]


class Point(NamedTuple):
    """Precision and recall of the relations that have at least this confidence."""

    confidence: float
    precision: float
    recall: float


def _same_argument(found: Argument, gold: Argument) -> bool:
    same_text = value_key(found.text) == value_key(gold.text)
    if not same_text and (gold.text.isdecimal() or len(found.text) > ARGUMENT_CHARACTERS):
        return False
    if found.start is None or found.end is None or gold.start is None or gold.end is None:
        return same_text
    return found.start < gold.end and gold.start < found.end


def same_relation(found: Relation, gold: Relation) -> bool:
    """Each argument must overlap the gold one; a number, or text without offsets, must equal it."""
    return (
        found.type == gold.type
        and found.args.keys() == gold.args.keys()
        and all(_same_argument(found.args[name], gold.args[name]) for name in gold.args)
    )


def pair_off(
    found: Sequence[Relation], gold: Sequence[Relation]
) -> tuple[Verdicts, list[Relation]]:
    """Pair a text's relations one to one, the most confident first. Also return the gold left."""
    left, verdicts = dict(enumerate(gold)), Verdicts()
    nearby: dict[tuple[str, object], list[int]] = defaultdict(list)
    for number, relation in left.items():
        for key in _keys(relation, labelled=True):
            nearby[key].append(number)
    for relation in sorted(found, key=lambda relation: -relation.confidence):
        numbers = sorted({n for key in _keys(relation) for n in nearby[key] if n in left})
        match = next((n for n in numbers if same_relation(relation, left[n])), None)
        if match is not None:
            del left[match]
        verdicts.append((relation, match is not None))
    return verdicts, list(left.values())


def _keys(relation: Relation, labelled: bool = False) -> list[tuple[str, object]]:
    """Key a relation by one argument, so that it shares a key with each that it can match."""
    if not relation.args:
        return [(relation.type, None)]
    argument = relation.args[min(relation.args)]
    text = value_key(argument.text)
    places: list[object]
    if argument.start is None or argument.end is None:
        places = [(text, False)] if labelled else [(text, False), (text, True)]
    else:
        places = [
            *range(argument.start // _STRETCH, argument.end // _STRETCH + 1),
            (text, labelled),
        ]
    return [(relation.type, place) for place in places]


def _judged(found: Relations, gold: Relations) -> Iterator[tuple[Relation, bool]]:
    for ours, theirs in zip(found, gold, strict=True):
        yield from pair_off(ours, theirs)[0]


def count_relations(found: Relations, gold: Relations) -> dict[str, Counts]:
    """Sum the counts of each type of relation over the texts."""
    judged = Counter((relation.type, right) for relation, right in _judged(found, gold))
    wanted = Counter(relation.type for relations in gold for relation in relations)
    return {
        name: Counts(judged[name, True], judged[name, False], wanted[name] - judged[name, True])
        for name in sorted({*wanted, *(name for name, _ in judged)})
    }


def curve(found: Relations, gold: Relations, name: str) -> list[Point]:
    """Return a point for each confidence that a relation of this type has, highest first."""
    wanted = sum(relation.type == name for relations in gold for relation in relations)
    judged = [(r.confidence, right) for r, right in _judged(found, gold) if r.type == name]
    points, correct = {}, 0
    for count, (confidence, right) in enumerate(sorted(judged, reverse=True), 1):
        correct += right
        points[confidence] = Point(confidence, correct / count, correct / max(1, wanted))
    return list(points.values())


def recall_at(points: Sequence[Point], precision: float = 0.9) -> float:
    """Return the highest recall at this precision or better."""
    return max((point.recall for point in points if point.precision >= precision), default=0.0)
