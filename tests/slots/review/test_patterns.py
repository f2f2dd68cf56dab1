from rapier import Rapier
from rapier.rules import parse_model
from slots.formats import Record

NAMES = ["The mayor", "A judge", "The bishop", "A farmer"]
STORIES = [
    *(
        Record(name, f"{name} was kidnapped. Rebels bombed a bridge.", relevant=True)
        for name in NAMES
    ),
    Record("more", "The consul was kidnapped.", relevant=True),
    *(Record(name.lower(), f"{name} opened a school.", relevant=False) for name in NAMES),
]


def test_a_kept_pattern_becomes_a_rule_and_a_rejected_one_does_not_return(start):
    review = start(STORIES, labelled=True, slots=["victim"])
    assert "patterns" in review.get("state")["views"]
    waiting = review.get("patterns")
    first, second = (pattern["label"] for pattern in waiting["patterns"][:2])
    assert first == "<subj> be kidnapped"
    assert "<mark>The mayor</mark>" in waiting["examples"]
    assert (
        "no class"
        in review.post("patterns", 400, label=first, slot="victim", classes="qqq")["error"]
    )
    review.post("patterns", label=first, slot="victim", classes="person")
    review.post("patterns", 409, label=first, slot=None)
    change = review.post("patterns", label=second, slot=None)

    review = start(STORIES, labelled=True, slots=["victim"])
    assert review.get("patterns")["left"] == waiting["left"] - 2
    model = Rapier.from_model(parse_model(review.export("model.rules")))
    found = model.predict(["A nurse was kidnapped.", "A truck was kidnapped."])
    assert [list(template) for template in found] == [["victim"], []]
    review.post("undo", **change)
    assert review.get("patterns")["patterns"][0]["label"] == second


def test_texts_without_marks_have_no_such_view(start):
    assert "patterns" not in start(STORIES).get("state")["views"]
