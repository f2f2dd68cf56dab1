import json
import subprocess
import sys
from pathlib import Path

import pytest
from commands import RULES, rapier, write_lines


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.rules").write_text(RULES)
    records = [
        {
            "id": "a",
            "text": "Based in Austin, for $90.",
            "fields": {"city": "AUSTIN", "salary": "$90"},
        },
        {"id": "b", "text": "Work in Dallas now.", "fields": {"city": "Dallas"}},
        {"id": "c", "text": "Skilled in Java, and more.", "fields": {}},
        {"id": "d", "text": "Unlabelled, in Reno, so skipped."},
    ]
    write_lines(Path("data.jsonl"), records)


def test_scores_by_slot():
    ran = rapier("evaluate", "data.jsonl", "--model", "m.rules")
    rows = {line.split()[0]: line.split()[1:] for line in ran.out.splitlines()}
    assert rows["city"] == ["50.0%", "50.0%", "50.0%", "1", "1", "1"]
    assert rows["mean"] == ["75.0%"]
    assert "1 unlabelled" in ran.err


def test_json_with_mistakes():
    report = json.loads(
        rapier("evaluate", "data.jsonl", "-m", "m.rules", "--json", "--mistakes").out
    )
    assert (report["documents"], report["f1"], report["slots"]["salary"]["right"]) == (3, 0.75, 1)
    assert [(m["id"], m["kind"], m["text"], m["start"]) for m in report["mistakes"]] == [
        ("b", "missed", "Dallas", 8),
        ("c", "spurious", "Java", 11),
    ]


def test_mistakes_name_their_rules():
    out = rapier("evaluate", "data.jsonl", "-m", "m.rules", "--mistakes").out
    assert "c\n  spurious  city: Java  (82%, city.2, city.1)\n" in out


def test_without_a_model_it_cross_validates_and_reports(datasets):
    options = ("--slots", "stime", "--folds", 2, "--report", "r.html")
    report = json.loads(rapier("evaluate", datasets / "seminars", "--json", *options).out)
    assert report["cross_validated"] and list(report["slots"]) == ["stime"]
    assert 0.4 < report["f1"] <= 1
    assert "stime.1" in Path("r.html").read_text("utf-8")


def test_data_or_options_that_do_not_suit_the_model_are_refused():
    write_lines(Path("other.jsonl"), [{"text": "At 3 pm.", "fields": {"time": "3 pm"}}])
    assert rapier("evaluate", "other.jsonl", "-m", "m.rules").failed_with("labels are for time")
    assert rapier("evaluate", "data.jsonl", "-m", "m.rules", "--folds", 3).failed_with("--folds")
    assert rapier("evaluate", "other.jsonl").failed_with("Label more")


def test_explain_shows_context_points_and_the_runner_up():
    lines = rapier("explain", "m.rules", "data.jsonl", "--id", "a", "--id", "b").out.splitlines()
    assert [" ".join(line.split()) for line in lines[:6]] == [
        "a",
        "city: Austin (82%, +1.5 points)",
        "Based in [Austin], for $90.",
        '+2.50 city.2 <[kind=capital]> [word=","]',
        "+2.00 city.1 [word=in] <[kind=capital]>",
        "-3.00 the bias",
    ]
    assert "city: nothing. The runner-up was Dallas  (27%, -1.0 points)" in lines
    assert "salary: nothing. No rule proposes a value." in lines


def test_explain_as_json_and_an_unknown_id():
    [record] = rapier("explain", "m.rules", "data.jsonl", "--id", "b", "--json").records
    assert [(each["text"], each["accepted"]) for each in record["explanations"]] == [
        ("Dallas", False)
    ]
    assert rapier("explain", "m.rules", "data.jsonl", "--id", "z").failed_with("'z'")


@pytest.mark.parametrize(
    "command", [["explain", "m.rules"], ["evaluate", "--mistakes", "-m", "m.rules"]]
)
def test_users_text_is_neither_markup_nor_escape_codes(command):
    name = "[/b]:smile:\x1b[2J"
    record = {"id": name, "text": "[red]\x1b]0;x\x07 in Reno, [/]", "fields": {"city": name}}
    ran = rapier(*command, write_lines(Path("odd.jsonl"), [record]))
    assert ran.status == 0 and "[/b]:smile:\\x1b[2J" in ran.out
    assert not {"\x1b", "\x07"} & set(ran.out + ran.err)


def test_help_lists_the_commands_without_loading_the_engine():
    code = "import sys; from slots.cli import main; main([]); print('numba' in sys.modules)"
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert all(name in out for name in ("train", "extract", "evaluate", "explain"))
    assert out.endswith("False\n")
