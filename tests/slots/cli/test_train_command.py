import json
from pathlib import Path

import pytest
from commands import rapier, write_lines

TOWNS = ["Austin", "Boston", "Denver", "Reno", "Tulsa", "Omaha", "Salem", "Tampa", "Boise", "Yuma"]
RECORDS = [
    {
        "id": town,
        "text": f"Offices in {town}, paying ${n + 50}.",
        "fields": {"city": town, "pay": n + 50},
    }
    for n, town in enumerate(TOWNS)
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(Path("data.jsonl"), RECORDS)


def train(*options):
    return rapier("train", "data.jsonl", "-o", "m.rules", *options)


def filled(text):
    Path("new.txt").write_text(text)
    return rapier("extract", "m.rules", "new.txt").records[0]["fields"]


@pytest.mark.parametrize("method", ["weighted", "classic"])
def test_a_trained_model_fills_an_unseen_document(method):
    ran = train("--method", method)
    assert (ran.status, ran.err) == (0, "")
    assert ("precision" in ran.out and "cross-validated" in ran.out) == (method == "weighted")
    assert filled("Offices in Fargo, paying $75.") == {"city": ["Fargo"], "pay": ["75"]}


def test_one_document_gives_no_scores():
    write_lines(Path("data.jsonl"), RECORDS[:1])
    ran = train()
    assert ran.status == 0 and "%" not in ran.out


def test_a_model_among_the_data_to_evaluate_is_refused():
    train()
    assert rapier("evaluate", "m.rules", "data.jsonl").failed_with("--model")


def test_slots_and_features_limit_what_is_learned():
    train("--method", "classic", "--slots", "city", "--features", "word")
    rules = Path("m.rules").read_text()
    assert "slot city" in rules and "slot pay" not in rules and "tag=" not in rules


def test_hand_written_rules_are_kept_until_fresh():
    train("--slots", "city")
    with Path("m.rules").open("a") as model:
        model.write("  always <[word=remote]>\n")
    Path("other.rules").write_text(Path("m.rules").read_text())
    assert "Kept 1 hand-written rule" in train("--slots", "city").err
    assert "remote" in filled("Offices are remote.")["city"]
    assert train("--fresh").err == ""
    assert "remote" not in Path("m.rules").read_text()
    assert "from other.rules" in train("--keep", "other.rules").err


def test_missing_values_are_plain_warnings_and_a_long_list_is_cut():
    lost = [
        {"id": n, "text": "Offices in Atlanta.", "fields": {"city": "Atlanda"}} for n in range(14)
    ]
    write_lines(Path("data.jsonl"), RECORDS + lost)
    ran = train("--method", "classic")
    lines = ran.err.splitlines()
    assert ran.status == 0 and len(lines) == 11
    assert lines[0].startswith('warning: document 0: city "Atlanda"') and "Atlanta" in lines[0]
    assert lines[-1].startswith("4 more")


@pytest.mark.parametrize(
    ("lines", "options", "words"),
    [
        ([], [], "no records"),
        ([{"text": "No labels."}], [], "no labels"),
        ([RECORDS[0], "{broken"], [], "data.jsonl:2"),
        (RECORDS, ["--method", "neural"], "classic"),
        (RECORDS, ["--features", "colour"], "shape"),
        (RECORDS, ["--max-rules", "0"], "--max-rules"),
    ],
)
def test_a_failure_is_one_line_and_leaves_the_model(lines, options, words):
    Path("m.rules").write_text(before := "rapier-rules 1\nslot city\n")
    write_lines(Path("data.jsonl"), lines)
    assert train(*options).failed_with(words)
    assert Path("m.rules").read_text() == before


def test_only_a_model_is_replaced_unasked_and_data_never():
    Path("m.rules").write_text("Some notes of mine.")
    assert train().failed_with("--fresh")
    write_lines(Path("more.jsonl"), RECORDS)
    assert rapier("train", "data.jsonl", "-o", "data.jsonl", "--fresh").failed_with("an input")
    assert rapier("train", "data.jsonl", "-o", "more.jsonl", "--fresh").failed_with("labelled")
    assert rapier("train", "data.jsonl", "-o", "none/m.rules").failed_with("does not exist")


def test_relations_go_through_every_command(datasets):
    assert "GameWinner" in rapier("train", datasets / "nfl/train.jsonl", "-o", "m.rules").out
    test = datasets / "nfl/test.jsonl"
    found = [
        r for record in rapier("extract", "m.rules", test).records for r in record["relations"]
    ]
    scores = json.loads(rapier("evaluate", test, "--model", "m.rules", "--json").out)
    assert scores["total"]["right"] + scores["total"]["spurious"] == len(found)
    assert scores["slots"]["GameWinner"]["f1"] > 0.3
    assert "GameWinner: game=" in rapier("explain", "m.rules", test).out
    assert "team=" in rapier("evaluate", test, "--model", "m.rules", "--mistakes").out


def test_relations_come_before_fields_unless_slots_name_fields(datasets):
    arguments = ("train", datasets / "incidents/train.jsonl", "-o", "m.rules", "--method=classic")
    assert "--slots perpetrator,target,victim" in rapier(*arguments).err
    assert "\nrelation Attack" in Path("m.rules").read_text()
    rapier(*arguments, "--slots", "victim")
    assert "\nrelation " not in Path("m.rules").read_text()


def test_another_tools_tuples_can_stand_in_for_ours(datasets):
    data = datasets / "nfl/train.jsonl"
    rapier("tuples", data, "-o", "tuples.tsv")
    assert rapier("train", data, "-o", "m.rules", "--tuples", "tuples.tsv").status == 0
    ran = rapier("extract", "m.rules", data, "--tuples", "tuples.tsv")
    assert len(ran.records) == 40 and any(record["relations"] for record in ran.records)
    assert rapier("extract", "m.rules", data, "--tuples", "none.tsv").failed_with("none.tsv")
