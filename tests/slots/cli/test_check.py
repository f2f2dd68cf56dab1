import json

from slots.cli import main

TABLE = "id,text,city,stars\na,In Atlanta,Atlnta,5\nb,In Rome,Rome,4\nc,In Oslo,,5\n"


def test_clean_data_passes(datasets, capsys):
    assert main(["check", str(datasets / "seminars")]) == 0
    out = capsys.readouterr().out
    assert "speaker" in out
    assert "Values not found" not in out


def test_faults_are_listed(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(TABLE + "d,In Bern,Bern,1,extra\n")
    assert main(["check", str(tmp_path / "a.csv")]) == 1
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert 'Left out the column "stars"' in lines[0]
    assert lines[1] == "Read 4 records: 2 labelled, 1 unlabelled, 1 unreadable."
    assert "city 2 1 1" in lines
    assert 'document a: city "Atlnta" is not in the text; the nearest text is "Atlanta"' in lines
    assert "a.csv:5: the row has 5 cells" in lines[-1]


def test_a_row_with_no_id_is_named_by_its_line(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("Jobs\n\ntext,city\nIn Rome,Rome\nIn Atlanta,Atlnta\n")
    main(["check", str(tmp_path / "a.csv")])
    assert 'a.csv:5: city "Atlnta"' in capsys.readouterr().out


def test_data_with_no_labels_is_told_how_to_give_them(tmp_path, capsys):
    (tmp_path / "a.jsonl").write_text('{"text": "In Rome", "city": "Rome"}')
    main(["check", str(tmp_path / "a.jsonl")])
    assert "--slots" in capsys.readouterr().out


def test_json(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(TABLE)
    assert main(["check", str(tmp_path / "a.csv"), "--json", "--slots", "city"]) == 1
    assert json.loads(capsys.readouterr().out) == {
        "records": 3,
        "labelled": 2,
        "skipped": {"unlabelled": 1},
        "slots": {"city": {"documents": 2, "found": 1, "missing": 1}},
        "relations": {},
        "missing": [{"id": "a", "slot": "city", "value": "Atlnta", "nearest": "Atlanta"}],
        "contradictions": [],
        "errors": [],
        "notes": [],
    }
