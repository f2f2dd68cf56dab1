import csv
import io
import json

import attrs
import pytest

from rapier.rules import parse_model
from slots.formats import Record, read_labelled
from slots.review.learning import FEWEST_TO_REPLACE
from slots.review.pool import key_of

SLOTS = ("speaker", "room")


def test_answers_teach_the_model_and_outlast_a_restart(start, talks):
    review = start(talks)
    review.post("slots", names=SLOTS, version=0)
    for talk in talks[:5]:
        review.answer(talk)
    state = review.learned()
    assert (state["labelled"], state["learnedFrom"]) == (5, 5)
    assert all(slot["f1"] > 0.5 for slot in state["targets"])
    assert review.suggested(talks[5]) == talks[5].fields
    assert review.post("next")["id"] in {talk.id for talk in talks[5:]}

    renamed = [attrs.evolve(talk, id=f"new-{talk.id}") for talk in reversed(talks[1:])]
    review = start(renamed)
    assert review.get("state")["labelled"] == 5  # With the answer whose file has gone.
    assert review.suggested(talks[5]) == talks[5].fields  # Before it has learned again.


def test_the_next_document_is_one_unlike_those_that_are_labelled(start, talks):
    odd = Record("odd", "Today Edsger Dijkstra speaks in Newell 7.\nWho: anyone at all")
    review = start([*talks[:8], *(Record(t.id, t.text) for t in talks[8:]), odd], labelled=True)
    review.learned()
    assert review.post("next")["id"] == "odd"


def test_every_document_comes_once_and_undo_brings_one_back(start, talks):
    review = start(
        [*talks[:3], attrs.evolve(talks[0], id="copy"), Record("blank", " ")], slots=SLOTS
    )
    seen = []
    while shown := review.post("next"):
        seen.append(shown["id"])
        change = review.post(f"documents/{shown['key']}", spans=None, version=0)["change"]
    assert sorted(seen) == ["talk-0", "talk-1", "talk-2"]
    assert review.post("undo", change=change)["document"] == review.post("next")["key"]


def test_two_tabs_do_not_overwrite_each_other(start, talks):
    review = start(talks, slots=SLOTS)
    first = review.answer(talks[0])["change"]
    assert "another tab" in review.answer(talks[0], 409, version=0)["error"]
    review.answer(talks[0])
    review.post("undo", 409, change=first)
    review.post("slots", names=[*SLOTS, "time"], version=0)
    review.post("slots", 409, names=[*SLOTS, "topic"], version=0)


def test_a_slot_named_later_does_not_count_as_empty_in_earlier_answers(start, talks):
    review = start(talks)
    version = review.post("slots", names=["speaker"], version=0)["change"]
    for talk in talks[:12]:
        review.answer(talk)
    review.post("slots", names=SLOTS, version=version)
    for talk in talks[12:17]:
        review.answer(talk)
    review.learned()
    assert review.suggested(talks[0])["room"] == talks[0].fields["room"]
    assert review.document(talks[0])["answered"] == ["speaker"]
    assert len(list(review.workspace.pool.waiting())) == 13


def test_renaming_a_slot_takes_its_labels_and_rules_along(start, talks):
    review = start(talks)
    version = review.post("slots", names=SLOTS, version=0)["change"]
    review.answer(talks[0])
    review.edit("room", None, "<[word=all]>")
    change = review.post(
        "slots", names=["speaker", "place"], renamed={"room": "place"}, version=version
    )
    assert json.loads(review.export("labels.jsonl"))["fields"]["place"] == ["Wean 5409"]
    assert parse_model(review.export("model.rules"))["place"].rules[0].by_hand
    review.post("undo", **change)
    assert json.loads(review.export("labels.jsonl"))["fields"] == talks[0].fields


@pytest.mark.parametrize("names", [["a", "A"], [""], ["a\nb"], ["x" * 101], ["-"]])
def test_bad_names_are_refused(start, talks, names):
    assert "slot" in start(talks).post("slots", 400, names=names, version=0)["error"]


@pytest.mark.parametrize("place", [(3, 3), (-1, 2), (0, 999), (1, 2)])
def test_spans_that_hold_no_text_are_refused(start, talks, place):
    review = start(talks, slots=SLOTS)
    spans = [{"slot": "room", "start": place[0], "end": place[1]}]
    review.post(f"documents/{key_of(talks[0].text)}", 400, spans=spans, slots=SLOTS, version=0)
    assert review.get("history") == []


@pytest.mark.filterwarnings("ignore::rapier.RapierWarning")
def test_labels_from_the_data_are_shown_in_place(start, talks):
    talk = attrs.evolve(talks[0], fields={"speaker": ["ada byron"], "room": ["Nowhere"]})
    review = start([talk], labelled=True)
    shown = review.document(talk)
    assert [talk.text[s["start"] : s["end"]] for s in shown["spans"]] == ["Ada Byron"]
    assert shown["missing"] == ["room “Nowhere”"]
    review.post("slots", 400, names=["speaker"], version=0)
    review.learned()


def test_a_given_model_stands_until_the_answers_teach_a_better_one(start, talks):
    given = parse_model(
        "rapier-rules 1\nslot speaker\n  90% [word=who] [] <[] []>\nslot room\n  90% <[word=talk]>"
    )
    review = start(talks, model=given)
    for talk in talks[: FEWEST_TO_REPLACE - 1]:
        review.answer(talk)
    assert [(t["given"], t["f1"]) for t in review.learned()["targets"]] == [(True, 1), (True, 0)]
    review.answer(talks[FEWEST_TO_REPLACE])
    assert [target["given"] for target in review.learned()["targets"]] == [True, False]
    assert review.suggested(talks[-1]) == talks[-1].fields


def test_exports(start, talks, tmp_path):
    review = start(talks, slots=SLOTS)
    corrected = attrs.evolve(talks[6], fields={"speaker": ["Ada Byron"], "room": []})
    for talk in (*talks[:6], corrected):
        review.answer(talk)
    review.learned()
    (tmp_path / "labels.jsonl").write_text(review.export("labels.jsonl"), encoding="utf-8")
    first = read_labelled(tmp_path / "labels.jsonl")[0]
    assert (first.text, first.fields) == (talks[0].text, talks[0].fields)
    assert [first.text[span.start : span.end] for span in first.spans] == ["Ada Byron", "Wean 5409"]
    assert [target.name for target in parse_model(review.export("model.rules")).targets] == list(
        SLOTS
    )
    rows = list(csv.DictReader(io.StringIO(review.export("results.csv"))))
    assert [row["speaker"] for row in rows] == [talk.fields["speaker"][0] for talk in talks]
    assert rows[6]["room"] in ("", "-")
