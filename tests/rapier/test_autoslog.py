import json

import pytest

from rapier import Rapier
from rapier.rules import format_model, format_rule, parse_model

STORIES = {
    "The old bridge was bombed by rebels.": {"target": "old bridge", "perpetrator": "rebels"},
    "A school was bombed on Monday.": {"target": "school"},
    "The hotel was bombed by guerrillas.": {"target": "hotel", "perpetrator": "guerrillas"},
    "Rebels took the tower.": {"target": "tower", "perpetrator": "Rebels"},
    "The plan was bombed.": {},
    **{f"The mayor took the {what}.": {} for what in ("house", "hall", "office", "stadium")},
}


def fit(stories=STORIES, case=str, **settings):
    return Rapier(method="autoslog", **settings).fit(map(case, stories), stories.values())


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_a_node_has_a_trigger_and_a_class(case):
    texts = ["The small church was bombed by rebels.", "The idea was bombed."]
    found = fit(case=case).predict(map(case, texts))
    assert found == [{"target": [case("small church")], "perpetrator": [case("rebels")]}, {}]


def test_imprecise_nodes_are_dropped():
    (rule,) = fit().model_["target"].rules
    head = '[class=target_noun subject_of="be bombed"]'
    assert format_rule(rule) == f"75% <[chunk=modifier]{{0,9}} {head}>"
    assert rule.note == "3 right, 0 wrong"


def test_one_example_is_enough_for_a_node_without_a_class():
    model = fit({"The judge was kidnapped.": {"victim": "judge"}})
    assert model.predict(["A young doctor was kidnapped."]) == [{"victim": ["young doctor"]}]


def test_the_model_is_ordinary_and_does_not_depend_on_order():
    model = fit().model_
    assert parse_model(format_model(model)) == model
    backwards = fit(dict(reversed(STORIES.items()))).model_
    assert all(backwards[target.name] == target for target in model.targets)
    assert set(backwards.classes) == set(model.classes)


def test_texts_without_clauses_give_no_rules():
    assert fit({"12": {"number": "12"}}).predict(["13"]) == [{}]


def test_sample_incidents(datasets):
    train, test = (
        [json.loads(line) for line in (datasets / "incidents" / name).read_bytes().splitlines()]
        for name in ("train.jsonl", "test.jsonl")
    )
    stories = {story["text"]: story["fields"] for story in train}
    assert fit(stories).score([s["text"] for s in test], [s["fields"] for s in test]) > 0.5
    assert {len(target.rules) for target in fit(stories, max_rules=2).model_.targets} == {2}
