import csv
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest
from commands import RAPIER, RULES, postings, rapier, write_lines


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.rules").write_text(RULES)
    texts = ["Based in Austin, for $90.", "Work in Dallas now."]
    write_lines(Path("in.jsonl"), [{"id": str(n), "text": text} for n, text in enumerate(texts)])


def test_each_document_gets_a_line_with_offsets_and_rules():
    ran = rapier("extract", "m.rules", "in.jsonl")
    assert (ran.status, ran.err) == (0, "")
    assert [r["fields"] for r in ran.records] == [{"city": ["Austin"], "salary": ["$90"]}, {}]
    assert ran.records[0]["fills"][0] == {
        "slot": "city",
        "text": "Austin",
        "start": 9,
        "end": 15,
        "confidence": pytest.approx(0.82, abs=0.01),
        "rules": ["city.2", "city.1"],
    }


def test_min_confidence_goes_up_and_down_and_slots_choose():
    def fields(*options):
        return [r["fields"] for r in rapier("extract", "m.rules", "in.jsonl", *options).records]

    assert fields("--min-confidence", 0.9) == [{"salary": ["$90"]}, {}]
    assert fields("--min-confidence", 0.2)[1] == {"city": ["Dallas"]}
    assert fields("--slots", "City") == [{"city": ["Austin"]}, {}]


@pytest.mark.parametrize("name", ["o.csv", "o.jsonl", "o.jsonl.gz", "o.ls.json", "o.xlsx"])
def test_earlier_results_are_replaced(name):
    assert rapier("extract", "m.rules", "in.jsonl", "-o", name) == (0, "", "")
    assert rapier("extract", "m.rules", "in.jsonl", "-o", name) == (0, "", "")


def test_a_table_is_written_by_its_name():
    rapier("extract", "m.rules", "in.jsonl", "-o", "out.csv")
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["id"], row["city"]) for row in rows] == [("0", "Austin"), ("1", "")]


def test_a_bad_record_keeps_its_place_and_fails_the_run():
    write_lines(Path("in.jsonl"), [{"text": "$1"}, "{broken", {"text": "$3"}])
    ran = rapier("extract", "m.rules", "in.jsonl")
    assert ran.status == 1 and "in.jsonl:2" in ran.err
    assert [r.get("fields") for r in ran.records] == [{"salary": ["$1"]}, None, {"salary": ["$3"]}]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("none.rules in.jsonl", "none.rules"),
        ("in.jsonl m.rules", "not a model"),
        ("newer.rules in.jsonl", "Upgrade"),
        ("damaged.rules in.jsonl", "line 3"),
        ("m.rules none.jsonl", "no such file"),
        ("m.rules empty.jsonl", "no documents"),
        ("m.rules in.jsonl --slots town", "city, salary"),
        ("m.rules in.jsonl --min-confidence 90", "between 0 and 1"),
        ("m.rules in.jsonl --job 2", "--jobs"),
        ("m.rules in.jsonl --tuples in.jsonl", "for relations"),
        ("m.rules", "Missing argument"),
    ],
)
def test_a_failure_is_one_line_and_leaves_the_output(arguments, words):
    Path("newer.rules").write_text(RULES.replace("rules 1", "rules 2"))
    Path("damaged.rules").write_text(RULES[:90])
    Path("empty.jsonl").touch()
    Path("out.jsonl").write_text("before")
    assert rapier("extract", *arguments.split(), "-o", "out.jsonl").failed_with(words)
    assert Path("out.jsonl").read_text() == "before"
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(
    "name", ["m.rules", "in.jsonl", "link.jsonl", "labels.jsonl", "labels.csv"]
)
def test_models_inputs_and_labels_are_not_overwritten(name):
    Path("link.jsonl").symlink_to("in.jsonl")
    write_lines(Path("labels.jsonl"), [{"text": "In Reno.", "fields": {"city": "Reno"}}])
    Path("labels.csv").write_text("text,city\nWe are in Reno.,Reno\n")
    before = Path(name).read_bytes()
    assert rapier("extract", "m.rules", "in.jsonl", "-o", name).failed_with("another name")
    assert Path(name).read_bytes() == before


def start(*arguments, **streams):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*RAPIER, "extract", "m.rules", *arguments], **pipes | streams)


def test_a_closed_pipe_ends_the_run_quietly():
    write_lines(Path("in.jsonl"), postings(3000))
    with start("in.jsonl") as process:
        assert b'"fields"' in process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_old_output_and_no_scratch(number):
    Path("out.jsonl").write_text("before")
    with start("-", "-o", "out.jsonl", "--jobs", "2") as process:
        process.stdin.write(write_lines(Path("in.jsonl"), postings(9000)).read_bytes())
        process.stdin.flush()
        process.send_signal(number)
        process.stdin.close()  # As when Ctrl-C also ends the command that feeds it.
        assert process.wait(60) == 128 + number
        assert b"Traceback" not in process.stderr.read()
    assert Path("out.jsonl").read_text() == "before"
    assert not list(Path().glob(".*"))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as full, start("in.jsonl", stdout=full) as process:
        assert process.stderr.read().decode().endswith("error: No space left on device.\n")
    assert process.returncode == 1


def test_a_terminal_shows_progress():
    ours, theirs = pty.openpty()
    with start("in.jsonl", stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises((OSError, EOFError)):
            while block := os.read(ours, 4096):
                shown += block
            raise EOFError
        assert len(process.stdout.readlines()) == 2
    os.close(ours)
    assert b"Extracting" in shown
