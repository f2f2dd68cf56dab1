import io

import pytest

from rapier.errors import RapierError
from rapier.rules import format_model, parse_model, parse_rule
from rapier.storage import read_model
from slots.cli import main
from slots.relations import RelationMapper
from slots.relations.active import Session, priority
from slots.relations.lessons import tally

MODEL = """rapier-rules 1
class Team keywords=Jets|Rams|Bears|Lions
relation Beats(winner: [class=Team], loser: [class=Team])  threshold=0.5
  75% <winner: []+> []{1,3} <loser: []+> if between has [word=beat]  # 3 right, 0 wrong
  66.7% <winner: []+> []{1,3} <loser: []+> if between has [word=beat] and between has [word=may]  # 2 right, 0 wrong
  50% <winner: []+> []{1,3} <loser: []+>  # 3 right, 2 wrong
"""  # noqa: E501
POOL = ["It rained. The Jets may beat the Rams. Or not.", "The Bears beat the Lions."]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [("9 right, 0 wrong", 0.9), ("19 right, 1 wrong", 19 / 21 - 0.5), ("99 right, 0 wrong", 0.04)],
)
def test_priority_is_confidence_less_saturation_and_constraints(counts, expected):
    rule = parse_rule(f"50% <a: [word=x]> <b: []> if left has [word=y] # {counts}")
    assert priority(rule) == pytest.approx(expected - 2 / 20)


def test_an_answer_updates_the_rule_and_its_specialisations_once():
    session = Session(parse_model(MODEL), POOL, ["a", "b"])
    choice = session.choose()
    questions = {question.id: question for question in session.questions(choice)}
    assert choice.name == "Beats.1" and questions.keys() == {"a", "b"}
    assert POOL[0][slice(*questions["a"].sentence)] == "The Jets may beat the Rams."
    session.answer(questions["a"], "error")
    session.answer(questions["a"], "error")
    rules = session.answer(questions["b"], "correct")["Beats"].rules
    assert list(map(tally, rules)) == [(4, 1), (2, 1), (3, 2)]
    assert [rule.confidence for rule in rules] == [0.667, 0.5, 0.5]
    assert session.choose() is None


def test_work_resumes_from_the_saved_model_with_the_pool_in_any_order():
    session = Session(parse_model(MODEL), POOL)
    first = session.questions(session.choose(), 1)[0]
    model = parse_model(format_model(session.answer(first, "ignore")))
    assert model == parse_model(MODEL)
    resumed = Session(model, POOL[::-1])
    assert resumed.answered == 1
    assert [q.text for q in resumed.questions(resumed.choose())] == list({*POOL} - {first.text})


@pytest.mark.parametrize(("verdict", "sign"), [("correct", 1), ("error", -1)])
def test_an_answer_moves_a_weighted_model_its_way(mappers, verdict, sign):
    text = "The Jets hope for a win against Miami."
    session = Session(mappers["weighted"].model_, [text])
    question = session.questions(session.choose("GameLoser"), 1)[0]
    mapper = RelationMapper.from_model(session.answer(question, verdict))
    found = mapper.set_params(min_confidence=0).extract([text])[0]
    after = next(r for r in found if (r.type, r.args) == ("GameLoser", question.relation.args))
    assert sign * (after.confidence - question.relation.confidence) > 0


def test_bad_requests():
    with pytest.raises(RapierError, match="Unknown relation 'Wins'"):
        Session(parse_model(MODEL), POOL).choose("Wins")
    with pytest.raises(RapierError, match="fills templates"):
        Session(parse_model("rapier-rules 1\nslot a"), POOL)
    assert Session(parse_model(MODEL), []).choose() is None


@pytest.fixture
def command(tmp_path):
    (tmp_path / "m.rules").write_text(MODEL)
    for number, text in enumerate(POOL):
        (tmp_path / f"{number}.txt").write_text(text)
    return ["ask", str(tmp_path / "m.rules"), str(tmp_path / "*.txt")]


def test_the_command_saves_each_answer_and_goes_on_later(command, monkeypatch, capsys):
    for typed, total in ("what\nC\n", 1), ("q\n", 1), ("e\ne\n", 2):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert main(command) == 0
        assert len(read_model(command[1]).comments) == total
    assert tally(read_model(command[1])["Beats"].rules[0]) == (4, 1)
    printed = capsys.readouterr()
    assert "The [Bears] beat the [Lions]." in printed.out and "Give more texts" in printed.err


def test_the_command_never_overwrites_an_edit_made_meanwhile(command, monkeypatch, tmp_path):
    edited = MODEL.replace("75%", "never")
    monkeypatch.setattr(
        "builtins.input", lambda prompt: (tmp_path / "m.rules").write_text(edited) and "c"
    )
    assert main(command) == 1
    assert (tmp_path / "m.rules").read_text() == edited
