import gzip
import io
import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier.errors import RapierError
from rapier.results import Argument, Relation, Span
from slots.formats import (
    Origin,
    ReadOptions,
    labelled_line,
    parse_document,
    parse_line,
    read,
    read_labelled,
    sources,
)
from slots.formats.dialects import record_of

RECORDS = [
    {"id": 1, "text": "Café in Rome, 9.00", "fields": {"city": "Rome", "pay": 9, "who": None}},
    {"id": "b", "text": "Oslo or Bern", "fields": {"city": ["Oslo", "Bern"]}, "other": 1},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
EXPECTED = [
    ("1", "Café in Rome, 9.00", {"city": ["Rome"], "pay": [9], "who": []}),
    ("b", "Oslo or Bern", {"city": ["Oslo", "Bern"]}),
]


def brief(records):
    return [(record.id, record.text, record.fields) for record in records]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.replace("\n", "\r")),
        ("a.jsonl", LINES.replace("null", "NaN").rstrip()),
        ("a.jsonl", LINES.replace('"text"', '"Text"')),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.jsonl", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("a.JSONL.gz", gzip.compress(LINES.encode())),
        ("a.json", LINES),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"version": 1, "data": RECORDS})),
        ("export", LINES),
    ],
)
def test_layouts(save, name, content):
    assert brief(read_labelled([save(name, content)])) == EXPECTED


@pytest.mark.parametrize("content", [LINES.encode(), gzip.compress(LINES.encode())])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert brief(read(["-"])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "text"), [("[Jobs] in Rome\n", "[Jobs] in Rome\n"), ("id,text\n1,Rome\n", "Rome")]
)
def test_standard_input_that_is_not_json(monkeypatch, content, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert [record.text for record in read(["-"])] == [text]


def test_globs_are_in_natural_order_and_ids_stay_apart(save):
    for name in ("p10.jsonl", "p2.jsonl"):
        save(name, [{"text": "x"}])
    assert [record.id for record in read(["p*.jsonl", "p2.jsonl"])] == ["p2.jsonl:1", "p10.jsonl:1"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", LINES), ("a.csv", "text,x\nCafé,Café\n"), ("a.txt", "<x>Café</x>")],
)
def test_other_encodings_are_named_and_not_guessed(save, encoding, name, content):
    save(name, content.encode(encoding))
    with pytest.raises(RapierError, match=f"^{name}.*--encoding"):
        read_labelled([name])
    assert read_labelled([name], ReadOptions(encoding=encoding))[0].text.startswith("Café")


def test_unlabelled_records_are_counted_and_empty_fields_are_a_label(save):
    notes = []
    save("a.jsonl", [{"text": "a"}, {"text": "b", "fields": None}, {"text": "", "fields": {}}])
    assert brief(read_labelled(["a.jsonl"], notes=notes.append)) == [("3", "", {})]
    assert notes == ["Skipped 2 unlabelled records."]


def test_flat_records_with_chosen_keys(save):
    save("a.jsonl", [{"no": 4, "body": "Rome", "city": "Rome"}, {"no": 5, "body": "Oslo"}])
    options = ReadOptions(text_column="body", id_column="no", slots=("city",))
    assert brief(read_labelled(["a.jsonl"], options)) == [("4", "Rome", {"city": ["Rome"]})]


def test_slots_are_chosen_and_spelled_one_way(save):
    save("a.jsonl", [{"text": "a b", "fields": {"City": "a", "x": "b"}}])
    save("b.csv", "text,CITY\nc,c\n")
    records = read_labelled(["a.jsonl", "b.csv"], ReadOptions(slots=("City",)))
    assert [record.fields for record in records] == [{"City": ["a"]}, {"City": ["c"]}]
    with pytest.raises(RapierError, match="no record has the slot 'town'"):
        read_labelled(["a.jsonl"], ReadOptions(slots=("town",)))


def test_spans_and_relations_are_read_and_written_back():
    item = {
        "id": "7",
        "text": "Ann met Bo",
        "spans": [{"slot": "who", "start": 0, "end": 3}],
        "relations": [
            {
                "type": "met",
                "args": {"a": {"text": "Ann", "start": 0, "end": 3}, "b": {"text": "Bo"}},
            }
        ],
        "relevant": True,
    }
    record = parse_line(json.dumps(item).encode(), 1, Origin("a"))
    assert (record.fields, record.spans) == (None, (Span("who", 0, 3),))
    assert record.relations == (Relation("met", {"a": Argument("Ann", 0, 3), "b": Argument("Bo")}),)
    assert json.loads(labelled_line(record)) == item


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a', "not valid JSON"),
        ("12", "not a record"),
        ('{"body": "a"}', r'no "text" \(its keys: body\)'),
        ('{"text": null}', "not a string"),
        ('{"text": "a", "fields": ["a"]}', "not an object"),
        ('{"text": "a", "fields": {"x": {"y": 1}}}', "slot 'x' has the dict"),
        ('{"text": "a", "spans": [{"slot": "x", "start": 0, "end": 5}]}', "not within"),
        ('{"text": "a", "spans": [{"slot": "x", "start": -1, "end": 1}]}', "not a whole number"),
        ('{"text": "a", "spans": [{"slot": "x", "end": 1}]}', "has no 'start'"),
        pytest.param('{"a":' * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_malformed_line_stops_training_but_not_extraction(save, line, message):
    save("a.jsonl", f"{LINES}{line}\n{LINES}")
    with pytest.raises(RapierError, match=f"^a.jsonl:3: .*{message}"):
        read_labelled(["a.jsonl"])
    assert [bool(record.error) for record in read(["a.jsonl"])] == [0, 0, 1, 0, 0]


def test_extraction_does_not_trip_on_labels(save):
    save("a.jsonl", [{"text": "a", "fields": 3}, {"id": "x", "text": "b\ud83d c", "spans": 3}])
    records = read(["a.jsonl"], ReadOptions(labels=False))
    assert brief(records) == [("1", "a", None), ("x", "b\ufffd c", None)]


def test_a_damaged_file_among_several_gives_an_error_record(save):
    names = [save("a.jsonl.gz", gzip.compress(LINES.encode())[:30]), save("b.jsonl", LINES)]
    first, *rest = read(names)
    assert first.error.startswith("a.jsonl.gz: its gzip data is damaged")
    assert brief(rest) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"), [("", "there are no records"), ([{"text": "a"}], "no labels in 1")]
)
def test_no_labelled_data(save, content, message):
    with pytest.raises(RapierError, match=f"^a.jsonl: {message}"):
        read_labelled([save("a.jsonl", content)])


def test_bad_names_and_options(save):
    with pytest.raises(RapierError, match="no such file"):
        read(["absent.jsonl"])
    with pytest.raises(RapierError, match="--format pdf is not known"):
        read([], ReadOptions(format="pdf"))
    with pytest.raises(RapierError, match="--encoding hex is not known"):
        ReadOptions(encoding="hex")


def test_sizes_past_the_limits_are_refused(save, monkeypatch):
    monkeypatch.setattr("slots.formats.records.DOCUMENT_CHARACTERS", 15)
    assert [bool(record.error) for record in read([save("a.jsonl", LINES)])] == [True, False]
    monkeypatch.setattr("slots.formats.streams.DOCUMENT_BYTES", 50)
    with pytest.raises(RapierError, match="line 1 has over 50 bytes"):
        list(read(["a.jsonl"]))


def test_sources_can_be_sent_to_workers(save):
    listed = sources([save("a.jsonl", LINES), save("b.csv", "")])
    assert [source.format for source in pickle.loads(pickle.dumps(listed))] == ["jsonl", "csv"]


KEYS = """text id fields spans relations slot start end type args label labels entities data
annotations result value extractions answer from_id to_id start_offset annotation_id"""
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 5) | st.sampled_from(["", "ab", "accept", 1.5]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)


@given(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3))
def test_any_json_gives_a_record(item):
    record = parse_line(json.dumps({"text": "ab cd", **item}).encode(), 1, Origin("a"))
    assert record.error or json.loads(labelled_line(record))["text"] == record.text


def test_importing_is_light():
    code = "import sys, slots.formats; print({'numpy', 'openpyxl', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_public_corpus_reads(shared_data):
    for path in shared_data.glob("*/*.jsonl"):
        records = read_labelled([path])
        assert len(records) == len(path.read_bytes().splitlines())
        assert not any(record.problems for record in records)


VALUES = st.sampled_from(["", "a b", 7, 2.0, True, None, {"id": "x"}])


@given(
    st.dictionaries(st.sampled_from(["id", "ID", "text", "body", "meta"]), VALUES),
    st.sampled_from([{}, {"text_column": "body"}, {"id_column": "ID"}, {"text_column": "ID"}]),
)
def test_the_short_way_to_a_document_changes_nothing(item, columns):
    options = ReadOptions(labels=False, **columns)
    found = parse_document(json.dumps(item).encode(), 3, Origin("a", "a:"), options)
    record = record_of(item, "a:3", "a:3", options)
    assert (found.id, found.text, found.error) == (record.id, record.text, record.error)
