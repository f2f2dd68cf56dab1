import os
import subprocess
import sys

import numpy as np
import obvious
import pytest
import strategies
from hypothesis import given

from rapier import Rapier
from rapier.errors import RapierWarning
from rapier.learning.classic.coverage import Coverage
from rapier.learning.task import Examples
from rapier.matching import Matcher
from rapier.rules import Rule, format_model, format_rule
from rapier.text import Analyzer
from slots.formats import read_labelled

analyze = Analyzer()


def fit(texts, templates, **settings):
    return Rapier(method="classic", **settings).fit(texts, templates)


def labelled(path):
    records = read_labelled(path)
    return [record.text for record in records], [record.fields for record in records]


@pytest.fixture(scope="module")
def postings(datasets):
    return [labelled(datasets / "job-postings" / name) for name in ("train.jsonl", "test.jsonl")]


@pytest.mark.parametrize("features", [None, "word,tag,class"])
@pytest.mark.parametrize("seed", range(3))
def test_the_slides_example_gives_a_city_rule_with_a_state_class(features, seed):
    texts = ["Located in Atlanta, Georgia.", "Offices in Kansas City, Missouri."]
    negatives = ["Written in Java, Python.", "Made in Paris, France.", "Ask in Denver, Bob."]
    templates = [{"city": "Atlanta"}, {"city": "Kansas City"}, {}, {}, {}]
    model = fit(texts + negatives, templates, features=features, seed=seed)
    best = model.model_["city"].rules[0]
    assert "class=american_state.n.01" in format_rule(best).partition(">")[2]
    assert best.note == "2 right, 0 wrong"
    found = model.predict(["Based in Austin, Texas.", "Based in Lyon, France."])
    assert found == [{"city": ["Austin"]}, {}]


def test_rules_carry_over_to_unseen_postings_and_come_best_first(postings):
    model = fit(*postings[0], slots="city,state,salary,language")
    assert model.score(*postings[1]) > 0.6
    for target in model.model_.targets:
        confidences = [rule.confidence for rule in target.rules]
        assert confidences == sorted(confidences, reverse=True)
        assert all(0 < rule.confidence < 1 and rule.weight is None for rule in target.rules)


@pytest.mark.parametrize("features", ["word", "word,tag", "word,tag,class", "tag"])
def test_rules_use_only_the_features_asked_for(postings, features):
    model = fit(*postings[0], slots="city", features=features)
    assert set() < model.model_.attributes() <= set(features.split(","))


def test_max_rules_keeps_the_broadest_and_progress_reaches_the_end(postings):
    def supports(model):
        return [int(rule.note.split()[0]) for rule in model.model_["title"].rules]

    steps = []
    few = Rapier(method="classic", slots="title", max_rules=2)
    few.fit(*postings[0], progress=lambda what, done, total: steps.append(done / total))
    assert len(supports(few)) == 2
    assert max(supports(few)) == max(supports(fit(*postings[0], slots="title")))
    assert steps == sorted(steps) and steps[-1] == 1


def test_a_single_example_is_remembered():
    model = fit(["We use Apache Kafka."], [{"platform": "Apache Kafka"}])
    assert model.predict(["Know apache kafka?"]) == [{"platform": ["apache kafka"]}]


def test_a_document_with_a_missing_value_gives_no_negatives():
    names = ["Ann", "Bob", "Eve", "Joe", "Kim"]
    templates = [{"host": name} for name in names[:4]] + [{"host": "Kimberly Smith"}]
    with pytest.warns(RapierWarning):
        model = fit([f"Dear all, Host: {name}" for name in names], templates)
    assert model.model_["host"].rules[0].note == "4 right, 0 wrong"
    assert model.predict(["Dear all, Host: Sue"]) == [{"host": ["Sue"]}]


def test_long_fillers_become_lists():
    def paper(length):
        abstract = " ".join(f"w{'abcdefg'[n * n % 7] * (1 + n % 5)}" for n in range(length))
        return f"A title\nAbstract: {abstract}\nKeywords: none", {"abstract": abstract}

    model = fit(*zip(*map(paper, [120, 400, 260, 333, 180]), strict=True))
    text, template = paper(300)
    assert model.predict([text]) == [{"abstract": [template["abstract"]]}]
    assert len(format_model(model.model_)) < 2000


def test_a_seed_gives_the_same_model_in_any_process(datasets, postings):
    script = (
        "import sys, rapier, rapier.rules, slots.formats\n"
        "records = slots.formats.read_labelled(sys.argv[1])\n"
        "model = rapier.Rapier(method='classic', slots='city,title', seed=3)\n"
        "model.fit([r.text for r in records], [r.fields for r in records])\n"
        "sys.stdout.buffer.write(rapier.rules.format_model(model.model_).encode())"
    )
    command = [sys.executable, "-c", script, datasets / "job-postings" / "train.jsonl"]
    elsewhere = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "1"})
    here = fit(*postings[0], slots="city,title", seed=3)
    assert elsewhere.decode() == format_model(here.model_)


@given(strategies.batches, strategies.contexts, strategies.fillers, strategies.contexts)
def test_counts_agree_with_the_obvious_matcher(texts, before, filler, after):
    corpus, patterns = analyze(texts), (before, filler, after)
    gold = sorted(obvious.matches(corpus, Rule(((), filler, ()))))[::3]
    complete = np.arange(len(texts)) < len(texts) - 1
    spans = np.array(gold, np.int64).reshape(-1, 2)
    examples = Examples(spans, np.arange(len(gold)), np.ones(len(gold), bool), complete)
    found = set(obvious.matches(corpus, Rule(patterns)))
    outermost = {s for s in found if not any(o != s and o[0] <= s[0] < s[1] <= o[1] for o in found)}
    wrong = [span for span in outermost - set(gold) if complete[corpus.documents[span[0]]]]
    coverage = Coverage(Matcher(corpus), examples)
    assert coverage.count(patterns) == (len(found & set(gold)), len(wrong))
    assert coverage.hits(patterns).tolist() == [span in found for span in gold]
