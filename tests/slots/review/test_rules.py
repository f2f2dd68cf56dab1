import re

import pytest

from rapier.rules import format_rule, parse_model

GIVEN = parse_model("rapier-rules 1\nslot speaker\n  90% [word=who] [] <[]>\n  80% <[word=all]>")
SHORT, ALL = (format_rule(rule) for rule in GIVEN["speaker"].rules)
WHOLE = "90% [word=who] [] <[] []>"


def rules_of(review):
    return [
        format_rule(rule) for rule in parse_model(review.export("model.rules"))["speaker"].rules
    ]


def text_of(html):
    return re.sub("<[^>]*>", "", html)


def test_a_preview_shows_what_would_change_and_saves_nothing(start, talks):
    review = start(talks, model=GIVEN)
    review.answer(talks[0])
    preview = text_of(review.post("rules/preview", target="speaker", old=SHORT, new=WHOLE)["html"])
    assert "18 more, 18 fewer in 18 documents. F1 on the 1 labelled: 0% → 67%" in preview
    assert rules_of(review) == [SHORT, ALL]


def test_edits_outlast_training_and_a_restart_and_can_be_undone(start, talks):
    review = start(talks, model=GIVEN)
    review.edit("speaker", SHORT, WHOLE)
    change = review.edit("speaker", ALL, f"off {ALL}")
    edited = [f"off {SHORT}", f"keep {WHOLE}", f"off {ALL}"]
    assert rules_of(review) == edited
    assert review.suggested(talks[0]) == {"speaker": ["Ada Byron"]}

    review = start(talks)
    review.post("slots", names=["speaker"], version=0)
    review.answer(talks[0])
    review.learned()
    assert rules_of(review)[:3] == edited
    review.post("undo", **change)
    assert f"off {ALL}" not in rules_of(review)


def test_turning_on_and_removing_leave_no_trace(start, talks):
    review = start(talks, model=GIVEN)
    review.edit("speaker", ALL, f"off {ALL}")
    review.edit("speaker", f"off {ALL}", ALL)
    review.edit("speaker", None, "never <[word=ada]>")
    review.edit("speaker", "never <[word=ada]>", None)
    assert rules_of(review) == [SHORT, ALL]


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("<[word=a]", "Column 10"),
        ("<[wrod=a]>", "word"),
        ("<[class=Nothing]>", "Unknown class"),
        ("<a: []> <b: []>", "one <filler>"),
        (None, "no rule"),
    ],
)
def test_a_bad_rule_is_explained(start, talks, rule, problem):
    review = start(talks, model=GIVEN)
    assert problem in review.edit("speaker", None, rule, 400)["error"]
    assert review.get("history") == []


def test_a_stale_list_of_rules_cannot_be_saved_over(start, talks):
    review = start(talks, model=GIVEN)
    review.edit("speaker", SHORT, WHOLE)
    review.post("rules", 409, target="speaker", old=SHORT, new=None, version=0)
