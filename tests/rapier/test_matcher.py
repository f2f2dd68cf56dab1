import numpy as np
import obvious
import strategies
from hypothesis import given, settings

from rapier.matching import Matcher
from rapier.matching.bits import unpack
from rapier.rules import parse_rule
from rapier.text import Analyzer

analyze = Analyzer()


def found(rule, *texts):
    corpus = analyze(texts)
    return [corpus.text(start, stop) for start, stop in Matcher(corpus).find(parse_rule(rule))]


@settings(max_examples=400)
@given(strategies.rules, strategies.batches)
def test_the_fast_matcher_equals_the_obvious_one(rule, texts):
    corpus = analyze(texts)
    matcher = Matcher(corpus)
    matches = matcher.find(rule)
    counts = dict(zip(map(tuple, matches.tolist()), matcher.counts(rule, matches), strict=True))
    assert counts == obvious.matches(corpus, rule)
    assert len(counts) == len(matches)


@given(strategies.slot_rules, strategies.batches)
def test_counts_over_all_spans_equal_the_obvious_ones(rule, texts):
    corpus = analyze(texts)
    spans = [(a, b) for a in range(len(corpus)) for b in range(a + 1, len(corpus))]
    expected = obvious.matches(corpus, rule)
    counts = Matcher(corpus).counts(rule, np.array(spans))
    assert counts.tolist() == [expected.get(span, 0) for span in spans]


@given(strategies.fillers, strategies.batches)
def test_rows_by_length_hold_the_same_spans(filler, texts):
    corpus = analyze(texts)
    rows = Matcher(corpus).by_length(filler, 40)
    spans = {
        (start, start + n)
        for n, row in enumerate(rows)
        for start in np.flatnonzero(unpack(row, len(corpus)))
    }
    assert spans == set(obvious.matches(corpus, strategies.Rule(((), filler, ()))))


def test_a_phrase_has_its_own_class():
    text = "Offices in Kansas City, Kansas."
    assert found("<[class=city.n.01]{2}>", text) == ["Kansas City"]
    assert found('[word=","] <[class=state.n.01]>', text) == ["Kansas"]


def test_a_pattern_crosses_lines_but_not_documents():
    assert found("[word=in] <[]>", "based in\nAustin", "not in", "Texas") == ["Austin"]


def test_regions_reach_across_many_words_of_a_row():
    text = "Title: " + "a " * 200 + "Austin " + "b " * 200 + "end\nDallas"
    assert found("<[shape=Xx]> if head has [word=title]", text) == ["Title", "Austin"]
    assert found("<[shape=Xx]> if line has [word=end]", text) == ["Title", "Austin"]
    assert found("<[shape=Xx]> if document lacks [word=end]", text, "Boston") == ["Boston"]


def test_adjacent_lists_do_not_backtrack():
    lists = "[word=a]{0,5} " * 12
    text = "a " * 20_000 + "c"
    assert found(f"{lists} <{lists}> {lists} [word=b]", text) == []
    assert found(f"{lists} <[word=c]>", text) == ["c"]
