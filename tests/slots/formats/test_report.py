from slots.formats import read_all
from slots.formats.report import SlotCounts, check_records


def test_a_report_counts_and_finds_what_is_wrong(save):
    items = [
        {"id": "a", "text": "Rome or Oslo", "fields": {"city": ["Rome", "Olso"]}},
        {"id": "b", "text": "Rome or  Oslo", "fields": {"city": "rome"}},
        {"id": "b", "text": "Unlabelled"},
        {"text": "Bern", "spans": [{"slot": "city", "start": 0, "end": 2, "text": "Bern"}]},
        {"text": 5},
    ]
    report = check_records(read_all([save("a.jsonl", items)]))
    assert (report.records, report.labelled, report.skipped) == (5, 3, {"unlabelled": 1})
    assert report.slots == {"city": SlotCounts(documents=3, found=3, missing=1)}
    assert [(each.document, each.value, each.nearest) for each in report.missing] == [
        ("a", "Olso", "Oslo")
    ]
    assert report.contradictions[0].startswith("a.jsonl:4: city at 0..2 is stored as 'Bern'")
    assert report.contradictions[1:] == [
        "a.jsonl:2: the same text as a.jsonl:1, but another city",
        "a.jsonl:3: the same id as a.jsonl:2, but another text",
    ]
    assert [error[:10] for error in report.errors] == ["a.jsonl:5:"]
