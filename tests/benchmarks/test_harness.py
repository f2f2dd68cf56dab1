import hashlib
from itertools import islice

import pytest

from benchmarks import corpora
from benchmarks.variants import variants
from rapier import Rapier
from slots.formats import read_labelled


@pytest.fixture(scope="module")
def seminars(datasets):
    records = read_labelled(datasets / "seminars")
    return corpora.Dataset("seminars", records, ("speaker", "location", "stime", "etime"))


def test_splits_follow_the_hashes(seminars):
    ids = [record.id for record in seminars.records]
    ids.sort(key=lambda name: hashlib.sha256(f"2:{name}".encode()).hexdigest())
    train, test = seminars.split(2, 5)
    assert [r.id for r in train.records] == ids[:5]
    assert [r.id for r in test.records] == ids[20:]
    assert test.f1(test.templates) == 100


def test_variants_differ_and_keep_their_labels(seminars):
    made = list(islice(variants(seminars.records), 200))
    assert len({record.text for record in made}) == 200
    for record in made:
        assert all(record.text[s.start : s.end] in record.fields[s.slot] for s in record.spans)


def test_the_crf_learns(seminars):
    crf = pytest.importorskip("benchmarks.crf", exc_type=ImportError)
    train, test = seminars.split(0)
    model = train.fit(crf.CRF())
    plain, filled = model.predict_both(test.texts)
    assert plain == model.predict(test.texts) and test.f1(plain) > 50
    assert all(template.keys() == set(test.slots) for template in filled)


def test_spacys_matcher_is_given_the_same_rules(seminars):
    peer = pytest.importorskip("benchmarks.spacy_peer", exc_type=ImportError)
    learned = seminars.split(0)[0].fit(Rapier(method="classic", features="word,tag")).model_
    model = peer.expressible(learned)
    ours = list(map(set, Rapier.from_model(model).predict(seminars.texts)))
    assert any(ours) and peer.SpacyRules(model).matched_slots(seminars.texts) == ours
