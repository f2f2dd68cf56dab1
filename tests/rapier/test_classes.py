import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier import Rapier
from rapier.attributes import Recognizer
from rapier.classes import grow_classes, read_classes
from rapier.errors import RapierError
from rapier.lexicon.related import inflections, related_words
from rapier.rules import parse_model
from rapier.text import Analyzer


def marked(text, *classes, name="C"):
    corpus = Analyzer(["class"], classes)([text])
    positions = corpus.positions(0)
    return [corpus.text(at, at + 1) for at in positions if ("class", name) in corpus.symbols_at(at)]


@pytest.mark.parametrize(
    ("keywords", "text", "expected"),
    [
        (["beat", "stun"], "Beaten, they stunned and beat us", ["Beaten", "stunned", "beat"]),
        (["hold off"], "They held off Miami, and held on", ["held", "off"]),
        (["St. Louis"], "in St.\r\nLouis, not St. Paul", ["St", ".", "Louis"]),
        (["Bills"], "The Bills pay bills. BILLS WIN", ["Bills", "BILLS"]),
        (["Bills"], "the bills won", ["bills"]),
        (["Bank of America"], "at Bank of America", ["Bank", "of", "America"]),
        (["o'neil", "café"], "O’Neil at the cafe\u0301", ["O", "’", "Neil", "cafe\u0301"]),
        (["win"], "", []),
    ],
)
def test_key_words(keywords, text, expected):
    assert marked(text, Recognizer("C", tuple(keywords))) == expected


def test_the_longest_key_word_of_any_class_wins_and_a_word_may_have_several():
    classes = Recognizer("C", ("Carolina", "rout")), Recognizer("D", ("North Carolina", "rout"))
    assert marked("North Carolina rout Carolina", *classes) == ["rout", "Carolina"]
    assert marked("rout", *classes, name="D") == ["rout"]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"(?P<a>\d+)-(?P<b>\d+)", "é 31–15 and 7-3", ["31", "15", "7", "3"]),
        (r"\d+[–,]\d+", "31-15", ["31", "-", "15"]),
        (r"(Mon|Tues)day\snight", "Monday\xa0night", ["Monday", "night"]),
        (r"\d\d", "2004 or 12", ["12"]),
        (r"x*", "a \ud800 x", ["x"]),
    ],
)
def test_patterns(pattern, text, expected):
    assert marked(text, Recognizer("C", patterns=(pattern,))) == expected


@given(st.lists(st.sampled_from(["ab", "12", "ab 12", "z" * 700, "é"]), max_size=30))
def test_reading_in_pieces_finds_what_one_search_does(words):
    text = " ".join(words)
    expected = [word for match in re.findall(r"ab \d+", text) for word in match.split()]
    assert marked(text, Recognizer("C", patterns=(r"ab \d+", "^12z"))) == expected


def test_a_pattern_that_makes_backtracking_hang_is_harmless():
    classes = Recognizer("C", patterns=(r"(a+)+b", r"(\w+\s?)*!"))
    assert marked("a" * 5_000 + " word" * 5_000, classes) == []


def test_senses_take_in_hyponyms():
    found = Recognizer("C", senses=("building.n.01",))
    assert marked("The hotel by the lake", found) == ["hotel"]


def test_related_words_need_two_witnesses():
    assert {"won", "wins", "winning"} <= inflections("win")
    assert "trounce" in related_words(["beat", "vanquish"])
    assert related_words(["beat"]) == set()


def test_growing_adds_a_slots_values_to_the_class_that_has_most():
    classes = [Recognizer("Verb", ("beat", "vanquish")), Recognizer("City", ("Austin",))]
    values = {"verb": ["beat", "vanquished", "thumped"], "name": ["Ann", "Bo", "Austin"]}
    verbs, cities = grow_classes(classes, values)
    assert {"thump", "trounce"} <= set(verbs.keywords)
    assert cities == classes[1]


def test_classes_fill_templates():
    model = parse_model(
        'rapier-rules 1\nclass Tool keywords="Power BI"|Excel\nslot tool\nalways <[class=Tool]+>'
    )
    found = Rapier.from_model(model).predict(["Knows Power BI, and excels at Excel."])
    assert sorted(found[0]["tool"]) == ["Excel", "Power BI"]


def test_a_file_as_people_save_it(tmp_path):
    path = tmp_path / "classes.toml"
    path.write_bytes(b'\xef\xbb\xbfCity = ["Austin "]\r\n["My class"]\r\npatterns = \'\\d+\'\r\n')
    expected = Recognizer("City", ("Austin",)), Recognizer("My class", patterns=(r"\d+",))
    assert read_classes(path) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"", "no class"),
        (b"\xff\xfe[", "not UTF-8"),
        (b"[A]\nkeywords = [win]", "line 2"),
        (b"A = " + b"[" * 5000, "not valid TOML"),
        (b'keywords = ["win"]', "outside any class"),
        (b'[A]\nkeyword = ["win"]', "Did you mean 'keywords'"),
        (b"[A]\nkeywords = [49]", "in quotes"),
        (b"[A]", "is empty"),
        (b"[A]\npatterns = ['(?=x)']", "RE2 syntax"),
        (b"[A]\npatterns = ['(x{1000}){1000}']", "cannot use the pattern"),
        (b'[A]\npatterns = ["\\bwin"]', "single quotes"),
        (b'[A]\nsenses = ["city"]', "city.n.01"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, capfd, content, message):
    path = tmp_path / "classes.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(RapierError, match=message) as caught:
        read_classes(path)
    assert "classes.toml" in str(caught.value) and "\n" not in str(caught.value)
    assert capfd.readouterr().err == ""
