import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier import limits
from rapier.attributes import plain
from rapier.errors import RapierError
from rapier.lexicon.tags import lexicon
from rapier.lexicon.wordnet import wordnet
from rapier.text import Analyzer, Vocabulary, vocabulary
from rapier.text.spelling import shape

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


PIECES = ["the", "IN", "Texas", "Paris", "dog", "s", "ing", "A", "7", "½", "É", "e\u0301", "Σ", "İ"]


@given(st.lists(st.sampled_from([*PIECES, " ", " ", "’", "北", "😀", "\ud800", "\0"])).map("".join))
def test_a_spelling_is_described_as_it_would_be_alone(text):
    corpus, tags = analyze([text]), lexicon().tags
    for position in corpus.positions(0):
        form, found = plain(corpus.text(position, position + 1)), dict(corpus.symbols_at(position))
        word = form.lower()
        named = form.title() in tags or form.upper() in tags
        assert (found["word"], found["prefix"], found["suffix"]) == (word, word[:3], word[-3:])
        assert (found["shape"], found["tag"]) == (shape(form), lexicon().tag(form))
        assert found["known"] == ("word" if word in tags else "name" if named else "no")
        assert found["root"] in (word, wordnet().root(word, found["tag"][0] == "V"))


def test_every_listed_word_has_its_tag():
    tags = {form: tag for form, tag in lexicon().tags.items() if form.isalpha()}
    corpus = Analyzer(["tag"])([" ".join(tags)])
    assert [corpus.symbols_at(at)[1][1] for at in corpus.positions(0)] == list(tags.values())


def test_the_longest_entry_gives_its_words_their_classes():
    classes = column("in Kansas City , Kansas", "class")
    assert classes == [None, "kansas_city.n.01", "kansas_city.n.01", None, "kansas.n.01"]


@given(st.lists(st.tuples(st.sampled_from(["word", "tag", "class"]), st.text("a\n\0ÿ\ud800"))))
def test_symbols_are_numbered_as_they_arrive(symbols):
    numbered, distinct = Vocabulary(), list(dict.fromkeys(symbols))
    for symbol in symbols:
        assert numbered.symbols(symbol[0], [symbol[1]]) == [distinct.index(symbol)]
        assert numbered.names()[distinct.index(symbol)] == symbol
    assert numbered.names() == distinct


def test_a_few_long_words_fill_a_vocabulary(monkeypatch):
    monkeypatch.setattr(vocabulary, "_MOST_BYTES", 1000)
    analyzer = Analyzer(["word"])
    assert not analyzer(["a" * 600]).vocabulary.full
    assert analyzer(["b" * 600]).vocabulary.full


def test_the_table_of_spellings_grows():
    words = [f"{n}" for n in range(40_000)]
    assert Analyzer(["word"])([" ".join(words * 2)]).layers["words"].max() == 40_000


def test_a_document_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 10)
    with pytest.raises(RapierError, match="limit is 10"):
        analyze(["x" * 11])
