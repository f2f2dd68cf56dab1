"""Every change that the user makes, kept in SQLite before it is acknowledged."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from rapier.errors import RapierError
from rapier.files import PathLike

SCHEMA_VERSION = 1
_APPLICATION = 0x52415049  # "RAPI"
_SCHEMA = f"""
BEGIN;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    description TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE writes (
    change INTEGER NOT NULL REFERENCES changes,
    subject TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (subject, change)
);
CREATE TABLE cache (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE VIEW current AS
    SELECT subject, max(change) AS change, value FROM writes JOIN changes ON id = change
    WHERE NOT undone GROUP BY subject;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


class ConflictError(RapierError):
    """A change rests on something that has changed since."""


class Entry(NamedTuple):
    """A subject's value, and as its `version` the change that wrote it, or 0."""

    value: Any = None
    version: int = 0


class Store:
    """A log of changes, each of which gives some subjects new JSON values. Nothing is deleted.

    `entries` holds what is current. It is replaced, never changed, so reading takes no lock.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self._lock = threading.RLock()
        try:
            self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
        except sqlite3.Error as error:
            raise RapierError(f"Cannot open {path}: {error}. Give --db another name.") from None
        try:
            self._prepare()
        except (sqlite3.Error, RapierError) as error:
            self._db.close()
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            problem = "another rapier review has it open" if busy else error
            raise RapierError(f"Cannot use {path}: {problem}. Give --db another name.") from None

    def _prepare(self) -> None:
        # Holding the lock for good keeps a second server out, and with it `entries` true.
        self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        self._db.execute("PRAGMA synchronous = FULL")
        if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._db.executescript(_SCHEMA)
        if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise RapierError("it is some other program's database")
        if (version := self._db.execute("PRAGMA user_version").fetchone()[0]) != SCHEMA_VERSION:
            raise RapierError(f"it has schema {version}, and this rapier reads {SCHEMA_VERSION}")
        self._load()

    def _load(self) -> None:
        rows = self._db.execute("SELECT subject, value, change FROM current ORDER BY change")
        self.entries = {subject: Entry(json.loads(value), at) for subject, value, at in rows}

    def __getitem__(self, subject: str) -> Entry:
        return self.entries.get(subject, Entry())

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._db:
                yield self._db
        except sqlite3.Error as error:
            raise RapierError(f"Not saved in {self.path}: {error}. Check its disk.") from error

    def write(self, description: str, values: Mapping[str, Any], seen: Mapping[str, int]) -> int:
        """Make a change, provided that the versions which the user has `seen` are still current."""
        with self._lock:
            if any(self[subject].version != version for subject, version in seen.items()):
                raise ConflictError("Not saved: another tab has changed this since you opened it.")
            with self._transaction() as db:
                cursor = db.execute("INSERT INTO changes (description) VALUES (?)", [description])
                change = cursor.lastrowid or 0
                rows = [(change, subject, json.dumps(value)) for subject, value in values.items()]
                db.executemany("INSERT INTO writes VALUES (?, ?, ?)", rows)
            self.entries = self.entries | {s: Entry(value, change) for s, value in values.items()}
        return change

    def undo(self, change: int) -> tuple[str, list[str]]:
        """Take back a change that none has overwritten. Return its description and subjects."""
        query = "SELECT description, subject FROM changes JOIN writes ON id = change WHERE id = ?"
        with self._lock:
            rows = self._db.execute(query, [change]).fetchall()
            if not rows or any(self[subject].version != change for _, subject in rows):
                raise ConflictError("Not undone: another tab has changed this since.")
            with self._transaction() as db:
                db.execute("UPDATE changes SET undone = 1 WHERE id = ?", [change])
            self._load()
        return rows[0][0], [subject for _, subject in rows]

    def history(self) -> list[int]:
        """Return the changes that stand, oldest first."""
        with self._transaction() as db:
            return [row[0] for row in db.execute("SELECT id FROM changes WHERE NOT undone")]

    def remember(self, name: str, value: Any) -> None:
        """Keep something that could be worked out again, outside the log."""
        with self._transaction() as db:
            db.execute("REPLACE INTO cache VALUES (?, ?)", [name, json.dumps(value)])

    def recall(self, name: str) -> Any:
        with self._transaction() as db:
            row = db.execute("SELECT value FROM cache WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else None

    def close(self) -> None:
        with self._lock:
            self._db.close()
