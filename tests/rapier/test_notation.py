import contextlib

import attrs
import pytest
import strategies
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rapier import NotationError, Rapier
from rapier.lexicon.tags import lexicon
from rapier.rules import (
    Model,
    Rule,
    Target,
    format_model,
    format_rule,
    item,
    parse_model,
    parse_rule,
)
from rapier.rules.values import NEVER

MODEL = r"""rapier-rules 1
lexicon 0123abcd
class Team  keywords=Jets|"New York"  patterns="\\d+ers"

# Where the job is.
slot city  values=many  length=1..4  bias=-6.2  threshold=0.35
  +3.4 [word=in] <[tag=NNP]{1,2}> [word=","] [class=state.n.01]  # 31 right, 1 wrong
  # Firms are not cities.
  never <[]+> [word=inc|labs|ltd]
  keep -1.5 <[]+> if line lacks [word!=a] and before has [] for each [shape=x]
  off 97.5% <[word="#"]? []*>

relation Loser(game, team: [class=Team])
  always <game: [field=arg1]> []{0,8} <team: []> if arg1 has [word=win]
# The end.
"""

worths = st.one_of(
    st.fixed_dictionaries({"weight": st.floats(-99, 99), "by_hand": st.booleans()}),
    st.fixed_dictionaries({"confidence": st.integers(0, 1000).map(lambda n: n / 1000)}),
    st.just({"weight": NEVER, "by_hand": True}),
    st.just({"by_hand": True, "enabled": False}),
)


@given(strategies.rules, worths)
def test_a_rule_round_trips(rule, worth):
    rule = attrs.evolve(rule, **worth)
    assert parse_rule(format_rule(rule)) == rule


def test_a_model_round_trips_with_its_comments():
    assert format_model(parse_model(MODEL)) == MODEL
    assert parse_model(MODEL.replace("\n", "\r\n")) == parse_model(MODEL)


@given(st.text(min_size=1))
def test_any_slot_name_round_trips(name):
    model = Model((Target(name),))
    assert parse_model(format_model(model).encode().decode()) == model


@settings(max_examples=10)
@given(st.lists(st.text(min_size=5), min_size=3, max_size=3))
@example(["İstanbul ǅ ẞ ﬁ ŉ", "दिल्ली ที่กรุง 한 ٣٤ ½", "👩‍🔬 e\u0301\u0301 \u0301a 1\u20e3"])
def test_what_is_learned_from_any_text_can_be_read_again(texts):
    texts = [f"a {text} z" for text in texts]
    for method in ("weighted", "classic"):
        model = Rapier(method=method).fit(texts, [{"all": text} for text in texts]).model_
        assert parse_model(format_model(model)) == model


def test_every_tag_of_the_lexicon_can_be_written():
    rule = Rule(((), (item("tag", *lexicon().tags.values()),), ()))
    assert parse_rule(format_rule(rule)) == rule


def test_values_are_spelled_as_tokens_spell_them():
    assert parse_rule("<[word=Austin|’ tag=nnp]>") == parse_rule('<[tag=NNP word="\'"|austin]>')


@pytest.mark.parametrize(
    ("line", "column", "problem"),
    [
        ("+1 <[wrod=a]>", 6, "Did you mean 'word'"),
        ("+1 <[word=a]", 13, "expected '>'"),
        ("+1 [word=a]", 12, "a filler"),
        ("+1 <[word=c++]>", 11, r'Write \[word="c"\] \[word="\+"\]'),
        ('+1 <[word="new york"]>', 11, "not one token"),
        ("+1 <[word=北京]>", 11, r'Write \[word="北"\] \[word="京"\]'),
        ("+1 <[word=5€]>", 11, "not one token"),
        ("+1 <[suffix=tion]>", 13, "Write ion"),
        ("+1 <[tag=NOUN]>", 10, "NNP"),
        ("+1 <[shape=Xxxx]>", 12, "Xx, XX"),
        ("+1 <[class=city]>", 12, "city.n.01"),
        ("+1 <[before=newline]>", 13, "before cannot be"),
        ("+1 <[]{3,2}>", 7, "least,most"),
        ("+1 <[]{1,99999}>", 10, "limit"),
        ("+1 <[]> if lien has []", 12, "Did you mean 'line'"),
        ("+1 <a: []>", 1, "one <filler>"),
        ("120% <[]>", 1, "between 0% and 100%"),
        ("slot a", 6, "declared twice"),
        ("slot b threshold=3", 18, "between 0 and 1"),
        pytest.param("<" + "[]" * 3000 + ">", 1, "limit", id="elements"),
        pytest.param("<" * 200_000, 1, "limit", id="characters"),
    ],
)
def test_errors_give_line_and_column(line, column, problem):
    with pytest.raises(NotationError, match=problem) as caught:
        parse_model(f"rapier-rules 1\nslot a\n{line}\n", "m.rules")
    assert str(caught.value).startswith(f"m.rules: line 3, column {column}: ")


@pytest.mark.parametrize(
    ("text", "problem"),
    [("rapier-rules 2\n", "Upgrade"), ("{}", "not a model"), ("", "ends before any slot")],
)
def test_what_is_not_a_model_of_this_version_is_refused(text, problem):
    with pytest.raises(NotationError, match=problem):
        parse_model(text)


_noise = st.one_of(st.text(max_size=3), st.text('[]<>{}|"\\=!,.:#%()+-e09 \n', max_size=4))


@settings(max_examples=600)
@given(st.lists(st.tuples(st.integers(0, len(MODEL)), st.integers(0, 6), _noise), max_size=3))
def test_damage_gives_our_own_error_or_a_model_that_round_trips(edits):
    text = MODEL
    for at, removed, added in edits:
        text = text[:at] + added + text[at + removed :]
    model = None
    with contextlib.suppress(NotationError):
        model = parse_model(text)
    assert model is None or parse_model(format_model(model)) == model
