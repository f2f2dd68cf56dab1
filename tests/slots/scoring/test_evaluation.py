from hypothesis import given
from hypothesis import strategies as st

from rapier import Rapier
from rapier.results import Counts
from slots.formats import Record, read_labelled
from slots.scoring.evaluation import assign_folds, cross_validate, evaluate
from slots.scoring.templates import count_best_answers


def test_one_answer_takes_the_first_value_and_any_gold_one():
    found = [{"a": ["X", "no"]}, {"a": ["no", "x"]}, {"a": ["no"]}, {}, {}]
    gold = [{"a": ["x", "y"]}, {"a": ["x"]}, {}, {"a": ["x", "y"]}, {}]
    assert count_best_answers(found, gold, ["a"]) == {"a": Counts(right=1, spurious=2, missed=2)}


@given(st.lists(st.text("abAB ", max_size=4)), st.integers(2, 5), st.integers(0, 3))
def test_folds_ignore_order_and_keep_copies_together(texts, folds, seed):
    homes = assign_folds(texts, folds, seed)
    assert assign_folds(texts[::-1], folds, seed) == homes[::-1]
    assert assign_folds(texts + [f" {text.upper()}" for text in texts], folds, seed) == homes * 2


def test_evaluation_agrees_with_the_estimators_own_score(datasets):
    records = read_labelled(datasets / "seminars")
    texts, templates = [r.text for r in records], [r.fields for r in records]
    model = Rapier(method="classic").fit(texts[:12], templates[:12])
    result = evaluate(model, records[12:])
    assert 0 < result.f1 == model.score(texts[12:], templates[12:]) < 1
    assert len(result.mistakes) == sum(c.spurious + c.missed for c in result.counts.values())


def test_cross_validation_never_scores_what_it_trained_on():
    # Each slot is in one document, so only a model that saw that document could fill it.
    words = ["alpha", "beta", "gamma", "delta"]
    records = [Record(word, f"Code {word}.", {word: [word]}) for word in words]
    result = cross_validate(Rapier(method="classic"), records)
    assert [(c.right, c.missed) for c in result.counts.values()] == [(0, 1)] * 4
