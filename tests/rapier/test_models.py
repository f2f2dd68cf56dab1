"""Model files as people edit, damage and move them."""

import math

import pytest

from rapier import NotationError, Rapier, RapierError, RapierWarning, limits
from rapier.rules import format_model, parse_model
from rapier.storage import fingerprints, with_kept_rules

HEADING = "rapier-rules 1\nslot city  length=1..1  bias=-3  threshold=0.5\n"
IN, COMMA = "+2 [word=in] <[kind=capital]>\n", '+2 <[kind=capital]> [word=","]\n'
TEXT = "Based in Austin, near Waco, in May"


def fills(rules, text=TEXT, heading=HEADING):
    [found] = Rapier.from_model(parse_model(heading + rules)).extract([text])
    return {fill.text: fill.confidence for fill in found}


def logistic(points):
    return pytest.approx(1 / (1 + math.exp(-points)), abs=1e-3)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (IN + COMMA, {"Austin": logistic(1)}),
        (IN, {}),
        (IN + "off " + COMMA, {}),
        (IN.replace("+2", "+4") + COMMA, {"Austin": logistic(3), "May": logistic(1)}),
        (IN + COMMA + "-2 <[word=austin]>", {}),
        (IN + COMMA + "always <[word=waco]>", {"Waco": 1, "Austin": logistic(1)}),
        (IN + COMMA + "80% <[word=waco]>", {"Waco": 0.8, "Austin": logistic(1)}),
        (IN + COMMA + "40% <[word=waco]>", {"Austin": logistic(1)}),
        (IN + COMMA + "never <[]> [] [word=near]", {}),
        ("always <[word=waco]>\nnever [word=near] <[]>", {}),
        ("always <[word=waco]>\noff never [word=near] <[]>", {"Waco": 1}),
        ("-50 <[]>\nalways <[word=near] [word=waco]>", {"near Waco": 1}),
        ("keep +5 <[word=near] [word=waco]>", {"near Waco": pytest.approx(0.87, abs=0.02)}),
        ("+5 <[word=near] [word=waco]>", {}),
    ],
)
def test_each_edit_takes_effect(rules, expected):
    assert fills(rules) == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("threshold=0.2", {"Austin": logistic(1), "Waco": logistic(-1), "May": logistic(-1)}),
        ("threshold=0.2 values=one", {"Austin": logistic(1)}),
        ("threshold=0.9", {}),
        ("scale=2 shift=0.5", {"Austin": logistic(2.5)}),
    ],
)
def test_settings_turn_points_into_fills(settings, expected):
    assert fills(IN + COMMA, heading=HEADING.replace("threshold=0.5", settings)) == expected


def test_rivals_lower_the_confidence():
    heading = HEADING.replace("threshold=0.5", "rivalry=0.1 threshold=0.1")
    alone, rivalled = (fills(IN + COMMA, t, heading) for t in ("in Austin,", "in Austin, in Waco,"))
    assert alone["Austin"] > rivalled["Austin"] == rivalled["Waco"]


def test_a_value_is_filled_once_and_spans_of_a_slot_do_not_overlap():
    model = Rapier.from_model(parse_model("rapier-rules 1\nslot a\n<[kind=capital]+>"))
    assert model.predict(["New York or NEW YORK or Rome"]) == [{"a": ["New York", "Rome"]}]


def test_twelve_adjacent_lists_do_not_backtrack():
    # A matcher that tried each way to share the tokens out would need 6^12 steps at each of them.
    rule = f"always [word=a] {'[word=a]{0,5} ' * 12}<[word=b]>"
    assert fills(rule, "a " * 50_000 + "c b") == {}
    assert fills(rule, "a " * 50_000 + "b") == {"b": 1}
    filler = f"always [word=c] <{'[word=a]{0,5} ' * 12}> [word=b]"
    assert fills(filler, f"c {'a ' * 61}b " * 500 + f"c {'a ' * 60}b") == {" ".join("a" * 60): 1}


def test_kept_rules_bring_their_slots_and_classes():
    old = parse_model(
        "rapier-rules 1\nclass Tool keywords=Go\nclass Unused keywords=x\n"
        "slot city\n+1 <[word=rome]>\nslot tool\nalways <[class=Tool]>\n"
    )
    kept = with_kept_rules(parse_model(HEADING + IN + COMMA), old)
    assert "rome" not in format_model(kept) and "Unused" not in format_model(kept)
    assert Rapier.from_model(parse_model(format_model(kept))).predict(["Go in Waco, TX"]) == [
        {"city": ["Waco"], "tool": ["Go"]}
    ]


def test_a_model_saved_by_notepad_is_the_same_model(tmp_path):
    (tmp_path / "m.rules").write_text(HEADING + IN, "utf-8-sig", newline="\r\n")
    assert Rapier.load(tmp_path / "m.rules").model_ == parse_model(HEADING + IN)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "ends before any slot"),
        ((HEADING + IN)[:-8].encode(), "line 3, column"),
        ((HEADING + IN).encode() + b"\0" * 100, "line 4, column 1"),
        ((HEADING + "<[word=café]>").encode("cp1252"), "line 3, column 11: not UTF-8"),
        (HEADING.encode("utf-16"), "save it as UTF-8"),
        (HEADING.replace("1", "2", 1).encode(), "format 2.*Upgrade"),
        (b'{"text": "In Rome"}', "not a model"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_in_one_line(tmp_path, content, problem):
    (tmp_path / "m.rules").write_bytes(content)
    with pytest.raises(NotationError, match=rf"m\.rules: .*{problem}") as caught:
        Rapier.load(tmp_path / "m.rules")
    assert "\n" not in str(caught.value)


def test_a_missing_or_oversized_model_is_refused(tmp_path, monkeypatch):
    with pytest.raises(RapierError, match="No such file"):
        Rapier.load(tmp_path / "m.rules")
    (tmp_path / "m.rules").write_text(HEADING + IN)
    monkeypatch.setattr(limits, "MODEL_BYTES", 20)
    with pytest.raises(RapierError, match="limit of 20 bytes"):
        Rapier.load(tmp_path / "m.rules")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", ["lexicon", "wordnet"])
def test_other_tables_are_reported_if_the_rules_use_them(tmp_path, table):
    def load(fingerprint, rule):
        (tmp_path / "m").write_text(f"rapier-rules 1\n{table} {fingerprint}\nslot city\n{rule}")
        return Rapier.load(tmp_path / "m").predict(["to Austin"])

    expected = [{"city": ["Austin"]}]
    assert load(fingerprints(["class"])[table], "<[class=city.n.01]>") == expected
    assert load("0123abcd", "<[word=austin]>") == expected
    with pytest.warns(RapierWarning, match=f"learned with {table} 0123abcd"):
        assert load("0123abcd", "<[class=city.n.01]>") == expected


def test_an_estimator_with_no_model_says_so(tmp_path):
    for use in (lambda: Rapier().predict(["a"]), lambda: Rapier().save(tmp_path / "m")):
        with pytest.raises(RapierError, match="Call fit or load"):
            use()
