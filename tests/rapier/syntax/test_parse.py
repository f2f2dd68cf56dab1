import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier.syntax import parse
from rapier.syntax.sentences import SENTENCE_WORDS
from rapier.syntax.tagging import NP
from rapier.text import Analyzer

CLAUSE = ["word", "chunk", "role", "prep", "voice", "subject_of", "object_of"]
PIECES = (
    "the a rebels bomb bombs bombed was by of and who that said to , . ( ) \" ' 's n't - Mr. "
    "Ann 12 after killing \n \n\n é 山"
)
texts = st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join) | st.text(
    max_size=20
)


def sentences(text):
    corpus = Analyzer(["word"])([text])
    return [corpus.text(*span) for span in parse(corpus).sentences]


def phrases(text):
    """Each noun phrase, with its governors."""
    corpus = Analyzer(CLAUSE)([text])
    found = parse(corpus)
    return {
        corpus.text(start, stop).lower(): {
            f"{name}={value}" for name, value in corpus.symbols_at(stop - 1) if name.endswith("_of")
        }
        for start, stop, kind in zip(found.starts, found.stops, found.kinds, strict=True)
        if kind == NP
    }


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    "expected",
    [
        ["St. Louis won on Sept. 12.", "Dallas lost."],
        ["Mr. J. R. Ewing paid $3.50 at example.com.", "Was it enough?", "No!"],
        ['He said, "We won."', "They left."],
        ["The car is Ann's.", "It is red."],
        ["The U.S. team scored twice\nin the first half.", "It won."],
    ],
)
def test_sentences(expected, case):
    assert sentences(case(" ".join(expected))) == list(map(case, expected))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("She moved to the U.S. The rest stayed.", 2),
        ("Yahoo! bought it.", 1),
        ("A heading\n\nand a paragraph", 2),
        ("Needs:\n- Python\n- Go", 3),
        ("we met Ann. she left. it rained.", 3),
        ("", 0),
    ],
)
def test_capitals_and_lines_decide_doubtful_breaks(text, count):
    assert len(sentences(text)) == count


def test_endless_sentences_are_cut():
    assert len(sentences("and the dog " * SENTENCE_WORDS)) == 3


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("text", "phrase", "governor"),
    [
        ("The mayor was murdered.", "the mayor", "subject_of=be murdered"),
        ("Rebels bombed the bridge.", "rebels", "subject_of=bomb"),
        ("Rebels attempted to kill the judge.", "rebels", "subject_of=kill"),
        ("The judge was a victim.", "the judge", "subject_of=be victim"),
        ("Rebels bombed the bridge.", "the bridge", "object_of=bomb"),
        ("They threatened to attack the embassy.", "the embassy", "object_of=attack"),
        ("They fled after killing two guards.", "two guards", "object_of=kill"),
        ("The fatality was a driver.", "a driver", "object_of=fatality be"),
        ("They planned attacks against the army.", "the army", "object_of=attack against"),
        ("He was killed in May with a grenade.", "a grenade", "object_of=killed with"),
        ("Gunmen shot the mayor and his driver.", "his driver", "object_of=shoot"),
        ("Ann Lee, a teacher, was kidnapped.", "a teacher", "subject_of=be kidnapped"),
        ("A group of rebels attacked the town.", "rebels", "subject_of=attack"),
        ("The men who took the money were arrested.", "the men", "subject_of=be arrested"),
        ("The men who took the money were arrested.", "the men", "subject_of=take"),
        ("A bomb placed in a car exploded.", "a bomb", "subject_of=be placed"),
        ("A bomb placed in a car exploded.", "a bomb", "subject_of=explode"),
        ("Police said the rebels didn't burn the bus.", "the rebels", "subject_of=burn"),
        ("In 1990, the army's planes hit a farm.", "the army's planes", "subject_of=hit"),
    ],
)
def test_linguistic_patterns(text, phrase, governor, case):
    assert governor in phrases(case(text))[phrase]


def test_each_token_knows_its_place():
    corpus = Analyzer(CLAUSE)(["The old bridge was hit by rebels"])
    found = [
        " ".join(value for name, value in corpus.symbols_at(at) if name in CLAUSE[1:5])
        for at in corpus.positions(0)
    ]
    assert found == [
        "determiner subject",
        "modifier first subject",
        "head subject",
        "verb passive",
        "verb passive",
        "",
        "head first oblique by",
    ]


@given(st.lists(texts, min_size=1, max_size=4))
def test_a_text_is_parsed_the_same_in_any_batch(batch):
    def described(corpus, document):
        return [sorted(corpus.symbols_at(at)) for at in corpus.positions(document)]

    together = Analyzer(CLAUSE)(batch)
    for document, text in enumerate(batch):
        assert described(together, document) == described(Analyzer(CLAUSE)([text]), 0)


@given(st.lists(texts, max_size=3))
def test_sentences_cover_every_token_once(batch):
    corpus = Analyzer(["word"])(batch)
    covered = [at for start, stop in parse(corpus).sentences for at in range(start, stop)]
    assert covered == corpus.real.nonzero()[0].tolist()
