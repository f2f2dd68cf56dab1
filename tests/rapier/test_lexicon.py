import io
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier.errors import RapierError
from rapier.lexicon.phrases import Trie, build_trie, mark_phrases
from rapier.lexicon.tags import lexicon
from rapier.lexicon.wordnet import SENSES, TABLE, wordnet
from rapier.text import Analyzer


@pytest.fixture
def reader(shared_data, monkeypatch):
    """NLTK's reader of the WordNet that the shipped table was built from."""
    import nltk

    if not (shared_data / "nltk_data").is_dir():
        pytest.skip("needs NLTK's WordNet")
    monkeypatch.setattr(nltk.data, "path", [str(shared_data / "nltk_data")])
    return nltk.corpus.wordnet


def test_the_table_agrees_with_nltk(reader):
    table = wordnet()
    words = sorted({w for part in "nv" for w in reader.all_lemma_names(part) if w.isalpha()})
    assert set(words) <= table.numbers.keys()
    sample = [word for word in random.Random(0).sample(words, 1500) if len(word) > 1]
    # Quoted, the words make no phrases.
    corpus = Analyzer(["class", "root"])([f'"{word}"' for word in sample])
    for document, word in enumerate(sample):
        senses = [dict.fromkeys(lemma.synset() for lemma in reader.lemmas(word, p)) for p in "nv"]
        assert table.senses_of(table.numbers[word]) == [s.name() for part in senses for s in part]
        common = [sense for part in senses for sense in list(part)[:SENSES]]
        for sense in common:
            parents = sense.hypernyms() + sense.instance_hypernyms()
            assert set(table.hypernyms(sense.name())) == {parent.name() for parent in parents}
        symbols = corpus.symbols_at(corpus.positions(document)[1])
        classes = {value for attribute, value in symbols if attribute == "class"}
        if classes and ("root", word) in symbols:
            assert classes == {s.name() for c in common for p in c.hypernym_paths() for s in p}


@pytest.mark.parametrize(
    ("word", "as_noun", "as_verb"),
    [
        ("cities", "city", "city"),
        ("boxes", "box", "box"),
        ("firemen", "fireman", "fireman"),
        ("geese", "goose", "goose"),
        ("building", "building", "build"),
        ("saw", "saw", "see"),
        ("hoped", "hope", "hope"),
        ("glass", "glass", "glass"),
        ("gas", "gas", "gas"),
        ("zorblaxes", "zorblaxes", "zorblaxes"),
        ("", "", ""),
    ],
)
def test_roots(word, as_noun, as_verb):
    assert (wordnet().root(word), wordnet().root(word, verb=True)) == (as_noun, as_verb)


def test_senses_are_known_by_their_whole_names():
    names = ["city.n.01", "run.v.01", "city.n.0", "city.n.99", "city", ""]
    assert list(filter(wordnet().has_synset, names)) == names[:2]


def test_tags_are_listed_in_some_case_or_else_guessed():
    listed = {"the": "DT", "THE": "DT", "pittsburgh": "NNP", "zilch": "NN", "1": "CD"}
    guessed = {"Zorb": "NNP", "zorb": "NN", "zorbs": "NNS", "zorbless": "JJ", "zorbus": "NN"}
    tags = listed | guessed | {"zorbing": "VBG", "zorbed": "VBN", "zorbly": "RB", "☃": "SYM"}
    assert {form: lexicon().tag(form) for form in tags} == tags


@given(
    st.sets(st.lists(st.integers(1, 3), min_size=2, max_size=4).map(tuple)),
    st.lists(st.integers(0, 3)),
)
def test_phrases_are_leftmost_and_longest(phrases, text):
    edges, nodes = build_trie(phrases, 4)
    found, expected = np.zeros(len(text), np.int32), []
    complete = np.array([phrase in phrases for phrase in nodes])
    mark_phrases(np.array(text, np.int32), *Trie.of(edges), complete, found)
    while rest := tuple(text[len(expected) :]):
        longest = max((p for p in phrases if rest[: len(p)] == p), key=len, default=None)
        expected += [nodes[longest]] * len(longest) if longest else [0]
    assert found.tolist() == expected


def saved(save=np.savez, **arrays):
    save(file := io.BytesIO(), **arrays)
    return file.getvalue()


def changed(name, change):
    arrays = dict(np.load(TABLE))
    return saved(**arrays | {name: change(arrays[name])})


DAMAGED = {
    "missing": None,
    "empty": lambda: b"",
    "text": lambda: b"city.n.01\n",
    "cut short": lambda: TABLE.read_bytes()[:500_000],
    "overwritten": lambda: TABLE.read_bytes()[:999] + bytes(99) + TABLE.read_bytes()[1098:],
    "one array": lambda: saved(np.save, arr=np.zeros(3)),
    "other arrays": lambda: saved(other=np.zeros(3)),
    "too few uses": lambda: changed("uses", lambda uses: uses[:-1]),
    "no such synset": lambda: changed("senses", lambda senses: senses + 1_000_000),
    "fractions": lambda: changed("parents", lambda parents: parents / 2),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_table_is_refused(damage, tmp_path, monkeypatch):
    monkeypatch.setenv("RAPIER_WORDNET", str(path := tmp_path / "other.npz"))
    if DAMAGED[damage]:
        path.write_bytes(DAMAGED[damage]())
    with pytest.raises(RapierError, match=r"other\.npz is not a WordNet table"):
        wordnet.__wrapped__()


def test_another_table_has_another_fingerprint(tmp_path, monkeypatch):
    monkeypatch.setenv("RAPIER_WORDNET", str(path := tmp_path / "other.npz"))
    path.write_bytes(changed("uses", np.zeros_like))
    other = wordnet.__wrapped__()
    assert other.fingerprint != wordnet().fingerprint and other.root("cities") == "cities"
