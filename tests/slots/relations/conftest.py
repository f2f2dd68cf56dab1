import pytest

from slots.formats import read_labelled
from slots.relations import RelationMapper


@pytest.fixture(scope="session")
def games(datasets):
    return read_labelled(datasets / "nfl" / "train.jsonl")


@pytest.fixture(scope="session")
def mappers(datasets, games):
    texts, relations = [r.text for r in games], [r.relations for r in games]
    classes = datasets / "nfl" / "classes.toml"
    return {
        method: RelationMapper(method=method, classes=classes).fit(texts, relations)
        for method in ("weighted", "classic")
    }
