import pytest

from rapier.rules import format_model, parse_model
from slots.formats import read_labelled
from slots.relations import RelationMapper


def bombing(target, perpetrator):
    text = f"The {target} was bombed by {perpetrator}."
    return text, [{"type": "Bombing", "args": {"target": target, "perpetrator": perpetrator}}]


def events(mapper, text):
    return [{k: a.text for k, a in r.args.items()} for r in mapper.extract([text])[0]]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_the_parliament_rule_is_learned_up_wordnet(case):
    examples = [
        bombing("old hotel", "guerrillas"),
        bombing("bridge", "Abu Nidal"),
        bombing("radio tower", "masked rebels"),
        ("The audition was bombed by the actor.", []),
    ]
    texts, relations = zip(*examples, strict=True)
    mapper = RelationMapper(method="frames").fit(map(case, texts), relations)
    rules = format_model(mapper.model_)
    assert '[class=structure.n.01 subject_of="be bombed"]' in rules
    expected = {"target": case("Parliament building"), "perpetrator": case("Carlos")}
    assert events(mapper, case("The Parliament building was bombed by Carlos.")) == [expected]
    assert events(mapper, case("The exam was bombed by Carlos.")) == []


def test_one_rule_fills_three_slots_and_gives_one_record_an_event():
    rows = [("Rebels", "mayor", "grenade"), ("Soldiers", "priest", "rifle")]
    texts = [f"{a} killed the {b} with a {c}." for a, b, c in rows]
    roles = ("perpetrator", "victim", "weapon")
    relations = [[{"type": "Kill", "args": dict(zip(roles, row, strict=True))}] for row in rows]
    mapper = RelationMapper(method="frames").fit(texts * 2, relations * 2)
    assert any(len(rule.captures) == 3 for rule in mapper.model_["Kill"].rules)
    assert len(events(mapper, " ".join(texts))) == 2
    assert events(mapper, texts[1]) == [dict(zip(roles, rows[1], strict=True))]


@pytest.mark.parametrize("method", ["frames", "weighted"])
def test_events_with_absent_arguments(datasets, method):
    train, test = (read_labelled(datasets / "incidents" / f"{n}.jsonl") for n in ("train", "test"))
    mapper = RelationMapper(method=method).fit(
        [r.text for r in train], [r.relations for r in train]
    )
    assert mapper.model_["Attack"].settings["filled"] == range(2, 4)
    assert mapper.score([r.text for r in test], [r.relations for r in test]) >= 0.5
    assert parse_model(format_model(mapper.model_)) == mapper.model_


def test_many_examples_give_a_check_of_an_arguments_senses():
    places = [
        "hotel",
        "bridge",
        "tower",
        "house",
        "church",
        "school",
        "factory",
        "museum",
        "library",
        "barracks",
    ]
    kinds = ["old", "new", "big", "small"]
    examples = [bombing(f"{kind} {place}", "rebels") for place in places for kind in kinds]
    mapper = RelationMapper().fit(*zip(*examples, strict=True))
    assert "never <target: []* [known=word class!=" in format_model(mapper.model_)
    assert events(mapper, "The old castle was bombed by rebels.")
    assert not events(mapper, "The old idea was bombed by rebels.")


def test_heads_that_wordnet_lacks_become_a_list_of_words():
    places = ["old hotel", "bridge", "radio tower", "church", "school"]
    kinds = zip(places, ["local", "armed", "new", "small", "urban"], strict=True)
    examples = [bombing(p, f"{kind} {group}") for p, kind in kinds for group in ("xyzq", "qrst")]
    examples += [(f"The {place} was bombed by the air force.", []) for place in places]
    examples += [(f"The {place} was bombed by Zork.", []) for place in places]
    mapper = RelationMapper(method="frames").fit(*zip(*examples, strict=True))
    assert "[word=qrst|xyzq " in format_model(mapper.model_)
    assert events(mapper, "The bridge was bombed by rural qrst.")
    assert not events(mapper, "The bridge was bombed by the navy.")
