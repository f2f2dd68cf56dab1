import pickle
import warnings

import attrs
import pytest

from rapier.attributes import Recognizer
from rapier.errors import RapierError, RapierWarning
from rapier.results import Span
from rapier.rules import format_model, parse_model
from slots.formats import read_labelled
from slots.openie import extract_tuples
from slots.relations import RelationMapper, restricted
from slots.relations.lessons import tally

SENTENCE = (
    "Blake threw three touchdown passes as New Orleans opened up a 28–0 halftime lead and "
    "cruised to a 31–15 victory over the 49ers."
)
BUYERS = ["Acme", "Borel", "Cortex", "Dynamo", "Elbright", "Fennel", "Gantry", "Halcyon"]
BOUGHT = ["Initech", "Jorvik", "Kestrel", "Lumen", "Morrow", "Nimbus", "Orchard", "Pylon"]


def told(relations):
    return {(r.type, *(a.text for a in r.args.values())) for r in relations}


def deals():
    forms = ["Today {0} bought {1} in cash.", "Today {1} was bought by {0} in cash."]
    pairs = list(zip(BUYERS, BOUGHT, strict=True))
    texts = [forms[at % 2].format(*pair) for at, pair in enumerate(pairs)]
    return texts, [[{"type": "Buys", "args": {"buyer": a, "bought": b}}] for a, b in pairs]


@pytest.mark.parametrize("dash", "–-")
@pytest.mark.parametrize("method", ["weighted", "classic"])
def test_the_papers_running_sentence(mappers, method, dash):
    text = SENTENCE.replace("–", dash)
    found = mappers[method].extract([text])[0]
    wanted = {
        ("GameWinner", "victory", "New Orleans"),
        ("GameLoser", "victory", "49ers"),
        ("TeamFinalScore", "victory", "31"),
        ("TeamFinalScore", "victory", "15"),
    }
    scoring = {("TeamScoringAll", "New Orleans", "31"), ("TeamScoringAll", "49ers", "15")}
    assert wanted <= told(found) <= wanted | scoring
    assert method == "classic" or scoring <= told(found)
    assert all(text[a.start : a.end] == a.text for r in found for a in r.args.values())


def test_the_rules_make_up_for_a_class_that_takes_in_halftime_scores(mappers):
    model = mappers["weighted"].model_
    loose = Recognizer("Score", patterns=(r"(?P<a>\d+)-(?P<b>\d+)",))
    classes = tuple(loose if found.name == "Score" else found for found in model.classes)
    found = RelationMapper.from_model(attrs.evolve(model, classes=classes)).extract([SENTENCE])[0]
    assert {r.args["score"].text for r in found if "score" in r.args} == {"31", "15"}


@pytest.mark.parametrize(("method", "least"), [("weighted", 0.85), ("classic", 0.6)])
def test_unseen_reports_and_a_saved_model(mappers, datasets, tmp_path, method, least):
    test = read_labelled(datasets / "nfl" / "test.jsonl")
    mapper, texts = mappers[method], [record.text for record in test]
    assert mapper.score(texts, [record.relations for record in test]) > least
    assert all(0 < len(target.rules) <= 300 for target in mapper.model_.targets)
    mapper.save(tmp_path / "nfl.rules")
    found = mapper.extract(texts)
    assert RelationMapper.load(tmp_path / "nfl.rules").extract(texts) == found
    assert pickle.loads(pickle.dumps(mapper)).extract(texts) == found
    assert [mapper.extract([text])[0] for text in texts] == found
    assert mapper.extract(["", " ", "Jets"]) == [[], [], []] and mapper.extract([]) == []
    assert mapper.score(texts, mapper.predict(texts)) == 1


def test_classic_confidence_is_smoothed_precision(mappers):
    for rule in mappers["classic"].model_["GameWinner"].rules:
        right, wrong = tally(rule)
        assert right and rule.confidence == round(right / (right + wrong + 1), 3)


def test_an_explanation_adds_up(mappers):
    mapper = mappers["weighted"]
    explanations = mapper.explain(SENTENCE)
    assert [e.relation for e in explanations if e.accepted] == mapper.extract([SENTENCE])[0]
    for found in explanations:
        bias = mapper.model_[found.relation.type].settings["bias"]
        assert found.points == pytest.approx(bias + sum(r.points for r in found.reasons), abs=0.02)


def test_one_relation_alone_finds_what_it_does_among_the_others(mappers):
    mapper = mappers["weighted"]
    alone = RelationMapper.from_model(restricted(mapper.model_, ["TeamScoringAll"]))
    expected = [r for r in mapper.extract([SENTENCE])[0] if r.type == "TeamScoringAll"]
    assert alone.extract([SENTENCE]) == [expected]
    orphan = attrs.evolve(mapper.model_, targets=(mapper.model_["TeamScoringAll"],))
    with pytest.warns(RapierWarning, match="no relation above"):
        RelationMapper.from_model(orphan).extract([SENTENCE])


def test_users_own_tuples_take_the_place_of_ours(mappers):
    mapper, ours = mappers["classic"], extract_tuples([SENTENCE])
    assert told(mapper.extract([SENTENCE], tuples=ours)[0]) == told(mapper.extract([SENTENCE])[0])
    assert mapper.extract([SENTENCE], tuples=[[]]) == [[]]


def test_a_method_that_ignores_tuples_says_so():
    texts, relations = deals()
    with pytest.warns(RapierWarning, match="weighted method does not use tuples"):
        RelationMapper().fit(texts, relations, tuples=extract_tuples(texts))


@pytest.mark.parametrize("method", ["weighted", "classic", "frames"])
def test_arguments_by_text_alone_and_no_classes(method):
    mapper = RelationMapper(method=method).fit(*deals())
    found = mapper.extract(["Today Quarry was bought by Rowan in cash."])[0]
    assert told(found) == {("Buys", "Rowan", "Quarry")}
    again = RelationMapper(method=method).fit(*deals())
    assert format_model(again.model_) == format_model(mapper.model_)


def test_entity_spans_teach_it_to_find_unseen_names():
    texts, relations = deals()
    spans = [
        [Span("Firm", text.index(name), text.index(name) + len(name)) for name in names]
        for text, *names in zip(texts, BUYERS, BOUGHT, strict=True)
    ]
    mapper = RelationMapper().fit(texts, relations, spans=spans)
    assert "relation Buys(buyer: [entity=Firm], bought: [entity=Firm])" in format_model(
        mapper.model_
    )
    found = mapper.extract(["Today Quarry bought Rowan in cash."])[0]
    assert told(found) == {("Buys", "Quarry", "Rowan")}


def test_unlabelled_texts_are_skipped_and_hand_written_rules_kept():
    texts, relations = deals()
    old = parse_model(
        "rapier-rules 1\nrelation Buys(buyer, bought)\n"
        "always <buyer: []+> [word=swallowed] <bought: []+>"
    )
    mapper = RelationMapper(max_rules=5).fit([*texts, texts[0]], [*relations, None], keep=old)
    assert len(mapper.model_["Buys"].rules) <= 6
    assert told(mapper.extract(["so Rowan swallowed Quarry"])[0]) == {("Buys", "Rowan", "Quarry")}


@pytest.mark.parametrize("method", ["weighted", "classic", "frames"])
@pytest.mark.parametrize("args", [{"who": "Ann"}, {"who": "Ann", "whom": "Bo"}])
def test_one_example_is_enough_to_train(method, args):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RapierWarning)
        mapper = RelationMapper(method=method).fit(
            ["Ann hired Bo."], [[{"type": "R", "args": args}]]
        )
    assert parse_model(format_model(mapper.model_)) == mapper.model_
    if len(args) == 2:
        assert told(mapper.extract(["Cy hired Di."])[0]) == {("R", "Cy", "Di")}


def test_an_argument_that_the_text_lacks_is_reported():
    texts, relations = deals()
    relations[0][0]["args"]["buyer"] = "Acme Corp"
    with pytest.warns(RapierWarning, match=r"Document a, Buys.buyer: 'Acme Corp' is not in"):
        RelationMapper().fit(texts, relations, ids=list("abcdefgh"))


@pytest.mark.parametrize(
    ("relations", "message"),
    [
        ([[]], "nothing to learn"),
        ([None], "nothing to learn"),
        ([[], []], "1 texts but 2"),
        ([["Buys"]], "not a relation"),
        ([[{"type": "R", "args": {"a": ["Ann", "Bo"]}}]], "is a list"),
        ([[{"type": "R", "args": {"a": {"text": "Bo", "start": 0, "end": 2}}}]], "are not 'Bo'"),
        ([[{"type": "R", "args": {str(n): "Ann" for n in range(13)}}]], "limit is 12"),
    ],
)
def test_bad_labels(relations, message):
    with pytest.raises(RapierError, match=message):
        RelationMapper().fit(["Ann hired Bo."], relations)
