import json

import pytest

from rapier.errors import RapierError
from rapier.results import Argument, Relation, Span
from slots.formats import ReadOptions, read, read_labelled


def marked(record):
    return [(span.slot, record.text[span.start : span.end]) for span in record.spans]


def pairs(record):
    return [(r.type, *(arg.text for arg in r.args.values())) for r in record.relations]


def region(key, start, end, text, label="x"):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": key, "type": "labels", "from_name": "ner", "to_name": "doc", "value": value}


def task(text, *results, **extra):
    return {"data": {"body": text}, "annotations": [{"result": list(results), **extra}]}


@pytest.mark.parametrize(
    ("text", "start", "end", "value"),
    [
        ("😀😀 in Rome now", 8, 12, "Rome"),
        ("😀😀 in Rome now", 6, 10, "Rome"),
        ("😀在北京工作", 3, 5, "北京"),
        ("a\r\nb\r\nin Rome now", 7, 11, "Rome"),
        ("a\r\nb\r\nin Rome now", 9, 13, "Rome"),
        ("😀\r\nb\r\nin Rome", 8, 12, "Rome"),
        ("in  Rome now", 3, 9, "Rome"),
        ("in Romes now", 3, 7, "Rome"),
    ],
)
def test_doccano_offsets(save, text, start, end, value):
    [record] = read([save("a.jsonl", [{"text": text, "label": [[start, end, "x"]]}])])
    assert (marked(record), record.fields) == ([("x", value)], {"x": [value]})


def test_doccano_relations_and_unopened_documents(save):
    entities = [
        {"id": 5, "label": "who", "start_offset": 0, "end_offset": 3},
        {"id": 6, "label": "where", "start_offset": 7, "end_offset": 11},
    ]
    links = [{"from_id": 5, "to_id": 6, "type": "in"}]
    items = [
        {"text": "Ann in Rome", "entities": entities, "relations": links},
        {"text": "Unopened", "entities": [], "relations": [], "Comments": []},
    ]
    [record] = read_labelled([save("a.jsonl", items)])
    args = {"head": Argument("Ann", 0, 3), "tail": Argument("Rome", 7, 11)}
    assert record.relations == (Relation("in", args),)
    [record] = read_labelled(["a.jsonl"], ReadOptions(slots=("who",)))
    assert (marked(record), record.relations) == ([("who", "Ann")], None)


def test_nested_and_overlapping_spans_are_all_kept(save):
    labels = [[0, 13, "org"], [0, 8, "city"], [4, 17, "x"], [0, 8, "city"]]
    [record] = read_labelled([save("a.jsonl", [{"text": "New York Bank Ltd", "label": labels}])])
    assert marked(record) == [
        ("city", "New York"),
        ("org", "New York Bank"),
        ("x", "York Bank Ltd"),
    ]
    assert record.relations is None


@pytest.mark.parametrize(
    ("text", "start", "end", "stored", "value"),
    [
        ("😀😀 in Rome", 8, 12, "Rome", "Rome"),
        ("a\nb\nin Rome now", 9, 13, "Rome", "Rome"),
        ("in New\r\n York", 3, 13, "New York", "New\r\n York"),
        ("in New\nYork", 3, 11, "New\\nYork", "New\nYork"),
    ],
)
def test_stored_text_settles_the_offsets(save, text, start, end, stored, value):
    [record] = read([save("a.json", json.dumps([task(text, region("a", start, end, stored))]))])
    assert (marked(record), record.problems) == ([("x", value)], ())


def test_offsets_that_contradict_the_stored_text_are_not_learned_from(save):
    notes = []
    save("a.json", json.dumps([task("Ann in Rome", region("a", 0, 3, "Rome"))]))
    [record] = read_labelled(["a.json"], notes=notes.append)
    assert (record.spans, record.fields) == ((), {"x": ["Rome"]})
    assert "record 1: x at 0..3 is stored as 'Rome' but the text there is 'Ann'" in notes[0]


def test_label_studio(save):
    link = {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left", "labels": ["in"]}
    tasks = [
        task("Ann in Rome", region("a", 0, 3, "Ann"), region("b", 7, 11, "Rome"), link),
        task("Nothing here"),
        task("Cancelled", was_cancelled=True),
        {"data": {"body": "Waiting"}, "annotations": [], "predictions": []},
    ]
    notes = []
    first, second = read_labelled([save("a.json", json.dumps(tasks))], notes=notes.append)
    assert (pairs(first), second.fields) == ([("in", "Ann", "Rome")], {})
    assert notes == ["Skipped 1 cancelled record.", "Skipped 1 unlabelled record."]
    assert len(list(read(["a.json"], ReadOptions(labels=False)))) == 4


def test_label_studio_json_min(save):
    items = [
        {"body": "in Rome", "ner": [region("a", 3, 7, "Rome")["value"]], "annotation_id": 4},
        {"text": "nothing", "annotation_id": 5},
        {"text": "waiting", "id": 3},
    ]
    records = read_labelled([save("a.json", json.dumps(items))])
    assert [record.fields for record in records] == [{"x": ["Rome"]}, {}]


def test_prodigy(save):
    ann, rome = {"start": 0, "end": 3, "label": "who"}, {"start": 7, "end": 11, "label": "city"}
    link = {"head_span": ann, "child_span": rome, "label": "in"}
    items = [
        {"text": "Ann in Rome", "spans": [ann, rome], "relations": [link], "answer": "accept"},
        {"text": "Nothing", "answer": "accept"},
        {"text": "Bad", "spans": [ann], "answer": "reject"},
        {"text": "Odd", "spans": [ann], "answer": "ignore"},
    ]
    notes = []
    first, second = read_labelled([save("a.jsonl", items)], notes=notes.append)
    assert marked(first) == [("who", "Ann"), ("city", "Rome")]
    assert (pairs(first), second.fields) == ([("in", "Ann", "Rome")], {})
    assert notes == ["Skipped 1 rejected record.", "Skipped 1 ignored record."]


def test_langextract(save):
    def extraction(slot, text, interval):
        return {"extraction_class": slot, "extraction_text": text, "char_interval": interval}

    extractions = [
        extraction("who", "ANN", {"start_pos": 0, "end_pos": 3}),
        extraction("city", "Rome", None),
        extraction("place", "in Rome", {"start_pos": 4, "end_pos": 6})
        | {"alignment_status": "match_lesser"},
    ]
    item = {"document_id": "doc_1", "text": "Ann in Rome", "extractions": extractions}
    [record] = read_labelled([save("a.jsonl", [item])])
    assert (record.id, record.spans) == ("doc_1", (Span("who", 0, 3),))
    assert record.fields == {"who": ["Ann"], "city": ["Rome"], "place": ["in Rome"]}
    assert record.problems == ()


def test_brat(save):
    save("d/a.txt", "Ann left\r\nNew\r\nYork, North and South Dakota")
    lines = [
        "T1\twho 0 3\tAnn",
        "T2\tplace 9 12;13 17\tNew York",
        "T3\tplace 19 24;35 41\tNorth Dakota",
        "T4\tMove 4 8\tleft",
        "R1\tfrom Arg1:T1 Arg2:T2\t",
        "E1\tMove:T4 Agent-Arg:T1 Origin:T2",
        "A1\tNegated E1",
        "#1\tAnnotatorNotes T1\tsure",
    ]
    save("d/a.ann", "\r\n".join(lines))
    save("d/b.txt", "Unopened")
    save("d/b.ann", "")
    for path in ("d", "d/a.ann", "d/a.txt"):
        [record] = read_labelled([path])
        assert record.fields["place"] == ["New\r\nYork", "North", "Dakota"]
        assert pairs(record) == [
            ("from", "Ann", "New\r\nYork"),
            ("Move", "left", "Ann", "New\r\nYork"),
        ]
    save("d/b.ann", "T1 who")
    with pytest.raises(RapierError, match=r"b\.ann: line 1 "):
        read_labelled(["d"])


@pytest.mark.parametrize("name", ["a.conll", "a.tsv", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        "Ann\tB-who\nBo\tB-who\nin\tO\nNew\tB-city\nYork\tI-city\n\nNo\tO\n",
        "\ufeff-DOCSTART- -X- O\r\n\r\nAnn N S-who\r\nBo N I-who\r\nin P O\r\nNew N B-city\r\n"
        "York N E-city\r\n\r\nNo X O",
        "Ann|B-who Bo|B-who in|O New|I-city York|I-city\nNo|O\n",
    ],
)
def test_conll(save, name, content):
    first, second = read_labelled([save(name, content)])
    assert (first.text, second.text, second.fields) == ("Ann Bo in New York", "No", {})
    assert marked(first) == [("who", "Ann"), ("who", "Bo"), ("city", "New York")]


def test_conll_documents_keep_their_sentences_on_lines(save):
    save("a.conll", "-DOCSTART- O\nA O\n\nB B-x\n-DOCSTART- O\nC O\n")
    records = read_labelled(["a.conll"])
    assert [(r.text, marked(r)) for r in records] == [("A\nB", [("x", "B")]), ("C", [])]
    with pytest.raises(RapierError, match=r"a\.conll: line 2 "):
        read_labelled([save("a.conll", "A O\nB\n")])


def test_real_exports_read_without_contradictions(shared_data):
    paths = [*shared_data.glob("formats/*/*"), *shared_data.glob("job-requirements/conll/*")]
    for path in paths:
        if path.name != "SOURCE.txt":
            records = read_labelled([path])
            assert any(record.spans for record in records), path
            assert not any(record.problems for record in records), path
    full, short = (
        read_labelled(shared_data.glob(f"formats/{n}/*.json")) for n in ("*json", "*min")
    )
    assert [record.spans for record in full] == [record.spans for record in short]
