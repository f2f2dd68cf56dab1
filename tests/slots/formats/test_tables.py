import datetime as dt
import gzip

import pytest

from rapier.errors import RapierError
from rapier.labels import as_written
from slots.formats import ReadOptions, read, read_labelled

ROWS = '1,"In Rome, Italy\nPay: 9",Rome,9\n2,In Oslo,Oslo,\n3,Not read yet,,\n4,Nowhere,-,\n'
CSV = "id,text,city,base_pay\n" + ROWS
EXPECTED = [
    ("1", "In Rome, Italy\nPay: 9", {"city": ["Rome"], "base_pay": ["9"]}),
    ("2", "In Oslo", {"city": ["Oslo"]}),
    ("4", "Nowhere", {"city": []}),
]


def brief(records):
    return [(record.id, record.text, record.fields) for record in records]


def delimited(delimiter):
    return CSV.replace(",", delimiter).replace(f"Rome{delimiter} ", "Rome, ")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv", "\ufeff" + delimited(";")),
        ("a.csv", "sep=|\n" + delimited("|")),
        ("a.csv", delimited("\t")),
        ("a.tsv", delimited("\t")),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.csv", "Jobs, 2018\nExported by,Ann,,\n,,,\n\n" + CSV),
        ("a.csv", "Jobs; all, of, them, here, now\n" + delimited(";")),
        ("a.csv", CSV.replace("\n2", "\n\n,,,\n2") + ",,,\n"),
        ("a.csv", " ID , Text,CITY ,Base Pay\n" + ROWS),
        ("a.csv", CSV.replace(',"', ', "').replace(",Oslo", ", Oslo")),
        ("a.csv", CSV.replace("\n3", "\nid,text,city,base_pay\n3")),
        ("a.csv", CSV.replace("yet,,", "yet,NA,NULL").replace("Oslo,\n", "Oslo\n")),
        ("a.csv", CSV + "Total,,,9\n"),
        ("a.csv", CSV.replace("text", "Posting")),
    ],
)
def test_ways_to_save_a_table(save, name, content):
    assert brief(read_labelled([save(name, content)])) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "text\nIn Rome, Italy\nIn Oslo\n", ["In Rome, Italy", "In Oslo"]),
        ("a.csv", "Jobs\n\ntext\nIn Rome\n", ["In Rome"]),
        (
            "a.csv",
            "posting\nIn Rome; Italy\nIn Oslo\nIn Bern\n",
            ["In Rome; Italy", "In Oslo", "In Bern"],
        ),
        ("a.csv", 'posting\n"In Rome, Italy"\nIn Oslo\n', ["In Rome, Italy", "In Oslo"]),
        ("a.tsv", 'id\ttext\n1\t"Go" we said\n2\t"Stop\n', ['"Go" we said', '"Stop']),
        ("a.csv", "kind,posting\ntext,We are in Rome\n", ["We are in Rome"]),
        ("a.csv", "text,city\n", []),
    ],
)
def test_texts(save, name, content, texts):
    assert [record.text for record in read([save(name, content)])] == texts


def test_a_text_cell_of_a_megabyte(save):
    text = "word " * 200_000 + "Rome"
    records = read_labelled([save("a.csv", f"text,city\n{text},Rome\n")])
    assert brief(records) == [("1", text, {"city": ["Rome"]})]


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("Apple, Inc.", ["Apple, Inc."]),
        ("Apple, Inc., IBM", ["Apple, Inc.", "IBM"]),
        ("IBM; Apple, Inc.", ["IBM", "Apple, Inc."]),
        ("IBM|Go|", ["IBM", "Go"]),
        ("Go\nIBM", ["Go", "IBM"]),
        ("Go / IBM", ["Go", "IBM"]),
        ("IBM,Sun", ["IBM", "Sun"]),
        ("['IBM', 'Go']", ["IBM", "Go"]),
        ("1,200, 35", ["1,200", "35"]),
        ("Sun, Inc", ["Sun", "Inc"]),
        ("Springfield, Ill.", ["Springfield, Ill."]),
        ("N/A", ["N/A"]),
        ("'=1+1", ["=1+1"]),
    ],
)
def test_values_in_a_cell(save, cell, values):
    save("a.csv", f'text,x\n"Apple, Inc. or IBM pay 1200 or 35 for Go. N/A =1+1","{cell}"\n')
    assert next(read(["a.csv"])).fields == {"x": values}


def test_a_list_that_the_text_spells_alike_is_split_if_the_column_has_its_values(save):
    save("a.csv", 'text,x\n"Go, C","Go, C"\nC or Go,"Go, C"\n"Go, Inc.","Go, Inc."\n')
    values = [record.fields["x"] for record in read_labelled(["a.csv"])]
    assert values == [["Go", "C"], ["Go", "C"], ["Go, Inc."]]


def test_columns_that_are_not_slots_are_named_and_label_nothing(save):
    rows = "".join(
        f"{n + 1},Town{n} has 2 or 3 jobs,{n % 5 + 1},{f'Town{n}' if n < 8 else ''}\n"
        for n in range(40)
    )
    notes = []
    records = read_labelled([save("a.csv", "no,text,rating,city\n" + rows)], notes=notes.append)
    assert [record.fields for record in records] == [{"city": [f"Town{n}"]} for n in range(8)]
    assert ['"no"' in notes[0], '"rating"' in notes[1]] == [True, True]
    assert notes[2:] == ["Skipped 32 unlabelled records."]


def test_a_column_filled_only_at_first_is_pointed_out(save):
    rows = "".join(f"Rome Go,Rome,{'Go' * (n < 4)},{'Go' * (n % 9 == 0)}\n" for n in range(30))
    notes = []
    read_labelled([save("a.csv", "text,city,early,rare\n" + rows)], notes=notes.append)
    [note] = notes
    assert '"early" is filled only in the first 4 of 30 labelled rows' in note


def test_a_long_date_is_one_value(save):
    save("a.csv", 'text,day\nDue 25 December 2018,"Tuesday, December 25, 2018"\n')
    [record] = read_labelled(["a.csv"])
    assert as_written(record.text, record.fields) == {"day": ["25 December 2018"]}


@pytest.mark.parametrize(
    ("text", "cell", "values"),
    [("Acme Inc.", "Acme, Inc.", ["Acme Inc."]), ("IBM Sun", "IBM, Sun", ["IBM", "Sun"])],
)
def test_a_comma_that_the_text_lacks_does_not_make_a_list_of_a_name(save, text, cell, values):
    save("a.csv", f'text,x\nBy {text} today,"{cell}"\nBy IBM,IBM\nBy Sun,Sun\n')
    assert read_labelled(["a.csv"])[0].fields == {"x": values}


@pytest.mark.parametrize(
    ("paid", "labelled"),
    [(range(0, 60, 3), 60), (range(0, 22, 3), 22), ((5, 58), 2)],
    ids=["throughout", "at the top", "here and there"],
)
def test_choosing_a_slot_keeps_the_rows_that_were_read_and_lack_it(save, paid, labelled):
    rows = "".join(f"Town{n} pays 9,Town{n},{'9' * (n in paid)}\n" for n in range(60))
    records = read_labelled([save("a.csv", "text,city,pay\n" + rows)], ReadOptions(slots=("pay",)))
    expected = [{"pay": ["9"]} if int(record.id) - 1 in paid else {} for record in records]
    assert [record.fields for record in records] == expected
    assert len(records) == labelled


def test_a_column_that_came_with_the_table_does_not_make_its_rows_labelled(save):
    rows = "".join(f"Order A{n} to Rome,A{n},{'Rome' * (n < 20)}\n" for n in range(500))
    notes = []
    records = read_labelled([save("a.csv", "text,Order,city\n" + rows)], notes=notes.append)
    assert [record.fields for record in records] == [{"city": ["Rome"]}] * 20
    assert 'Left out the column "Order": it is filled throughout' in notes[0]


def test_a_slot_may_be_chosen_in_another_spelling_than_the_models(save):
    options = ReadOptions(slots=("Base Pay",), model_slots=("city", "base_pay"))
    records = read_labelled([save("a.csv", CSV)], options)
    assert records[0].fields == {"base_pay": ["9"]}


def test_a_bom_outranks_the_encoding_of_the_other_inputs(save):
    names = [save(f"{code}.csv", "text\nKöln\n".encode(code)) for code in ("cp1252", "utf-8-sig")]
    assert [record.text for record in read(names, ReadOptions(encoding="cp1252"))] == ["Köln"] * 2


def test_blank_rows_among_the_labelled_ones_are_pointed_out(save):
    rows = "".join(f"Job {n} in Rome,{'Rome' * (n % 2)}\n" for n in range(20))
    notes = []
    read_labelled([save("a.csv", "text,city\n" + rows)], notes=notes.append)
    assert "9 rows among the labelled ones are blank" in notes[0]


def test_columns_can_be_chosen(save):
    save("a.csv", "Key,short,long,City,x\nk,Rome,A much longer text,Rome,Rome\n")
    options = ReadOptions(text_column="SHORT", id_column="key", slots=("City",))
    assert brief(read_labelled(["a.csv"], options)) == [("k", "Rome", {"City": ["Rome"]})]
    with pytest.raises(RapierError, match=r"no column 'body'\. Give --text-column one of: Key, "):
        read_labelled(["a.csv"], ReadOptions(text_column="body"))


def test_a_column_of_file_names(save):
    save("d/docs/a.txt", "In Rome")
    save("d/docs/b.html", "<p>In <b>Oslo</b>")
    save("d/a.csv", "doc,city\ndocs/a.txt,Rome\ndocs\\b.html,Oslo\ndocs/c.txt,\n")
    *found, lost = read(["d/a.csv"])
    assert [(r.text, r.fields["city"]) for r in found] == [
        ("In Rome", ["Rome"]),
        ("In Oslo", ["Oslo"]),
    ]
    assert lost.id == "docs/c.txt"
    assert "c.txt: there is no such file" in lost.error


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CSV + '5,"Open,,\n6,x,,\n', "a.csv: line 7: a quoted cell does not end"),
        (
            "a.csv",
            CSV + "5,In Rome, Italy,Rome,9\n",
            "a.csv:7: the row has 5 cells and the header 4",
        ),
        ("a.csv", "We are hiring in Rome.,Rome\nIn Oslo,Oslo\n", "looks like data. Add a header"),
        ("a.xlsx", CSV, "a.xlsx: it is not an XLSX workbook"),
        ("a.parquet", CSV, "a.parquet: it is not a Parquet file"),
    ],
)
def test_malformed_tables(save, name, content, message):
    with pytest.raises(RapierError, match=message):
        read_labelled([save(name, content)])


def test_a_workbook_with_typed_cells_a_title_and_another_sheet(tmp_path):
    workbook = pytest.importorskip("openpyxl").Workbook()
    workbook.active.append(["Read me first: " + "words " * 50])
    sheet = workbook.create_sheet("Jobs")
    text = "9.00 or 1,200 (15%)_x000D_\non 25/12/2018, 3:30 PM"
    sheet.append(["Jobs"])
    sheet.append([])
    sheet.append([None, "ID", "Text", "a", "b", "c", "day", "time"])
    sheet.append([None, 7.0, text, 9, 1200, 0.15, dt.date(2018, 12, 25), dt.time(15, 30)])
    sheet["F4"].number_format = "0%"
    workbook.save(tmp_path / "a.xlsx")
    notes = []
    [record] = read_labelled([tmp_path / "a.xlsx"], notes=notes.append)
    assert (record.id, record.text) == ("7", text.replace("_x000D_", "\r"))
    assert as_written(record.text, record.fields) == {
        "a": ["9.00"],
        "b": ["1,200"],
        "c": ["15%"],
        "day": ["25/12/2018"],
        "time": ["3:30 PM"],
    }
    assert 'Reading the sheet "Jobs" and not "Sheet"' in notes[0]
    with pytest.raises(RapierError, match="Give --sheet one of: Sheet, Jobs"):
        read_labelled([tmp_path / "a.xlsx"], ReadOptions(sheet="x"))


def test_parquet(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {"text": ["Go, C: 9", "x"], "tool": [["Go", "C"], None], "pay": [9.0, float("nan")]}
    parquet.write_table(arrow.table(columns), tmp_path / "a.parquet")
    records = read_labelled([tmp_path / "a.parquet"])
    assert brief(records) == [("1", "Go, C: 9", {"tool": ["Go", "C"], "pay": [9]})]
