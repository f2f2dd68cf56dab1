import attrs
import numpy as np
import obvious
import pytest
import strategies
from hypothesis import given, settings
from hypothesis import strategies as st

from rapier.matching.planes import Planes
from rapier.matching.points import CANDIDATE, score_spans, trace_points
from rapier.matching.program import compile_slots
from rapier.rules import REST, SOME, Rule, Target
from rapier.rules.values import NEVER
from rapier.text import Analyzer

analyze = Analyzer()

_none, _contexts, _conditions = st.just(()), strategies.contexts, strategies.conditions
_starts = st.one_of(st.just((SOME,)), st.tuples(strategies.items, st.just(REST)))
_ends = st.one_of(st.just((SOME,)), st.tuples(st.just(REST), strategies.items))
shapes = st.one_of(
    strategies.slot_rules,
    st.builds(Rule, st.tuples(_contexts, _starts, _none), _conditions),
    st.builds(Rule, st.tuples(_none, _ends, _contexts), _conditions),
    st.builds(Rule, st.just(((), (SOME,), ())), _conditions),
)
rules = st.builds(attrs.evolve, shapes, weight=st.sampled_from([1.0, 2.5, -0.25, None, NEVER]))


@settings(max_examples=400)
@given(st.lists(rules, min_size=1, max_size=3), strategies.batches)
def test_a_compiled_slot_gives_the_obvious_points(rules, texts):
    corpus = analyze(texts)
    target = Target("a", tuple(rules), {"bias": 0.0, "length": range(1, 4)})
    program = compile_slots([target], corpus.vocabulary)
    planes = Planes(program, corpus.vocabulary)(corpus, 0, len(corpus))
    tables = (planes, program.steps, program.rules, program.slots)
    found = np.empty(5000, CANDIDATE)
    found = found[: score_spans(*tables, found)]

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

    for row, indices in zip(found.tolist(), trace_points(*tables, found, 3)[0], strict=True):
        assert set(indices) - {-1} == {i for i, spans in enumerate(matches) if row[1:3] in spans}
