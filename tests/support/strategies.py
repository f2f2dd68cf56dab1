"""Texts and rules over a vocabulary small enough that the rules often match."""

from hypothesis import strategies as st

from rapier.limits import SPAN_TOKENS
from rapier.rules import Condition, Constraint, Element, Rule

WORDS = ["in", "Austin", "Texas", "Kansas City", "dog", "runs", "7", ",", '"']
VALUES = {
    "word": ["in", "austin", "texas", "city", "dog", "7", ",", '"'],
    "tag": ["NNP", "IN", "NN", "CD"],
    "shape": ["x", "Xx", "9"],
    "class": ["city.n.01", "location.n.01", "animal.n.01"],
    "before": ["space", "line", "paragraph"],
}

_pieces = st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", " ", "\n", "\n\n"]))
texts = st.lists(_pieces, max_size=14).map(lambda pairs: "".join(a + b for a, b in pairs))
# Padded so that the documents cross the 64-bit words of a row at varying places.
batches = st.builds(
    lambda n, rest: [""] * n + rest, st.integers(40, 64), st.lists(texts, min_size=2, max_size=4)
)

constraints = st.sampled_from(sorted(VALUES)).flatmap(
    lambda name: st.builds(
        Constraint,
        st.just(name),
        st.lists(st.sampled_from(VALUES[name]), min_size=1, max_size=4),
        st.sampled_from([False, False, True]),
    )
)
items = st.builds(
    Element, st.one_of(st.just(()), st.tuples(constraints), st.lists(constraints, max_size=2))
)
_repeats = [(1, 1), (1, 1), (0, 1), (0, 3), (1, 2), (2, 4), (0, SPAN_TOKENS), (1, SPAN_TOKENS)]
elements = st.builds(lambda e, n: e.repeated(*n), items, st.sampled_from(_repeats))
contexts = st.lists(elements, max_size=2).map(tuple)
fillers = st.lists(elements, min_size=1, max_size=3).map(tuple)

_regions = st.sampled_from(["filler", "between", "before", "after", "line", "head", "document"])
_tests = st.builds(Condition, _regions, st.sampled_from(["has", "lacks"]), items)
_each = st.builds(Condition, st.just("filler"), st.just("each"), items)
conditions = st.one_of(
    st.just(()), st.lists(_tests, max_size=2).map(tuple), st.tuples(_each), st.tuples(_tests, _each)
)
slot_rules = st.builds(Rule, st.tuples(contexts, fillers, contexts), conditions)
relation_rules = st.builds(
    Rule, st.tuples(contexts, fillers, contexts, fillers, contexts), conditions, st.just(("a", "b"))
)
rules = st.one_of(slot_rules, relation_rules)
