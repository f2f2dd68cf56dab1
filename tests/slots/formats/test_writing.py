import csv
import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier.errors import RapierError
from rapier.labels.folding import Folded
from rapier.results import Argument, Fill, Relation
from slots.formats import ReadOptions, Record, open_writer, read, read_labelled
from slots.formats.tables.cells import cell_values, guard, join_values, unguard

TABLES = ["out.csv", "out.tsv", "out.xlsx", "out.parquet"]
RELATION = Relation("in", {"who": Argument("Ann", 0, 3), "city": Argument("Rome", 7, 11)}, 0.5)


def fills(record, slot, *values):
    starts = {value: record.text.index(value) for value in values if value in record.text}
    return [Fill(slot, v, at, at + len(v), 0.9 - at / 100, ("r",)) for v, at in starts.items()]


def extract(inputs, output, *values):
    with open_writer(output, ["city"]) as writer:
        for record in read(inputs, ReadOptions(labels=False, model_slots=("city",))):
            writer.write(record, fills(record, "city", *values))


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_json_lines_go_to_standard_output(capfd):
    with open_writer(None) as writer:
        writer.write(Record("7", "In Rome"), [Fill("city", "Rome", 3, 7, 0.971234, ("city.3",))])
        writer.write(Record("8", error="bad"), [])
        writer.write(Record("9", "From mail", converted=True), [], [])
    assert capfd.readouterr().out.splitlines() == [
        '{"id":"7","fields":{"city":["Rome"]},"fills":[{"slot":"city","text":"Rome","start":3,'
        '"end":7,"confidence":0.9712,"rules":["city.3"]}]}',
        '{"id":"8","error":"bad"}',
        '{"id":"9","fields":{},"fills":[],"relations":[],"text":"From mail"}',
    ]


def test_json_and_gzip(save):
    save("a.jsonl", [{"text": "Rome"}, {"text": "x"}])
    for name in ("o.json", "o.jsonl.gz"):
        extract(["a.jsonl"], name, "Rome")
    lines = gzip.decompress(Path("o.jsonl.gz").read_bytes()).splitlines()
    assert json.loads(Path("o.json").read_bytes()) == list(map(json.loads, lines))
    assert json.loads(lines[0])["fields"] == {"city": ["Rome"]}


def test_a_table_keeps_its_columns_and_labels(save):
    save("a.csv", "Note,Text,City\nx,Rome or Bern,Bern\ny,Rome or Oslo,\nz,Rome,-\n,None,\n")
    extract(["a.csv"], "a.csv", "Rome", "Oslo")
    assert rows_of("a.csv") == [
        ["Note", "Text", "City", "city_confidence", "extraction_error"],
        ["x", "Rome or Bern", "Bern", "", ""],
        ["y", "Rome or Oslo", "Rome; Oslo", "0.82", ""],
        ["z", "Rome", "-", "", ""],
        ["", "None", "", "", ""],
    ]


@pytest.mark.parametrize("name", TABLES)
def test_a_written_table_trains_and_extracts_again(save, name):
    texts = ["- Rome; Oslo\r\n\x0cend", "=1+1", "Apple, Inc. in Rome", "'@x Rome", "nothing"]
    save("a.jsonl", [{"id": f"d{n}", "text": text} for n, text in enumerate(texts)])
    extract(["a.jsonl"], name, "Rome", "Oslo", "=1+1", "Apple, Inc.")
    values = [["Rome", "Oslo"], ["=1+1"], ["Rome", "Apple, Inc."], ["Rome"]]
    expected = [(f"d{n}", texts[n], {"city": values[n]}) for n in range(4)]
    notes = []
    assert [(r.id, r.text, r.fields) for r in read_labelled([name], notes=notes.append)] == expected
    assert "put in 4 rows count as labels" in notes[0]
    assert notes[1:] == ["Skipped 1 unlabelled record."]
    extract([name], f"again-{name}", "end")
    assert [r.row.cells for r in read([f"again-{name}"])] == [r.row.cells for r in read([name])]


def test_a_formula_stays_text(save):
    save("a.csv", "text,=note\n=1+1,-5\n")
    extract(["a.csv"], "o.csv", "=1+1")
    assert [row[:3] for row in rows_of("o.csv")] == [
        ["text", "'=note", "city"],
        ["'=1+1", "-5", "'=1+1"],
    ]
    extract(["a.csv"], "o.xlsx", "=1+1")
    sheet = pytest.importorskip("openpyxl").load_workbook("o.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2][2:4]] == [("=1+1", "s"), (0.9, "n")]


@pytest.mark.parametrize("name", TABLES)
def test_an_unreadable_document_keeps_its_row(save, name):
    extract([save("a.txt", b"\xff"), save("b.txt", "Rome")], name, "Rome")
    bad, good = (record.row.cells for record in read([name]))
    assert (bad[0], good[:3]) == ("a.txt", ("b.txt", "Rome", "Rome"))
    assert "--encoding" in bad[4]


@pytest.mark.parametrize("name", [*TABLES, "out.jsonl", "out.ls.json"])
def test_a_failed_run_leaves_the_old_output(save, name):
    save(name, "old")
    with pytest.raises(KeyboardInterrupt), open_writer(name, ["city"]) as writer:
        writer.write(Record("1", "Rome"), [])
        raise KeyboardInterrupt
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_parquet_keeps_its_types(save):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.table({"n": [1, 2], "text": ["Bern", "Rome"], "city": [["Bern"], None]})
    parquet.write_table(table, "a.parquet")
    extract(["a.parquet"], "o.parquet", "Rome")
    assert parquet.read_table("o.parquet").to_pydict() == {
        **table.to_pydict(),
        "city": [["Bern"], ["Rome"]],
        "city_confidence": [None, 0.9],
        "extraction_error": [None, None],
    }


def test_a_text_too_long_for_excel_is_pointed_out(save):
    notes = []
    with open_writer("o.xlsx", ["city"], notes=notes.append) as writer:
        writer.write(Record("1", "x" * 40_000), [])
    assert "cut short in 1 row" in notes[0]


def test_what_would_lose_data_is_refused(save):
    extract([save("a.csv", "text\nRome\n")], "a.xlsx")
    with pytest.raises(RapierError, match="would lose its formatting"):
        extract(["a.xlsx"], "a.xlsx")
    with pytest.raises(RapierError, match='has a column "more"'):
        extract(["a.csv", save("b.csv", "text,more\nRome,1\n")], "o.csv")
    with pytest.raises(RapierError, match=r"cannot write o\.xls\."):
        extract(["a.csv"], "o.xls")


def test_relations_in_a_table_are_read_back(save):
    with open_writer("o.csv", relations=True) as writer:
        writer.write(Record("1", "Ann in Rome"), [], [RELATION])
    assert read_labelled(["o.csv"])[0].relations == (Relation("in", RELATION.args),)


def test_label_studio_predictions_fit_their_project(save):
    result = {"type": "labels", "from_name": "ner", "to_name": "doc", "value": {}}
    item = {"data": {"body": "Ann in Rome", "n": 1}, "annotations": [{"result": [result]}]}
    [record] = read([save("a.json", json.dumps([item]))])
    with open_writer("o.ls.json") as writer:
        writer.write(record, fills(record, "city", "Rome"), [RELATION])
    [task] = json.loads(Path("o.ls.json").read_bytes())
    rome, ann, link = task["predictions"][0]["result"]
    assert (task["data"], rome["from_name"], rome["to_name"]) == (item["data"], "ner", "doc")
    assert rome["value"] == {"start": 7, "end": 11, "text": "Rome", "labels": ["city"]}
    assert (link["from_id"], link["to_id"], link["labels"]) == (ann["id"], rome["id"], ["in"])


@given(st.text("'=+-@\t 1a", max_size=5))
def test_the_guard_against_formulas_is_undone_exactly(cell):
    assert unguard(guard(cell)) == cell


@given(
    st.lists(
        st.text("ab ,;|\n[]", min_size=1, max_size=5).map(str.strip).filter(bool),
        min_size=1,
        max_size=3,
        unique=True,
    ),
    st.sampled_from([" ", "; ", ", "]),
)
def test_values_in_a_cell_come_back(values, between):
    text = between.join(values)
    assert cell_values(join_values(values, text), Folded(text)) == values
