import obvious
import pytest
import strategies
from hypothesis import given
from hypothesis import strategies as st

from rapier.attributes import ATTRIBUTES
from rapier.learning import lgg
from rapier.rules import Constraint, Rule, format_element, format_rule, parse_rule
from rapier.text import Analyzer

analyze = Analyzer()


def specific(text, *attributes):
    corpus = analyze([text])
    positions = corpus.positions(0)
    return lgg.specific_pattern(corpus, positions.start, positions.stop, attributes)


def shown(first, second, *attributes):
    found = lgg.generalize_patterns(specific(first, *attributes), specific(second, *attributes))
    return [" ".join(map(format_element, pattern)) for pattern in found]


def spans(corpus, pattern):
    return set(obvious.matches(corpus, Rule(((), pattern, ()))))


def test_constraints_generalise_to_their_union_and_to_none():
    firm, company = Constraint("word", ["firm"]), Constraint("word", ["company"])
    assert lgg.generalize_constraints(firm, firm) == [firm]
    union = Constraint("word", ["firm", "company"])
    assert lgg.generalize_constraints(firm, company) == [union, None]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Georgia", "Missouri", "[class=american_state.n.01]"),
        ("Atlanta", "Kansas City", "[class=city.n.01]{1,2}"),
    ],
)
def test_words_with_a_near_hypernym_are_offered_as_that_class(first, second, expected):
    assert expected in shown(first, second, "word", "class")


def test_a_vague_hypernym_is_not_offered_and_a_users_class_comes_first():
    assert lgg.common_class([["dog.n.01"], ["idea.n.01"]]) is None
    assert lgg.common_class([["dog.n.01", "Pet"], ["Pet", "dog.n.01"]]) == "Pet"


def test_equal_lengths_pair_by_position():
    assert shown("a b", "a c", "word") == ["[word=a] [word=b|c]", "[word=a] []"]


def test_unequal_lengths_anchor_on_identical_items():
    found = shown("ate the pasta", "hit the big red ball", "word")
    assert "[word=ate|hit] [word=the] []{1,3}" in found


def test_long_patterns_become_a_list():
    found = shown("a " * 300 + ".", "b " * 200 + ".", "word")
    assert {"[]{201,301}", '[] []{199,299} [word="."]'} <= set(found)
    assert len(found) < 10


def test_drops_give_up_one_thing_each():
    rule = parse_rule("[word=in] <[tag=NNP shape=Xx]> if line has [word=office]")
    assert {format_rule(each, worth=False) for each in lgg.drops(rule)} == {
        "<[tag=NNP shape=Xx]> if line has [word=office]",
        "[word=in] <[tag=NNP]> if line has [word=office]",
        "[word=in] <[shape=Xx]> if line has [word=office]",
        "[word=in] <[tag=NNP shape=Xx]>",
    }


@given(st.lists(strategies.texts.filter(bool), min_size=2, max_size=2))
def test_generalisations_of_two_texts_cover_both(texts):
    corpus = analyze(texts)
    wholes = [(corpus.positions(d).start, corpus.positions(d).stop) for d in (0, 1)]
    parents = [lgg.specific_pattern(corpus, *whole, ATTRIBUTES) for whole in wholes]
    tokens = [set(corpus.symbols_at(position)) for position in range(len(corpus))]
    for pattern in lgg.generalize_patterns(*parents):
        assert all(stop in obvious.stops(tokens[:stop], pattern, start) for start, stop in wholes)


@given(strategies.fillers, strategies.fillers, strategies.texts)
def test_generalisations_of_two_patterns_cover_both(first, second, text):
    corpus = analyze([text])
    covered = spans(corpus, first) | spans(corpus, second)
    for pattern in lgg.generalize_patterns(first, second):
        assert covered <= spans(corpus, pattern)


@given(strategies.rules, strategies.texts)
def test_a_drop_loses_no_match(rule, text):
    corpus = analyze([text])
    covered = set(obvious.matches(corpus, rule))
    for weaker in lgg.drops(rule):
        assert weaker != rule
        assert covered <= set(obvious.matches(corpus, weaker))
