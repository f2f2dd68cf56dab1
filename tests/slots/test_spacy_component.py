import subprocess
import sys

import pytest

from rapier import RapierError

spacy = pytest.importorskip("spacy")

RULES = "rapier-rules 1\nslot city\n  90% [word=in] <[kind=capital]>\nslot pay\n  <[kind=number]>\n"
TEXT = "🎉 Work\r\nin Austin for 90ish"


@pytest.fixture
def nlp(tmp_path):
    (tmp_path / "jobs.rules").write_text(RULES)
    nlp = spacy.blank("en")
    nlp.add_pipe("rapier", config={"model": str(tmp_path / "jobs.rules")})
    return nlp


def spans_of(doc):
    return [(span.label_, span.text) for span in doc.spans["rapier"]]


def test_fills_become_spans_of_whole_tokens(nlp):
    doc = nlp(TEXT)
    assert spans_of(doc) == [("city", "Austin"), ("pay", "90ish")]
    assert doc.spans["rapier"].attrs["scores"] == [0.9, 1.0]
    assert [TEXT[f["start"] : f["end"]] for f in doc.spans["rapier"].attrs["fills"]] == [
        "Austin",
        "90",
    ]
    assert [spans_of(each) for each in nlp.pipe([TEXT, "", TEXT])] == [
        spans_of(doc),
        [],
        spans_of(doc),
    ]
    assert spans_of(spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())) == spans_of(doc)
    assert nlp.pipe_labels == {"rapier": ["city", "pay"]}


def test_a_saved_pipeline_loads_in_a_new_process_without_the_model_file(nlp, tmp_path):
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "jobs.rules").unlink()
    script = "import spacy; d = spacy.load('pipeline')('Work in Oslo'); print(*d.spans['rapier'])"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output == "Oslo\n"


def test_settings_and_bytes(nlp):
    other = spacy.blank("en")
    other.add_pipe("rapier", config={"spans_key": "sc", "min_confidence": 0.95})
    with pytest.raises(RapierError, match="no rules"):
        other(TEXT)
    doc = other.from_bytes(nlp.to_bytes())(TEXT)
    assert [span.text for span in doc.spans["sc"]] == ["90ish"]
