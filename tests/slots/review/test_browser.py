"""The page in real Chromium, against the command in a process of its own."""

import json
import shutil
from urllib.parse import urlsplit

import pytest
from browsing import Tab, chromium, server

from rapier.rules import parse_model

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium")

MARKUP = "<img src=x onerror=\"document.title='broken'\"> <b>&amp;"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def folder(tmp_path, talks):
    (tmp_path / "talks").mkdir()
    for talk in talks:
        (tmp_path / "talks" / talk.id).write_bytes(f"{talk.text}\r\n{MARKUP}".encode())
    return tmp_path


def downloaded(tab, key):
    tab.press("E")
    with tab.page.expect_download() as download:
        tab.press(key)
    return download.value.path().read_text(encoding="utf-8")


def test_label_correct_edit_and_restart(browser, folder, talks):
    key = {talk.id: talk for talk in talks}

    def shown():
        return key[tab[".document h2"].inner_text()]

    with server(folder, "talks") as address:
        tab = Tab(browser, address)
        tab.name_slots("speaker", "room")
        assert tab[".text"].text_content() == f"{shown().text}\r\n{MARKUP}"
        assert tab[".text img, .text b"].count() == 0
        answers = {}
        for _ in range(5):
            talk = shown()
            tab.label(talk.fields["speaker"][0][:-1].lower(), "1")  # It completes the last word.
            tab.press("/")
            tab.enter("where:")
            tab.press("ArrowRight", "Shift+ArrowRight", "2")
            while stray := tab[".value.suggested button"].all():
                stray[0].click()
            answers[talk.id] = talk.fields
            tab.press("Enter")

        tab.wait_for_learning()
        tab.press("n")
        talk = shown()
        assert {slot: tab.values(slot) for slot in talk.fields} == talk.fields
        expect(tab[".slot .share"]).to_have_count(2)
        tab[".text mark.suggested"].last.click()
        expect(tab[".why h2"]).to_contain_text(talk.fields["room"][0])
        assert tab[".why .reasons li"].count() > 0
        tab.press("Shift+ArrowLeft", "2", "Enter")  # The room without its number.
        answers[talk.id] = talk.fields | {"room": talk.fields["room"][0].split()[:1]}

        tab.wait_for_learning()
        tab.press("R", "e")
        tab["textarea"].fill("<[word=welcome]>")
        expect(tab[".outcome"]).to_contain_text("Newly found")
        tab.press("Enter")
        expect(tab[".rule"].filter(has_text="yours")).to_contain_text("<[word=welcome]>")

    with server(folder, "talks", port=urlsplit(address).port):
        assert tab.problems == []
        tab = Tab(browser, address)
        expect(tab["#status"]).to_contain_text("6 labelled")
        assert "welcome" in tab.values("speaker")
        records = [json.loads(line) for line in downloaded(tab, "2").splitlines()]
        assert {record["id"]: record["fields"] for record in records} == answers
        for record in records:
            for span in record["spans"]:
                assert [record["text"][span["start"] : span["end"]]] == record["fields"][
                    span["slot"]
                ]
        rules = parse_model(downloaded(tab, "1"))["speaker"].rules
        assert [(rule.enabled, rule.by_hand) for rule in rules[:2]] == [
            (False, False),
            (True, True),
        ]

        tab.press("A", "u", "u")  # The rule's edit, then the last document.
        expect(tab["#status"]).to_contain_text("5 labelled")
        assert shown() == talk
        assert (tab.problems, tab.page.title()) == ([], "talks · rapier review")


def test_the_mouse_and_two_tabs(browser, folder):
    with server(folder, "talks/talk-0", "--slots", "speaker,room") as address:
        first, second = Tab(browser, address), Tab(browser, address)
        first.label("a", "2")  # "All" starts so too, but this is how "are" is spelled.
        first.label("talk", "2")
        assert first.values("room") == ["Talk", "are"]
        first.press("u", "u")
        first.label("Ada", "1")
        box = first[".text mark"].bounding_box()
        y = box["y"] + box["height"] / 2
        second.page.mouse.move(box["x"] + 12, y)
        second.page.mouse.down()
        second.page.mouse.move(box["x"] + 52, y)
        second.page.mouse.up()
        second.press("1")
        assert second.values("speaker") == ["Ada Byron"]

        first.press("Enter")
        expect(first[".empty"]).to_contain_text("No document is waiting")
        second.press("Enter")
        expect(second["#toast"]).to_contain_text("another tab")
        assert second.values("speaker") == ["Ada"]
        second.press("u", "Enter", "A")
        expect(second[".sheet tbody"]).to_contain_text("Ada Byron")
        first.press("u")
        expect(first["#toast"]).to_contain_text("Not undone")
        assert first.problems == second.problems == []


def test_questions_about_relations(browser, tmp_path):
    (tmp_path / "game.txt").write_text("🏈 Dallas beat Miami. Denver met Boston.", encoding="utf-8")
    rule = "80% <winner: [kind=capital]> [kind=lower] <loser: [kind=capital]>  # 4 right, 0 wrong"
    (tmp_path / "games.rules").write_text(f"rapier-rules 1\nrelation Beat(winner, loser)\n{rule}")
    with server(tmp_path, "game.txt", "--model", "games.rules") as address:
        tab = Tab(browser, address)
        for _ in range(2):
            tab.press("y" if "beat" in tab[".question p"].inner_text() else "n")
        expect(tab[".empty"]).to_contain_text("No question is left")
        expect(tab[".choice"].last).to_contain_text("1 · 1")
        tab.press("D")
        assert tab[".text mark"].all_text_contents() == ["Dallas", "Miami"]
        assert tab.problems == []
