import pytest

from rapier.errors import RapierError, RapierWarning
from slots.openie import read_tuples
from slots.openie.reading import read_rows

TEXTS = ["Nothing here.", "It rained. Ann’s firm (Acme) paid\nBo $5, and Bo left."]
SENTENCE = "Ann 's firm -LRB- Acme -RRB- paid Bo $ 5 , and Bo left ."
FILES = {
    "reverb": f"in.txt\t2\tAnn 's firm\tpaid\tBo\t0\t3\t6\t7\t7\t8\t0.9\t{SENTENCE}\tNNP\tB-NP\n",
    "openie": "0.9\t\tSimpleArgument(Ann 's firm,List([0, 11)))\tRelation(paid,List([29, 33)))\t"
    f"SimpleArgument(Bo,List(null))\t{SENTENCE}\n",
    "openie-simple": f"{SENTENCE}\n0.90 (Ann 's firm; paid; Bo)\n\n",
    "carb": f"{SENTENCE}\t0.9\tpaid\tAnn 's firm\tBo\n",
    "csv": "\ufeffSubject,Relation,Object,Score,Sentence\r\n"
    f'Ann\'s firm,paid,Bo,0.9,"{SENTENCE}"\r\n',
    "semicolons": "My tuples\n\nsentence;arg1;predicate;arg2;confidence\n"
    f"{SENTENCE};ann's firm;paid;bo;0,9\n;;\n",
}


def read(tmp_path, content, texts=TEXTS):
    path = tmp_path / "tuples.txt"
    path.write_bytes(content.encode())
    return read_tuples(path, texts)


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_format_gives_the_same_tuple(tmp_path, content):
    none, (found,) = read(tmp_path, content)
    assert none == []
    assert [(part.text, part.start) for part in found[:3]] == [
        ("Ann’s firm", 11),
        ("paid", 29),
        ("Bo", 34),
    ]
    assert (found.confidence, found.sentence) == (0.9, (11, len(TEXTS[1])))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("left\tBo", [("Bo", 45), ("left", 48), ("", 52)]),
        ("be\tAnn 's firm\tAcme", [("Ann’s firm", 11), ("", 21), ("Acme", 23)]),
        ("has paid\tthe firm\t$ 5", [("firm", 17), ("paid", 29), ("$5", 37)]),
    ],
)
def test_repeated_missing_and_added_words(tmp_path, cells, expected):
    (found,) = read(tmp_path, f"{SENTENCE}\t{cells}\n")[1]
    assert [(part.text, part.start) for part in found[:3]] == expected


def test_tuples_that_are_not_in_the_texts_are_reported(tmp_path):
    stray = "Cy ran home .\t0.5\tran\tCy\thome\n"
    with pytest.warns(RapierWarning, match="1 of 2 tuples .* line 2"):
        read(tmp_path, FILES["carb"] + stray)
    with pytest.raises(RapierError, match="no tuple is in the texts"):
        read(tmp_path, stray)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Just prose.\n", "line 1 is not a tuple"),
        (FILES["carb"] + "a\tb\n", "line 2 is not a tuple"),
        ("arg1,rel,arg2\na,b,c\n", "no column sentence"),
        ("text,arg1,rel,arg2,score\ns,a,b,c,high\n", "line 2: the confidence 'high'"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(RapierError, match=f"tuples.txt: .*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("name", ["reverb.txt", "openie4.txt", "openie5.txt"])
def test_real_output_is_located(shared_data, name):
    path = shared_data / "carb" / "tool-output" / name
    rows = read_rows(path)
    (found,) = read_tuples(path, [" ".join(dict.fromkeys(row.sentence for row in rows))])
    assert len(found) >= 60
    arguments = {row.fields[0] for row in rows}
    assert sum(each.arg1.text in arguments for each in found) >= 0.9 * len(found)
