from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from rapier import Rapier
from slots.formats import Record
from slots.review.pool import key_of
from slots.review.server import open_review
from slots.review.store import Store

PEOPLE = ["Ada Byron", "Alan Kay", "Grace Hopper", "Ken Iverson", "Jean Sammet", "Tony Hoare"]
ROOMS = ["Wean 5409", "Baker 12", "Porter 100", "Doherty 2315", "Hamburg 1001", "Scaife 220"]


@pytest.fixture
def talks():
    """Labelled announcements, with emoji and CRLF before each value."""
    pairs = [(p, ROOMS[(i + shift) % 6]) for shift in range(3) for i, p in enumerate(PEOPLE)]
    return [
        Record(
            f"talk-{number}",
            f"🎉 Talk {number} 👩‍🔬\r\nWho: {who}\r\nWhere: {room}\r\nAll are welcome.",
            {"speaker": [who], "room": [room]},
        )
        for number, (who, room) in enumerate(pairs)
    ]


class Review:
    """A review in this process, as its page sees it."""

    def __init__(self, path, records, model=None, slots=(), **settings):
        self.workspace, app = open_review(
            Store(path), records, "x", Rapier(**settings), model, slots
        )
        self.client = TestClient(app, "http://127.0.0.1:8765")

    def get(self, path, **params):
        response = self.client.get(f"/api/{path}", params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, status=200, **body):
        response = self.client.post(f"/api/{path}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    def export(self, name):
        return self.client.get(f"/api/export/{name}").content.decode()

    def learned(self):
        assert self.workspace.background.wait(120)
        state = self.get("state")
        assert state["problem"] is None
        return state

    def document(self, record):
        return self.get(f"documents/{key_of(record.text)}")

    def answer(self, record, status=200, version=None):
        shown = self.document(record)
        spans = [
            {"slot": slot, "start": (at := record.text.index(value)), "end": at + len(value)}
            for slot in shown["slots"]
            for value in record.fields.get(slot, ())
        ]
        version = shown["version"] if version is None else version
        return self.post(
            f"documents/{shown['key']}", status, spans=spans, slots=shown["slots"], version=version
        )

    def suggested(self, record):
        guesses = [guess for guess in self.document(record)["guesses"] if guess["accepted"]]
        return {guess["slot"]: [record.text[guess["start"] : guess["end"]]] for guess in guesses}

    def edit(self, target, old, new, status=200):
        version = self.get("rules", target=target)["version"]
        return self.post("rules", status, target=target, old=old, new=new, version=version)


@pytest.fixture
def start(tmp_path):
    """Start a review of some records, ending the one before it. Labels go unless `labelled`."""
    with ExitStack() as stack:

        def start(records, labelled=False, **options):
            stack.close()
            records = records if labelled else [Record(r.id, r.text) for r in records]
            review = Review(tmp_path / "review.db", records, **options)
            stack.callback(review.workspace.close)
            return review

        yield start
