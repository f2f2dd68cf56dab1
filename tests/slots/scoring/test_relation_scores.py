import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier.results import Argument, Counts, Relation
from slots.scoring.relations import (
    Point,
    count_relations,
    curve,
    pair_off,
    recall_at,
    same_relation,
)


def relation(text, start=None, confidence=1.0):
    end = None if start is None else start + len(text)
    return Relation("R", {"a": Argument(text, start, end)}, confidence)


@pytest.mark.parametrize(
    ("found", "gold", "same"),
    [
        (relation("Jets", 9), relation("New York Jets", 0), True),
        (relation("Jets", 13), relation("New York Jets", 0), False),
        (relation("31-15", 0), relation("31", 0), False),
        (relation("31", 3), relation("31", 0), False),
        (relation("x" * 61, 0), relation("x", 0), False),
        (relation("JETS", 9), relation("Jets"), True),
        (relation("Jets", 9), relation("New York Jets"), False),
        (relation("Jets"), Relation("R", {"a": Argument("Jets"), "b": Argument("3")}), False),
    ],
)
def test_what_counts_as_the_same(found, gold, same):
    assert same_relation(found, gold) is same


def test_a_gold_relation_is_found_once_and_ties_share_a_point():
    gold = [[relation("a"), relation("b")], [relation("c")]]
    found = [[relation("a", 0, 0.5), relation("a", 2, 0.9), relation("b", 4, 0.5)], []]
    assert count_relations(found, gold) == {"R": Counts(2, 1, 1)}
    points = curve(found, gold, "R")
    assert points == [Point(0.9, 1, 1 / 3), Point(0.5, 2 / 3, 2 / 3)]
    assert recall_at(points) == 1 / 3


_relations = st.lists(
    st.builds(
        relation, st.sampled_from(["ab", "AB", "abc def", "31"]), st.none() | st.integers(55, 70)
    )
)


@given(_relations, _relations)
def test_pairing_by_keys_equals_trying_every_gold_relation(found, gold):
    left, verdicts = list(gold), []
    for ours in found:
        match = next((theirs for theirs in left if same_relation(ours, theirs)), None)
        verdicts.append((ours, match is not None))
        if match:
            left.remove(match)
    assert pair_off(found, gold) == (verdicts, left)
