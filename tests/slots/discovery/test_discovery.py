import io
import json
import math

import pytest

from rapier import Rapier
from rapier.errors import RapierError
from rapier.rules import format_model, format_rule, parse_model
from rapier.storage import read_model
from slots.cli import main
from slots.discovery import Bootstrap, Survey, answered, keep, new_model, reject, seeded

ATTACKS = [
    *["The mayor was kidnapped. Rebels demanded a ransom."] * 4,
    *["Gunmen demanded money. A bomb exploded."] * 3,
    "A mine exploded.",
]
OTHERS = ["Prices rose. The bank cut rates."] * 30 + ["A boiler exploded."]
TEXTS, MARKS = ATTACKS + OTHERS, [True] * len(ATTACKS) + [False] * len(OTHERS)


@pytest.fixture(scope="module")
def survey():
    return Survey(TEXTS)


@pytest.fixture(scope="module")
def ranked(survey):
    return {pattern.label: pattern for pattern in survey.rank(MARKS)}


@pytest.fixture
def discover(tmp_path, monkeypatch):
    source = tmp_path / "texts.jsonl"
    lines = (json.dumps({"text": t, "relevant": m}) for t, m in zip(TEXTS, MARKS, strict=True))
    source.write_text("\n".join(lines))

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return main(["discover", str(source), *map(str, arguments)])

    return run


def test_ranking_is_relevance_rate_times_log_frequency(ranked):
    assert list(ranked) == [
        "demand <obj>",
        "<subj> demand",
        "<subj> be kidnapped",
        "<subj> explode",
    ]
    assert ranked["<subj> explode"].score == pytest.approx(4 / 5 * math.log2(5))


def test_ranking_needs_both_kinds_of_text(survey):
    with pytest.raises(RapierError, match="relevant and irrelevant"):
        survey.rank([True] * len(TEXTS))


def test_examples_are_whole_phrases_in_their_sentences(survey, ranked):
    document, start, end, (first, last) = survey.examples(ranked["<subj> explode"])[0]
    assert (TEXTS[document][start:end], TEXTS[document][first:last]) == (
        "A bomb",
        "A bomb exploded.",
    )


def test_verdicts_survive_in_the_model_file(ranked):
    model = parse_model(format_model(reject(new_model(), ranked["demand <obj>"])))
    model = keep(model, ranked["<subj> be kidnapped"], "victim", ["person", "name"])
    model = parse_model(format_model(model))
    assert answered(model) == {"demand <obj>", "<subj> be kidnapped"}
    texts = ["Ilsa Dravenko was kidnapped.", "A nurse was kidnapped.", "The idea was kidnapped."]
    found = Rapier.from_model(model).predict(texts)
    assert found == [{"victim": ["Ilsa Dravenko"]}, {"victim": ["nurse"]}, {}]


@pytest.mark.parametrize(
    ("seed", "slot", "rule"),
    [
        ("victim: <subj> was kidnapped", "victim", 'subject_of="be kidnapped"]>'),
        ("<x> Exploded", "relevant", "subject_of=explode]>"),
        ("demanded <dobj>", "relevant", "object_of=demand]>"),
        ('<[word=":"]>', "relevant", '<[word=":"]>'),
        ("weapon: <[word=bomb]>", "weapon", "<[word=bomb]>"),
    ],
)
def test_seeds_are_patterns_or_rules(survey, seed, slot, rule):
    (target,) = seeded(new_model(), [seed], survey).targets
    assert target.name == slot
    assert format_rule(target.rules[0]).endswith(rule)


def test_exdisco_reaches_texts_that_the_seed_does_not(survey):
    growth = Bootstrap(survey, seeded(new_model(), ["<subj> was kidnapped"], survey))
    assert growth.relevant.sum() == 4
    (best,) = growth.candidates()
    assert best.score == pytest.approx(4 / 7 * math.log(4))
    growth.run()
    found = Rapier.from_model(growth.model).predict(TEXTS)
    assert list(map(bool, found)) == growth.relevant.tolist()
    assert growth.relevant[:7].all()
    assert not growth.relevant[8:-1].any()


def test_the_command_lists_without_an_output(discover, capsys):
    assert discover("--top", 1) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[:3] == ["demand", "<obj>", "7"]


def test_the_command_saves_answers_and_resumes(discover, tmp_path, capsys):
    path = tmp_path / "found.rules"
    assert discover("-o", path, typed='\ny\nwho zzzq\n"who did it" person\n') == 0
    assert "no class 'zzzq'" in capsys.readouterr().err
    assert discover("-o", path, typed="victim\nq\n") == 0
    assert "demand <obj>" not in capsys.readouterr().out
    assert [target.name for target in read_model(path).targets] == ["who did it", "victim"]


def test_the_command_grows_seeds_alone_or_by_asking(discover, tmp_path):
    seed = ("--seed-rule", "victim: <subj> was kidnapped")
    assert discover(*seed, "-o", tmp_path / "alone.rules") == 0
    assert read_model(tmp_path / "alone.rules")["relevant"].rules
    assert discover(*seed, "-o", tmp_path / "asked.rules", "--ask", typed="n\nperpetrator\n") == 0
    assert [t.name for t in read_model(tmp_path / "asked.rules").targets] == [
        "victim",
        "perpetrator",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seed-rule", "<subj> was eaten"], "No text has the seed"),
        (["--seed-rule", "<[word=zebra]>"], "match no text"),
        (["--seed-rule", "kidnapped"], "neither a pattern"),
        (["--ask"], "Give -o a file"),
    ],
)
def test_bad_requests_name_the_cause(discover, capsys, arguments, message):
    assert discover(*arguments) == 1
    assert message in capsys.readouterr().err


def test_the_command_replaces_only_a_model(discover, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Mine.")
    assert discover("-o", path, typed="victim\n") == 1
    assert path.read_text() == "Mine."
