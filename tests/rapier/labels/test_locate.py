import datetime as dt
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier.labels import locate, value_key


def found(text, value):
    return [text[start:end] for start, end in locate(text, value)]


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("In ATLANTA or Atlanta", "atlanta", ["ATLANTA", "Atlanta"]),
        ("Java and JavaScript", "Java", ["Java"]),
        ("Wean\r\n   Hall 5409", "Wean Hall 5409", ["Wean\r\n   Hall 5409"]),
        ("New\xa0York", "New York", ["New\xa0York"]),
        ("New York", "New\xa0York ", ["New York"]),
        ("NewYork", "New York", []),
        ("at 3:30PM", "3:30 PM", ["3:30PM"]),
        ("O’Reilly’s “Lab”", "O'Reilly's \"Lab\"", ["O’Reilly’s “Lab”"]),
        ("3-5 years", "3–5 years", ["3-5 years"]),
        ("é Cafe\u0301 Noe\u0308l.", "CAFÉ NOËL", ["Cafe\u0301 Noe\u0308l"]),
        ("Café", "Cafe\u0301", ["Café"]),
        ("Cafe\u0301", "Cafe", []),
        ("Große Straße 1", "STRASSE 1", ["Straße 1"]),
        ("İstanbul, Türkiye", "istanbul", ["İstanbul"]),
        ("\ufeffAt\xadlan\u200bta\u200b!", "Atlanta", ["At\xadlan\u200bta"]),
        ("❤️Python😀", "python", ["Python"]),
        ("我们在北京招聘Python工程师", "北京", ["北京"]),
        ("我们在北京招聘Python工程师", "python", ["Python"]),
        ("北京\n大学", "北京大学", ["北京\n大学"]),
        ("ทำงานที่กรุงเทพวันนี้", "กรุงเทพ", ["กรุงเทพ"]),
        ("नई दिल्ली में", "दिल्ली", ["दिल्ली"]),
        ("नई दिल्ली में", "दि", []),
        ("Acme Inc is here", "Acme Inc.", ["Acme Inc"]),
        ("", "x", []),
        ("x", " ", []),
    ],
)
def test_text_typed_another_way(text, value, expected):
    assert found(text, value) == expected


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("Total 9.00", 9, ["9.00"]),
        ("On 9/12/2018, total 9.00", "9", ["9.00"]),
        ("9 items at 9.00", 9.0, ["9"]),
        ("Total 9.50", 9, []),
        ("Total 9.50", 9.5, ["9.50"]),
        ("Total 9,50", 9.5, ["9,50"]),
        ("Pay $1,200 a week", 1200, ["1,200"]),
        ("Pay $1,200 a week", "$1200", ["$1,200"]),
        ("Pay $1,200 a week", 200, []),
        ("Pay €1,200.00, or 1200 marks", "1200.0 €", ["€1,200.00"]),
        ("Total 1,200.00 USD", "$ 1,200", ["1,200.00"]),
        ("15 items", "15%", []),
        ("Call (415) 555-0100.", 4155550100, ["(415) 555-0100"]),
        ("Call +44 20 7946 0958", "44-20-7946-0958", ["+44 20 7946 0958"]),
        ("Call 415.555.01009", "415-555-0100", []),
        ("Total 12345678.90", 1234567890, []),
        ("1.200,00 € or 1\u202f200 €", 1200, ["1.200,00", "1\u202f200"]),
        ("Rs 12,00,000", 1200000, ["12,00,000"]),
        ("Pay 1200", "1,200", ["1200"]),
        ("Pay 1,200", "1.20E+03", ["1,200"]),
        ("due 25/12/2018", 43459, ["25/12/2018"]),
        ("due 25 December", 43459, []),
        ("MA 02134", 2134, ["02134"]),
        ("down −5.0 from 5.0", -5, ["−5.0"]),
        ("0.30", 0.1 + 0.2, ["0.30"]),
        ("since 25/12/2018", 2018, ["2018"]),
        ("3-5 years", 3, ["3"]),
        ("Python 3.10", "Python 3.1", []),
    ],
)
def test_numbers(text, value, expected):
    assert found(text, value) == expected


CHRISTMAS = [
    *("25/12/2018", "12/25/18", "25.12.2018", "2018-12-25", "25-Dec-18", "2018年12月25日"),
    *("December 25th, 2018", "25 December 2018", "Dec. 25"),
    *("25. Dezember 2018", "25 décembre 2018", "25 de diciembre de 2018"),
]


@pytest.mark.parametrize("written", CHRISTMAS)
@pytest.mark.parametrize(
    "value",
    [
        dt.date(2018, 12, 25),
        dt.datetime(2018, 12, 25),
        "2018-12-25T00:00:00",
        "12/25/2018",
        "Tuesday, December 25, 2018",
    ],
)
def test_dates(written, value):
    assert found(f"Posted 24/12/2018, due {written} at noon", value) == [written]


@pytest.mark.parametrize("written", ["3:30 PM", "3:30p.m.", "15:30", "15h30", "3.30 pm", "3:30"])
@pytest.mark.parametrize("value", [dt.time(15, 30), "15:30:00", "3:30:00 PM"])
def test_times(written, value):
    assert found(f"Not 3:30 AM or 4:30 PM but {written} today", value) == [written]


def test_a_date_with_its_time():
    text = "Sent 25/12/2018. Starts 25/12/2018 at 3:30 PM."
    assert found(text, dt.datetime(2018, 12, 25, 15, 30)) == ["25/12/2018 at 3:30 PM"]


def test_a_date_without_a_year_is_followed_by_a_time():
    assert found("on May 3, 10 am", dt.date(1995, 5, 3)) == ["May 3"]


def test_a_date_typed_without_a_year_or_with_full_stops():
    assert found("from January 2 to January 1st.", "1-Jan") == ["January 1st"]
    assert found("vom 11. Januar 2024 bis 1. November 2024", "01.11.2024") == ["1. November 2024"]


def test_an_ambiguous_date_is_not_guessed():
    first_of_february = dt.date(2018, 2, 1)
    assert found("from 01/02/2018 to 02/01/2018", first_of_february) == []
    assert found("25/12/2017, 01/02/2018, 02/01/2018", first_of_february) == ["01/02/2018"]
    assert found("due 01/02/2018", first_of_february) == ["01/02/2018"]
    assert found("due 1 February 2018", "01/02/2018") == []
    assert found("due 01/02/2018, not 02/01/2018", "1/2/2018") == ["01/02/2018"]


def test_value_key_is_the_scorers_sameness():
    assert value_key("3:30PM") == value_key(" 3 : 30\npm") == "3 : 30 pm"


@given(st.text("ab \n+-", max_size=20), st.text("ab +", max_size=4))
def test_agrees_with_a_search_of_tokens(text, value):
    tokens, wanted = list(re.finditer(r"[a-z]+|\S", text)), value_key(value).split()
    expected, at = [], 0
    while wanted and at < len(tokens):
        run = tokens[at : at + len(wanted)]
        if [token[0] for token in run] == wanted:
            expected.append((run[0].start(), run[-1].end()))
            at += len(wanted) - 1
        at += 1
    assert locate(text, value) == expected


@given(st.text(max_size=20), st.text("aéñßÖ한", min_size=1), st.sampled_from(["NFC", "NFD"]))
def test_offsets_are_right_after_any_text(before, word, form):
    written = unicodedata.normalize(form, word)
    start = len(before) + 1
    assert (start, start + len(written)) in locate(f"{before} {written} x", word.upper())


def test_long_texts():
    assert locate("lorem é 12 " * 100_000 + "Atlanta", "atlanta") == [(1_100_000, 1_100_007)]
    assert locate("a" * 1_000_000, "aaa") == []
    assert locate("1" * 1_000_000, 111) == locate("1," * 100_000, dt.date(2018, 1, 1)) == []
