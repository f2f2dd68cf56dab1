import attrs

from rapier.rules import parse_model
from slots.formats import Record

MODEL = parse_model(
    """rapier-rules 1
    relation Beat(winner, loser)
      80% <winner: [kind=capital]> [kind=lower] <loser: [kind=capital]>  # 4 right, 0 wrong
    """
)
GAMES = [
    Record(f"g{n}", f"🏈 Dallas {verb} Miami.") for n, verb in enumerate(["beat", "met", "hosts"])
]


def reply(review, question, verdict, status=200):
    return review.post(
        "question", status, key=question["key"], version=question["version"], verdict=verdict
    )


def confidence(review):
    return parse_model(review.export("model.rules"))["Beat"].rules[0].confidence


def test_answers_change_the_model_outlast_a_restart_and_can_be_undone(start):
    review = start(GAMES, model=MODEL)
    first = review.get("question")
    assert "<mark>Dallas<small>winner</small></mark>" in first["sentence"]
    reply(review, first, "error")
    reply(review, first, "correct", 409)
    after_one = confidence(review)
    second = review.get("question")
    change = reply(review, second, "error")
    assert confidence(review) < after_one < 0.8

    review = start(GAMES, model=MODEL)
    assert review.get("state")["answered"] == 2
    third = review.get("question")
    assert len({question["id"] for question in (first, second, third)}) == 3
    review.post("undo", **change)
    assert confidence(review) == after_one
    for _ in range(2):
        reply(review, review.get("question", relation="Beat"), "ignore")
    assert review.get("question") is None

    other = start(GAMES, model=attrs.evolve(MODEL, comments=("Another.",)))
    assert other.workspace.remarks() == ["3 answers about another model, not used here"]


def test_rules_of_relations_are_shown_and_edited(start):
    review = start(GAMES, model=MODEL)
    assert review.get("relations/0")["relations"][0]["args"][0] == {
        "slot": "winner",
        "start": 2,
        "end": 8,
    }
    assert "<mark>Miami<small>loser" in review.get("rules", target="Beat")["html"]
    stale = review.get("question")
    never = "never <winner: []> [word=met] <loser: []>"
    assert "0 more, 1 fewer" in review.post("rules/preview", target="Beat", new=never)["html"]
    review.edit("Beat", None, never)
    reply(review, stale, "correct", 409)
    reply(review, review.get("question"), "correct")
    assert review.get("relations/1")["relations"] == []
    assert review.export("results.csv").count("winner") == 2
