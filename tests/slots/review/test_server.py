import socket

import pytest

from slots.cli import main
from slots.formats import Record
from slots.review.guard import BODY_BYTES
from slots.review.server import listen


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example:8765"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_foreign_requests_are_refused(start, talks, headers):
    review = start(talks)
    slots = {"names": ["a"], "version": 0}
    assert review.client.post("/api/slots", json=slots, headers=headers).status_code == 403
    assert review.client.get("/api/export/labels.jsonl", headers=headers).status_code == 403
    assert review.get("history") == []


def test_the_page_is_served_to_loopback_and_may_load_nothing_else(start, talks):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    response = start(talks).client.get("/", headers=headers)
    assert "main.js" in response.text
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_bad_requests_get_a_message(start, talks):
    review = start(talks)
    assert "malformed" in review.post("slots", 422, names=3)["error"]
    assert "Reload" in review.post("documents/nothing", 400, spans=[], version=0)["error"]
    assert "at most" in review.post("slots", 413, names=["x" * BODY_BYTES])["error"]
    assert "no model yet" in review.export("model.rules")


def test_markup_in_documents_and_names_stays_text(start):
    record = Record("<i>id</i>", "<script>x</script> <b>bold</b>", {"<u>": ["<b>bold</b>"]})
    review = start([record], labelled=True)
    review.learned()
    preview = review.post("rules/preview", target="<u>", new="<[word=x]>")
    for html in (
        review.get("answers")["html"],
        review.get("rules", target="<u>")["html"],
        preview["html"],
    ):
        assert "&lt;b&gt;bold" in html
        assert not any(markup in html for markup in ("<script", "<b>bold", "<i>id", "<u>"))


def test_it_listens_on_loopback_alone():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_the_command_names_what_stops_it(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Some text.")
    (tmp_path / "blank.txt").write_text("\n")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        for arguments, problem in [
            (["a.txt", "--port", str(ours.getsockname()[1])], "another --port"),
            (["blank.txt"], "no text"),
            (["a.txt", "--method", "magic"], "Unknown method"),
            (["a.txt", "--port", "0", "--db", "nowhere/a.db"], "--db"),
        ]:
            assert main(["review", *arguments]) == 1
            assert problem in capsys.readouterr().err
