import datetime as dt

import numpy as np
import pytest

from rapier.errors import RapierError
from rapier.labels import Gold, SlotLabels, align, as_written, normalize_template
from rapier.results import Span


def test_values_come_in_the_order_of_the_text_whatever_their_order_and_case():
    text = "Go, Rust and more Go"
    labels = align([text], [{"language": ["rust", "GO", "go"], "city": None}])
    assert labels.slots == ("language",)
    golds = Gold((), ((0, 2), (18, 20))), Gold((), ((4, 8),))
    assert labels.documents == [{"language": SlotLabels(golds, True)}]
    assert labels == align([text], [{"language": ["Go", "Rust"]}])


def test_a_value_inside_a_longer_one_counts_only_if_it_stands_nowhere_else():
    def places(text):
        values = align([text], [{"a": ["C", "C++"]}]).documents[0]["a"].values
        return [gold.occurrences for gold in values]

    assert places("C++ and C") == [((0, 3),), ((8, 9),)]
    assert places("C++ only") == [((0, 1),), ((0, 3),)]


def test_a_missing_value_is_reported_and_leaves_its_slot_incomplete():
    labels = align(["Based in Atlanta, Georgia."], [{"city": ["Atlnta", "Georgia"]}], ids=["a7"])
    assert labels.documents[0]["city"] == SlotLabels((Gold((), ((18, 25),)),), complete=False)
    assert list(map(str, labels.missing)) == [
        'document a7: city "Atlnta" is not in the text; the nearest text is "Atlanta"'
    ]


def test_spans_are_trimmed_and_joined_by_other_occurrences():
    labels = align(["in Rome or rome"], [{"city": "Rome"}], [[Span("city", 2, 8)]])
    assert labels.documents[0]["city"].values == (Gold(((3, 7),), ((3, 7), (11, 15))),)


def test_a_span_may_end_inside_a_token_and_needs_no_template():
    labels = align(["Dr. Smiths talk"], None, [[Span("who", 0, 9)]])
    assert labels.documents[0]["who"] == SlotLabels((Gold(((0, 9),), ((0, 9),)),), True)


def test_slots_can_be_chosen():
    assert align(["a b"], [{"x": "a", "y": "zzz"}], slots=["x"]).missing == []
    with pytest.raises(RapierError, match="no template has the slot 'z'"):
        align(["a b"], [{"x": "a"}], slots=["z"])


def test_a_data_frame_of_templates():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "pay": [1200, None],
            "city": pd.array([None, "Rome"], "string"),
            "day": pd.to_datetime(["2018-12-25", None]),
        },
        index=[5, 9],
    )
    labels = align(pd.Series(["1,200 on 25/12/2018", "Rome"], index=[5, 9]), frame)
    assert [sorted(document) for document in labels.documents] == [["day", "pay"], ["city"]]
    assert labels.missing == []


def test_a_named_series_is_one_slot():
    cities = pytest.importorskip("pandas").Series(["Rome", None], name="city")
    assert align(["in Rome", "x"], cities) == align(["in Rome", "x"], [{"city": "Rome"}, {}])


def test_templates_are_normalized():
    template = {"a": np.array([1, 2]), "b": float("nan"), "c": ["", " x ", None, "x"], "d": "-"}
    assert normalize_template(template) == {"a": [1, 2], "b": [], "c": ["x"], "d": []}


def test_as_written():
    template = {"pay": 9, "day": dt.date(2018, 12, 25), "who": ["o'neil", "Nobody"]}
    assert as_written("O’Neil paid 9.00 on 25/12/2018", template) == {
        "pay": ["9.00"],
        "day": ["25/12/2018"],
        "who": ["O’Neil", "Nobody"],
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("text", [{}]), "texts is a single str"),
        ((["a"], {"x": "a"}), "templates is a single dict"),
        ((["a", "b"], [{}]), "2 texts but 1 templates"),
        (([b"a"], [{}]), "document 0: its text is b'a'"),
        ((["a"], ["a"]), "a template is a dict"),
        ((["a"], [None]), "Give {} for a text that has no values"),
        ((["a"], [{"x": {"y": 1}}]), "slot 'x' has the dict"),
        ((["a"], [{"x": True}]), "slot 'x' has the bool"),
        ((["a"], [{1: "a"}]), "1 is not a slot's name"),
        ((["a"], [{}], [[Span("x", 0, 2)]]), "not within its 1 characters"),
        ((["a b"], [{}], [[Span("x", 1, 2)]]), "only white space"),
        ((["a"], [{}], [[("x", 0, 1)]]), "is not a span"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(RapierError, match=message):
        align(*arguments)
