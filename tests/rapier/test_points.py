import itertools
import math

import attrs
import numpy as np
import obvious
import pytest
import strategies
from hypothesis import given, settings
from hypothesis import strategies as st

from rapier import Rapier, RapierError
from rapier.limits import SPAN_TOKENS
from rapier.matching.choice import compete
from rapier.matching.planes import Masks, row_words, work_out
from rapier.matching.points import CANDIDATE, FLOOR, score_spans
from rapier.matching.program import compile_slots
from rapier.matching.tracing import trace
from rapier.rules import REST, SOME, Rule, Target, parse_model
from rapier.rules.values import NEVER
from rapier.text import Analyzer

analyze = Analyzer()

_none, _contexts, _conditions = st.just(()), strategies.contexts, strategies.conditions
_starts = st.one_of(st.just((SOME,)), st.tuples(strategies.items, st.just(REST)))
_ends = st.one_of(st.just((SOME,)), st.tuples(st.just(REST), strategies.items))
_both_ends = st.tuples(
    strategies.items, st.sampled_from([REST, SOME.repeated(1, 2)]), strategies.items
)
shapes = st.one_of(
    strategies.slot_rules,
    st.builds(Rule, st.tuples(_contexts, _starts, _none), _conditions),
    st.builds(Rule, st.tuples(_none, _ends, _contexts), _conditions),
    st.builds(Rule, st.just(((), (SOME,), ())), _conditions),
    st.builds(Rule, st.tuples(_contexts, _both_ends, _contexts), _conditions),
)
rules = st.builds(
    attrs.evolve, shapes, weight=st.sampled_from([1.0, 2.5, -0.25, 0.125, 300.0, None, NEVER])
)


@settings(max_examples=400)
@given(st.lists(rules, min_size=1, max_size=3), strategies.batches)
def test_a_compiled_slot_gives_the_obvious_points(rules, texts):
    corpus = analyze(texts)
    target = Target("a", tuple(rules), {"bias": 0.0, "length": range(1, 4)})
    program = compile_slots([target], corpus.vocabulary)
    planes = np.full((program.plane_count, row_words(len(corpus))), 2**64 - 1, np.uint64)
    masks, layers = Masks(program, corpus.vocabulary)(), np.array(list(corpus.layers.values()))
    work_out(program, masks, layers, corpus.tokens.gaps, 0, len(corpus), planes)
    found = np.empty(20_000, CANDIDATE)
    found = found[: score_spans(program, planes, len(corpus), FLOOR, found)]

    matches = [obvious.matches(corpus, rule) for rule in rules]
    sure = {
        s for rule, spans in zip(rules, matches, strict=True) if rule.weight is None for s in spans
    }
    short = obvious.matches(corpus, Rule(((), (SOME.repeated(1, 3),), ())))
    expected = {}
    for span in sure | set(short):
        pairs = zip(rules, matches, strict=True)
        points = sum((rule.weight or 0) * spans[span] for rule, spans in pairs if span in spans)
        if points != NEVER:
            expected[span] = (pytest.approx(points), span in sure)
    assert {(r[1], r[2]): (r[3], r[4] >= 0) for r in found.tolist()} == expected

    for row in found[:: len(found) // 20 + 1]:
        span = row["start"], row["stop"]
        worths = {
            i: math.inf if rule.weight is None else rule.weight * spans[span]
            for i, (rule, spans) in enumerate(zip(rules, matches, strict=True))
            if span in spans
        }
        indices, points = np.empty(2, np.int64), np.empty(2)
        trace(program, planes, row, indices, points, np.empty(SPAN_TOKENS + 1, np.uint64))
        best = sorted(worths.values(), reverse=True)[:2]
        assert [worths[i] for i in indices if i >= 0] == points[: len(best)].tolist() == best


_spans = st.tuples(
    st.integers(0, 6), st.integers(1, 3), st.sampled_from([-8, -1, 0.5, 3, 150, 400])
)


@given(st.lists(_spans, min_size=1, max_size=7))
def test_a_span_is_as_likely_as_the_sets_without_overlap_that_hold_it(spans):
    rows = [(0, start, start + length, points, -1) for start, length, points in sorted(spans)]
    sets = [
        chosen
        for size in range(len(rows) + 1)
        for chosen in itertools.combinations(range(len(rows)), size)
        if all(rows[a][2] <= rows[b][1] for a, b in itertools.pairwise(chosen))
    ]
    totals = np.array([sum(rows[row][3] for row in chosen) for chosen in sets])
    odds = np.exp(totals - totals.max())
    expected = [odds[[row in chosen for chosen in sets]].sum() for row in range(len(rows))]

    chances = np.empty(len(rows))
    compete(np.array(rows, CANDIDATE), 0, len(rows), chances, np.empty((3, 10)))
    assert chances == pytest.approx(expected / odds.sum(), abs=1e-9)


def test_a_penalty_beside_a_sure_rule_does_not_let_every_word_through():
    model = parse_model("rapier-rules 1\nslot a\nalways <[word=waco]>\n-1 <[word=may]>")
    assert Rapier.from_model(model).predict(["in Waco or Reno"]) == [{"a": ["Waco"]}]


def test_a_rule_that_admits_every_span_of_a_long_text_is_refused():
    model = parse_model("rapier-rules 1\nslot a\nalways <[]+>")
    with pytest.raises(RapierError, match="some context"):
        Rapier.from_model(model).predict(["word " * 12_000])


def test_exclusive_slots_share_a_span_by_their_points():
    def confidences(setting):
        slots = [
            f"slot {name} bias=-20 {setting}\n+{points} <[word=waco]>" for name, points in pairs
        ]
        model = Rapier.from_model(parse_model("\n".join(["rapier-rules 1", *slots])))
        return [fill.confidence for fill in model.set_params(min_confidence=0).extract(["Waco"])[0]]

    pairs = ("city", 20 + math.log(6)), ("firm", 20 + math.log(3))
    assert confidences("exclusive=no") == [0.857, 0.75]
    assert confidences("exclusive=yes") == [0.6, 0.3]


def test_a_ceiling_shrinks_high_confidences_and_counts_against_the_threshold():
    rules = "slot a bias=-20 ceiling=0.8 threshold=0.1\n+50 <[word=waco]>\n+19 <[word=reno]>"
    model = Rapier.from_model(parse_model(f"rapier-rules 1\n{rules}"))
    assert [fill.confidence for fill in model.extract(["Waco or Reno"])[0]] == [0.8, 0.269]
    assert model.set_params(min_confidence=0.9).predict(["Waco"]) == [{}]
