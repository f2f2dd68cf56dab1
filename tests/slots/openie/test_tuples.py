import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.carb import best_score, read_triples
from rapier.text import Analyzer
from slots.cli import main
from slots.openie import as_spans, extract_tuples, find_tuples

GAME = (
    "Blake threw three touchdown passes as New Orleans opened up a 28–0 halftime lead and "
    "cruised to a 31–15 victory over the 49ers."
)
PIECES = "the a rebels bombs bombed was by of and who said to , , . ( \" ' 's - Ann Mayor never in"


def triples(text):
    return [tuple(part.text for part in each[:3]) for each in extract_tuples([text])[0]]


@pytest.mark.parametrize("dash", "–-")
def test_the_papers_sentence(dash):
    corpus = Analyzer(["word"])([GAME.replace("–", dash)])
    found = {
        " | ".join(corpus.text(*span) for span in fields).replace(dash, "–")
        for fields in find_tuples(corpus).fields
    }
    assert found == {
        "Blake | threw | three touchdown passes",
        "three touchdown passes | as | New Orleans",
        "New Orleans | opened up | a 28–0 halftime lead",
        "New Orleans | cruised to | a 31–15 victory",
        "a 28–0 halftime lead | and cruised to | a 31–15 victory",
        "a 31–15 victory | over | the 49ers",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acme's purchase of Widgets failed.", ("Acme", "purchase of", "Widgets")),
        ("We met Ann Lee, founder of Acme.", ("Ann Lee", "founder of", "Acme")),
        ("New York Mayor Bloomberg spoke.", ("Bloomberg", "Mayor", "New York")),
        ("Ann Lee, a teacher, spoke.", ("Ann Lee", "", "a teacher")),
        ("The firm never paid the fine.", ("The firm", "never paid", "the fine")),
        ("She wants to buy a farm in Ohio.", ("She", "wants to buy", "a farm in Ohio")),
        ("In May, the plant closed.", ("the plant", "closed", "In May")),
        ("The plant closed, Lee said.", ("Lee", "said", "The plant closed")),
        ('She wrote the song "Blue Sky".', ("She", "wrote", 'the song "Blue Sky"')),
        ("THE BANK WAS BOMBED BY REBELS.", ("THE BANK", "WAS BOMBED BY", "REBELS")),
    ],
)
def test_kinds_of_tuple(text, expected):
    assert expected in triples(text)


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join), max_size=3))
def test_fields_lie_apart_in_their_sentence_and_survive_as_spans(texts):
    found = extract_tuples(texts)
    for text, tuples in zip(texts, found, strict=True):
        for each in tuples:
            assert each.arg1.text and each.arg2.text
            assert all(text[part.start : part.end] == part.text for part in each[:3])
            spans = sorted((part.start, part.end) for part in each[:3])
            edges = [each.sentence[0], *itertools.chain(*spans), each.sentence[1]]
            assert edges == sorted(edges)
    corpus = Analyzer(["word"])(texts)
    assert as_spans(corpus, found).fields.tolist() == find_tuples(corpus, True).fields.tolist()


def test_command_writes_a_line_for_each_document(tmp_path, capsys):
    source = tmp_path / "in.jsonl"
    source.write_text('{"id": "a", "text": "Ann met\\tBo."}\n{oops\n{"id": "c", "text": "Hi"}\n')
    assert main(["tuples", str(source)]) == 1
    first, broken, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert first["tuples"][0]["arg2"] == {"text": "Bo", "start": 8, "end": 10}
    assert "error" in broken
    assert last == {"id": "c", "tuples": []}


def test_command_writes_carb_rows(tmp_path, capsys):
    source, output = tmp_path / "in.txt", tmp_path / "out.tsv"
    source.write_text("Ann met\tBo in\nOhio.")
    assert main(["tuples", str(source), "-o", str(output), "--min-confidence", "0.5"]) == 0
    assert output.read_text() == "Ann met Bo in Ohio.\t0.8\tmet\tAnn\tBo in Ohio\n"
    assert main(["tuples", str(source), "-o", str(tmp_path / "out.csv")]) == 1
    assert ".jsonl or .tsv" in capsys.readouterr().err


def test_carb_scorer_pairs_precision_one_to_one():
    gold = read_triples(["s\tmet\tAnn\tBo\tin May", "s\tis\tBo\ttall\tC: she said"], gold=True)
    found = read_triples(
        ["s\t0.9\tmet\tAnn\tBo", "s\t0.5\tbe\tBo\ttall", "s\t0.1\tmet\tAnn\tBo"], False
    )
    assert best_score(gold, found)[1:] == pytest.approx((100, 80, 0.5))


def test_carb_scorer_gives_ollie_its_published_score(shared_data):
    gold, found = (
        (shared_data / "carb" / name).read_text("utf-8").splitlines()
        for name in ("test-gold.tsv", "tool-output/ollie-test.tsv")
    )
    assert round(best_score(read_triples(gold, True), read_triples(found, False)).f1, 1) == 41.1
