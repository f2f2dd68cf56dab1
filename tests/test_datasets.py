"""The shipped samples are consistent. They are read here without the product's own readers."""

import json
import re
from collections import Counter

import pytest

SIZES = {"job-postings": (50, 12), "nfl": (40, 12), "incidents": (40, 10)}
JOB_SLOTS = {
    "title",
    "company",
    "salary",
    "city",
    "state",
    "language",
    "platform",
    "area",
    "experience",
    "degree",
}
NFL_ROLES = {
    "GameWinner": {"game", "team"},
    "GameLoser": {"game", "team"},
    "TeamFinalScore": {"game", "score"},
    "TeamScoringAll": {"team", "score"},
    "GameDate": {"game", "date"},
}
SEMINAR_SLOTS = {"speaker", "location", "stime", "etime"}


def read(folder, splits=("train", "test")):
    texts = [(folder / f"{split}.jsonl").read_text(encoding="utf-8") for split in splits]
    return [json.loads(line) for text in texts for line in text.splitlines()]


def args_of(record, kind):
    return [relation["args"] for relation in record["relations"] if relation["type"] == kind]


@pytest.mark.parametrize("name", SIZES)
def test_splits_have_the_documented_sizes(datasets, name):
    assert tuple(len(read(datasets / name, [split])) for split in ("train", "test")) == SIZES[name]


@pytest.mark.parametrize("key", ["id", "text"])
def test_no_id_or_text_repeats(datasets, key):
    counts = Counter(record[key] for name in SIZES for record in read(datasets / name))
    assert [value for value, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("name", ["job-postings", "incidents"])
def test_every_value_occurs_in_its_text_as_whole_words(datasets, name):
    for record in read(datasets / name):
        for slot, values in record["fields"].items():
            assert isinstance(values, list), (record["id"], slot)
            assert len(set(values)) == len(values) > 0, (record["id"], slot)
            for value in values:
                pattern = rf"(?<!\w){re.escape(value)}(?!\w)"
                assert value and re.search(pattern, record["text"]), (record["id"], value)


@pytest.mark.parametrize("name", ["nfl", "incidents"])
def test_offsets_slice_to_their_text(datasets, name):
    for record in read(datasets / name):
        for relation in record["relations"]:
            assert len(relation["args"]) >= 2, record["id"]
            for arg in relation["args"].values():
                assert record["text"][arg["start"] : arg["end"]] == arg["text"], record["id"]


@pytest.mark.parametrize("split", ["train", "test"])
def test_each_split_has_every_slot_and_relation(datasets, split):
    postings = read(datasets / "job-postings", [split])
    assert {slot for record in postings for slot in record["fields"]} == JOB_SLOTS
    games = read(datasets / "nfl", [split])
    found = {(r["type"], frozenset(r["args"])) for game in games for r in game["relations"]}
    assert found == {(kind, frozenset(roles)) for kind, roles in NFL_ROLES.items()}


def test_new_postings_are_unseen(datasets):
    folder = datasets / "job-postings"
    new = {path.read_text(encoding="utf-8") for path in folder.glob("new/*.txt")}
    companies = {name for record in read(folder) for name in record["fields"].get("company", [])}
    assert len(new) == 3
    assert [name for name in companies for text in new if name in text] == []


def test_winners_have_the_higher_score(datasets):
    for record in read(datasets / "nfl"):
        points = {
            args["team"]["text"]: int(args["score"]["text"])
            for args in args_of(record, "TeamScoringAll")
        }
        for args in args_of(record, "GameWinner"):
            assert points.get(args["team"]["text"]) == max(points.values(), default=None)


def test_incident_labels_agree_with_each_other(datasets):
    for record in read(datasets / "incidents"):
        attacks = args_of(record, "Attack")
        fields = {role: [arg["text"]] for args in attacks for role, arg in args.items()}
        assert record["fields"] == fields, record["id"]
        assert record["relevant"] is bool(attacks), record["id"]


def test_seminar_tags_are_known_and_balanced(datasets):
    paths = sorted((datasets / "seminars").glob("*.txt"))
    assert len(paths) == 40
    seen = set()
    for path in paths:
        opened = []
        for closing, tag in re.findall(r"<(/?)(\w+)>", path.read_text(encoding="utf-8")):
            if closing:
                assert opened[-1:] == [tag], path.name
                opened.pop()
            else:
                opened.append(tag)
                seen.add(tag)
        assert opened == [], path.name
    assert seen == SEMINAR_SLOTS | {"sentence", "paragraph"}
