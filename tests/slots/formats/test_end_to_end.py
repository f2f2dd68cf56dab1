"""Awkward files, from training to fills."""

import csv
import datetime as dt
import json
from pathlib import Path

import pytest

from rapier import Rapier
from slots.cli import main

CITIES = [
    "Rome",
    "New York",
    "Oslo",
    "Bern",
    "San Diego",
    "Lyon",
    "Kyiv",
    "Cape Town",
    "Graz",
    "Cork",
]


def posting(city, number=0):
    return f"{['Cook', 'Driver', 'Night porter'][number % 3]} wanted\nCity: {city}\nApply today."


@pytest.fixture(scope="module", params=["weighted", "classic"])
def method(request):
    return request.param


@pytest.fixture(scope="module")
def model(method):
    texts = [posting(city, number) for number, city in enumerate(CITIES)]
    return Rapier(method=method).fit(texts, [{"city": city} for city in CITIES])


def fills(model, text):
    [found] = model.extract([text])
    assert all(text[fill.start : fill.end] == fill.text for fill in found)
    return [fill.text for fill in found]


def test_line_endings_and_emoji_move_only_the_offsets(model):
    text = posting("Paris")
    for variant in (text, text.replace("\n", "\r\n"), f"\ufeff😀😀\n{text}"):
        assert fills(model, variant) == ["Paris"]


def test_empty_long_and_unbroken_documents(model):
    assert fills(model, "") == []
    for line in ("x" * 1_000_000, "a1.-" * 250_000, "字" * 350_000):
        assert fills(model, f"{line}\n{posting('Paris')}") == ["Paris"]
    assert fills(model, "some more words\n" * 625_000 + posting("Paris")) == ["Paris"]


@pytest.mark.parametrize(
    ("frame", "cities"),
    [
        (
            "招聘工程师{}名。地点：{}。欢迎申请",
            "北京 上海 广州 深圳 杭州 成都 武汉 西安 南京 天津 重庆",
        ),
        (
            "Нужно {} повара\nГород: {}\nЗвоните",
            "Киев Рига Омск Тверь Сочи Баку Пермь Уфа Орёл Тула Минск",
        ),
    ],
)
def test_other_scripts_learn(method, frame, cities):
    *seen, unseen = cities.split()
    texts = [frame.format(number, city) for number, city in enumerate(seen)]
    model = Rapier(method=method).fit(texts, [{"city": city} for city in seen])
    assert fills(model, frame.format(12, unseen)) == [unseen]


def test_a_workbook_with_typed_cells_is_filled_corrected_and_learned_from_again(method, save):
    workbook = pytest.importorskip("openpyxl").Workbook()
    workbook.active.append(["Text", "Total", "Day"])
    for day in range(13, 26):
        text = f"Receipt\nDate: {day}/12/2018\nTotal: {day - 10}.00\nThank you"
        workbook.active.append([text, day - 10, dt.date(2018, 12, day)] if day < 25 else [text])
    workbook.save("a.xlsx")
    assert main(["train", "a.xlsx", "-o", "a.rules", "--method", method]) == 0
    assert main(["extract", "a.rules", "a.xlsx", "-o", "b.csv"]) == 0
    with Path("b.csv").open(encoding="utf-8-sig", newline="") as file:
        first, *_, last = csv.DictReader(file)
    assert (first["Total"], first["Day"], first["day_confidence"]) == ("3", "2018-12-13", "")
    assert (last["Total"], last["Day"]) == ("15.00", "25/12/2018")
    assert 0 < float(last["day_confidence"]) <= 1
    assert main(["train", "b.csv", "-o", "b.rules", "--method", method]) == 0
    assert Rapier.load("b.rules").predict([text]) == [{"day": ["25/12/2018"], "total": ["15.00"]}]


def test_an_unreadable_document_fails_the_run_but_not_the_rest(model, save):
    model.save("a.rules")
    save("d/1.txt", b"caf\xe9")
    save("d/2.html", "<h1>Cook wanted</h1>City: <b>Paris</b><br>Apply today.")
    assert main(["extract", "a.rules", "d", "-o", "out.jsonl"]) == 1
    bad, good = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert (bad["id"], "--encoding" in bad["error"]) == ("1.txt", True)
    [fill] = good["fills"]
    assert good["text"][fill["start"] : fill["end"]] == "Paris"
