import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier import limits
from rapier.errors import RapierError
from rapier.text import Analyzer

analyze = Analyzer()


def column(text, attribute):
    corpus = analyze([text])
    return [dict(reversed(corpus.symbols_at(p))).get(attribute) for p in corpus.positions(0)]


def forms(corpus, document):
    return [corpus.text(p, p + 1) for p in corpus.positions(document)]


@given(st.lists(st.text(), max_size=4))
def test_offsets_slice_to_the_text(texts):
    corpus = analyze(texts)

    def visible(text):
        return [c for c in text if not c.isspace() and unicodedata.category(c) != "Cf"]

    for document, text in enumerate(texts):
        assert visible("".join(forms(corpus, document))) == visible(text)


@given(st.text("ab É9_-.,\t\n😀"))
def test_tokens_are_runs_of_letters_or_digits_or_single_characters(text):
    assert forms(analyze([text]), 0) == re.findall(r"[^\W\d_]+|\d+|\S", text)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_gaps_do_not_depend_on_line_endings(newline):
    text = "a: b  c\td\n e \n\nf".replace("\n", newline)
    gaps = ["paragraph", "none", "space", "wide", "wide", "line", "paragraph"]
    assert column(text, "before") == gaps
    assert column(text, "after") == [*gaps[1:], "paragraph"]
    assert column(text, "line") == ["1"] * 5 + ["2", "3"]
    assert column(text, "indent") == ["no"] * 5 + ["yes", "no"]


def test_words_ignore_case_accent_encoding_and_typography():
    words = column("\ufeffCafe\u0301 CAFÉ soft\u00adware ’ “ –", "word")
    assert words == ["café", "café", "software", "'", '"', "-"]


def test_text_without_spaces_has_a_token_a_character():
    assert column("在北京ABC工作", "word") == ["在", "北", "京", "abc", "工", "作"]


def test_tags_shapes_roots_and_repeats():
    text = "The geese bombed Zorblax in 1999 IN A McCoy"
    assert column(text, "tag")[:6] == ["DT", "NNS", "VBN", "NNP", "IN", "CD"]
    assert column(text, "shape") == ["Xx", "x", "x", "Xx", "x", "9999", "XX", "X", "XxX"]
    assert column(text, "root")[1:3] == ["goose", "bomb"]
    assert column(text, "count")[3:7] == ["once", "twice", "once", "twice"]
    assert column(text, "seen")[3:7] == ["no", "no", "no", "yes"]


def test_the_table_of_spellings_grows():
    words = [f"{n}" for n in range(40_000)]
    assert Analyzer(["word"])([" ".join(words * 2)]).layers["words"].max() == 40_000


def test_a_document_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 10)
    with pytest.raises(RapierError, match="limit is 10"):
        analyze(["x" * 11])
