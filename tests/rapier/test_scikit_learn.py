import pickle

import pytest

from rapier import Rapier, RapierError

pd = pytest.importorskip("pandas")
base = pytest.importorskip("sklearn.base")
selection = pytest.importorskip("sklearn.model_selection")

CITIES = ["Austin", "Boston", "Denver", "Fargo", "Omaha", "Tulsa", "Reno", "Provo", "Salem"]


@pytest.fixture(scope="module")
def jobs():
    """A frame with an index out of order, and a column of numbers that has a gap."""
    pay = [None, *range(61, 69)]
    texts = [
        f"Job in {c}.\n" + (f"Pay: {p} a day" if p else "")
        for c, p in zip(CITIES, pay, strict=True)
    ]
    return pd.DataFrame({"text": texts, "city": CITIES, "pay": pay}, index=range(90, 0, -10))


@pytest.fixture(scope="module")
def model(jobs):
    return Rapier(seed=3).fit(jobs["text"], jobs[["city", "pay"]])


def test_columns_give_the_same_model_as_lists(jobs, model):
    rows = zip(CITIES, [None, *map(str, range(61, 69))], strict=True)
    templates = [{"city": city, "pay": pay} for city, pay in rows]
    assert Rapier(seed=3).fit(list(jobs["text"]), templates).model_ == model.model_
    new = pd.Series(["Job in Miami.\nPay: 70 a day", None], index=[5, 2])
    assert model.predict(new) == [{"city": ["Miami"], "pay": ["70"]}, {}]
    with pytest.raises(RapierError, match="columns"):
        model.predict(jobs)


def test_one_column_of_values_is_a_slot(jobs):
    model = Rapier().fit(jobs["text"], jobs["city"])
    assert model.predict(["Job in Miami."]) == [{"city": ["Miami"]}]
    assert model.score(jobs["text"], jobs["city"]) == 1


def test_a_frame_that_is_labelled_only_at_the_top_is_refused(jobs):
    whole = pd.concat([jobs, pd.DataFrame({"text": ["Job in Miami."] * 100})])
    for values in (whole["city"], whole[["city", "pay"]]):
        with pytest.raises(RapierError, match="only the first 9 of 109 rows"):
            Rapier().fit(whole["text"], values)
    assert Rapier().fit(whole["text"], whole["city"].fillna("-")).predict(["Job in Miami."]) == [{}]


def test_a_clone_has_the_settings_and_no_rules(model, jobs):
    copy = base.clone(model)
    assert copy.get_params() == model.get_params()
    assert not hasattr(copy, "model_")
    assert pickle.loads(pickle.dumps(model)).predict(jobs["text"]) == model.predict(jobs["text"])


@pytest.mark.parametrize("as_lists", [False, True])
def test_cross_val_score(jobs, as_lists):
    texts, templates = jobs["text"], jobs[["city", "pay"]]
    if as_lists:
        texts, templates = list(texts), templates.to_dict("records")
    scores = selection.cross_val_score(Rapier(), texts, templates, cv=3, error_score="raise")
    assert len(scores) == 3
    assert scores.mean() > 0.8


def test_grid_search(jobs):
    search = selection.GridSearchCV(
        Rapier(), {"min_confidence": [1.0, None]}, cv=2, error_score="raise"
    )
    search.fit(jobs["text"], jobs[["city"]])
    assert search.best_params_ == {"min_confidence": None}
    assert search.predict(["Job in Miami."]) == [{"city": ["Miami"]}]
