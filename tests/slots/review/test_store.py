import sqlite3
from contextlib import closing

import pytest

from rapier import RapierError
from slots.review.store import SCHEMA_VERSION, ConflictError, Entry, Store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.db"


def test_changes_and_their_undoing_are_there_after_reopening(path):
    with closing(Store(path)) as store:
        first = store.write("first", {"a": 1, "b": "\ud800🎉"}, {"a": 0})
        assert store.undo(store.write("second", {"a": 2}, {"a": first})) == ("second", ["a"])
    with closing(Store(path)) as store:
        assert store.entries == {"a": Entry(1, first), "b": Entry("\ud800🎉", first)}
        assert store.history() == [first]


def test_nothing_is_overwritten_unseen(path):
    with closing(Store(path)) as store:
        first = store.write("first", {"a": 1}, {"a": 0})
        with pytest.raises(ConflictError):
            store.write("stale", {"a": 2, "b": 2}, {"a": 0})
        second = store.write("second", {"a": 3}, {"a": first})
        with pytest.raises(ConflictError):
            store.undo(first)
        assert store.entries == {"a": Entry(3, second)}


def test_a_failed_write_is_not_acknowledged(path):
    with closing(Store(path)) as store:
        store._db.execute("PRAGMA max_page_count = 1")  # As on a full disk.
        with pytest.raises(RapierError, match="Not saved"):
            store.write("big", {"a": "x" * 100_000}, {})
        assert (store.entries, store.history()) == ({}, [])


def test_a_second_server_is_kept_out(path):
    with closing(Store(path)), pytest.raises(RapierError, match="another rapier review"):
        Store(path)


def test_other_files_are_refused_and_left_alone(path, tmp_path):
    Store(path).close()
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE theirs (x)")
    (tmp_path / "text.db").write_text("Not a database at all. " * 20)
    for name, problem in [
        ("answers", "schema 2"),
        ("other", "other program"),
        ("text", "not a database"),
    ]:
        before = (tmp_path / f"{name}.db").read_bytes()
        with pytest.raises(RapierError, match=problem):
            Store(tmp_path / f"{name}.db")
        assert (tmp_path / f"{name}.db").read_bytes() == before
