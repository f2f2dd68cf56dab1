"""The default learner, through the estimator. The bounds leave room for the learner to change."""

import json
import os
import random
import subprocess

import pytest
from commands import RAPIER

from rapier import Rapier, RapierError, RapierWarning, Span
from rapier.rules import format_model, parse_model
from slots.formats import read_labelled

NAMES = ["Ada Okafor", "Li Wei", "Tom Brandt", "Eva Lund", "Omar Haddad", "Ruth Cole", "Jon Park"]
WORDS = ["we", "study", "how", "sparse", "models", "of", "noisy", "signals", "drift", "and", "fail"]


def examples(path):
    records = read_labelled(path)
    return [record.text for record in records], [record.fields for record in records]


def written(estimator):
    return format_model(estimator.model_)


@pytest.fixture(scope="module")
def train(datasets):
    return examples(datasets / "job-postings/train.jsonl")


@pytest.fixture(scope="module")
def test(datasets):
    return examples(datasets / "job-postings/test.jsonl")


@pytest.fixture(scope="module")
def model(train):
    return Rapier().fit(*train)


def test_postings_are_filled_better_than_by_the_classic_method(model, train, test):
    classic = Rapier(method="classic").fit(*train).score(*test)
    assert model.score(*test) > max(0.8, classic)


def test_announcements_are_filled_from_tagged_files(datasets):
    records = read_labelled(datasets / "seminars")
    seen, unseen = records[::2], records[1::2]
    model = Rapier().fit([r.text for r in seen], None, spans=[r.spans for r in seen])
    assert model.score([r.text for r in unseen], [r.fields for r in unseen]) > 0.7


def test_all_that_was_learned_is_in_the_file(model, test, tmp_path):
    model.save(tmp_path / "m.rules")
    assert Rapier.load(tmp_path / "m.rules").extract(test[0]) == model.extract(test[0])


def test_fills_are_the_documents_own_text_and_name_rules_of_their_slot(model, test):
    fills = [
        (t, f) for t, found in zip(test[0], model.extract(test[0]), strict=True) for f in found
    ]
    assert len(fills) > 50
    for text, fill in fills:
        target = model.model_[fill.slot]
        assert text[fill.start : fill.end] == fill.text
        assert fill.rules and set(fill.rules) <= {*map(target.rule_name, range(len(target.rules)))}


def test_a_documents_fills_do_not_depend_on_its_neighbours(model, test):
    assert [model.extract([text])[0] for text in test[0]] == model.extract(test[0])


def test_confident_fills_are_mostly_right(model, test):
    right = [
        " ".join(fill.text.lower().split()) in [value.lower() for value in gold.get(fill.slot, ())]
        for found, gold in zip(model.extract(test[0]), test[1], strict=True)
        for fill in found
        if fill.confidence >= 0.9
    ]
    assert len(right) > 40 and sum(right) / len(right) >= 0.88


def test_each_slot_has_cross_validated_counts(model, train):
    assert set(model.scores_) == {slot for template in train[1] for slot in template}
    city = model.scores_["city"]
    assert city.right + city.missed == sum(len(t.get("city", ())) for t in train[1])
    assert city.f1 > 0.8


def test_cross_validation_shows_that_random_labels_cannot_be_learned():
    rng = random.Random(0)
    rows = [rng.sample(range(1000, 9999), 10) for _ in range(40)]
    texts = [" ".join(map(str, row)) for row in rows]
    model = Rapier().fit(texts, [{"lucky": rng.choice(row)} for row in rows])
    assert model.scores_["lucky"].f1 < 0.4


def test_a_slot_takes_one_value_or_many(model):
    text = (
        "Title: Data Engineer\nLocation: Boise, ID\n\nYou will write Python, Java and SQL.\n\n"
        "Title: Web Developer\nLocation: Reno, NV"
    )
    [template] = model.predict([text])
    assert sorted(template["language"]) == ["Java", "Python", "SQL"]
    assert len(template["title"]) == 1


def test_min_confidence_moves_the_threshold_up_and_down(model, test):
    def fills(least):
        found = Rapier.from_model(model.model_).set_params(min_confidence=least).extract(test[0])
        return {(n, *fill[:5]) for n, own in enumerate(found) for fill in own}

    many, usual, few = fills(0.001), fills(None), fills(0.95)
    assert set() < few < usual < many
    assert min(fill[-1] for fill in few) >= 0.95


def test_the_default_model_is_short_and_max_rules_makes_it_shorter(model, train, test):
    assert sum(len(target.rules) for target in model.model_.targets) <= 300 * len(model.scores_)
    small = Rapier(max_rules=15, slots="city,salary").fit(*train)
    assert all(0 < len(target.rules) <= 15 for target in small.model_.targets)
    assert small.score(*test) > 0.7


def test_features_limit_what_rules_look_at(train):
    assert Rapier(features="word", slots="city").fit(*train).model_.attributes() == {"word"}


def test_explanations_add_up_and_agree_with_the_fills(model, test):
    text = test[0][0]
    accepted = [each for each in model.explain(text) if each.accepted]
    assert [each.fill for each in accepted] == model.extract([text])[0]
    for each in accepted:
        bias = model.model_[each.fill.slot].settings["bias"]
        total = bias + sum(reason.points for reason in each.reasons)
        assert total == pytest.approx(each.points, abs=0.05)


def test_an_empty_slot_shows_its_runner_up(model):
    strict = Rapier.from_model(model.model_).set_params(min_confidence=1)
    text = "Our Boise team needs a clerk."
    [city] = [each for each in strict.explain(text) if each.fill.slot == "city"]
    assert (city.accepted, city.fill.text, bool(city.reasons)) == (False, "Boise", True)
    assert "city" not in strict.predict([text])[0]


def test_three_documents_are_enough():
    texts = [f"Talk {n}\nSpeaker: {name}\nRoom: {n + 10}" for n, name in enumerate(NAMES)]
    templates = [{"speaker": name, "room": n + 10} for n, name in enumerate(NAMES)]
    model = Rapier().fit(texts[:3], templates[:3])
    assert model.predict(texts[5:6]) == [{"room": ["15"], "speaker": ["Ruth Cole"]}]


def test_slots_may_overlap():
    texts = [f"Talk {n} is given by {name} today." for n, name in enumerate(NAMES)]
    templates = [{"speaker": name, "surname": name.split()[1]} for name in NAMES]
    model = Rapier().fit(texts[:-1], templates[:-1])
    assert model.predict(texts[-1:]) == [{"speaker": ["Jon Park"], "surname": ["Park"]}]


def test_a_rare_slot_is_filled_only_where_it_has_a_value():
    def order(number, code=None):
        coupon = f"Coupon: {code}\n" if code else ""
        return f"Order {number}\nFor: {NAMES[number % 7]}\n{coupon}Thank you"

    codes = {7: "SPRING", 23: "WELCOME", 41: "BULK"}
    texts = [order(number, codes.get(number)) for number in range(60)]
    model = Rapier().fit(texts, [{"coupon": codes.get(number)} for number in range(60)])
    assert model.predict([order(70, "AUTUMN"), order(71)]) == [{"coupon": ["AUTUMN"]}, {}]


def test_a_filler_may_be_a_whole_abstract():
    rng = random.Random(0)
    sizes = [rng.randrange(80, 300) for _ in range(12)] + [200]
    abstracts = [" ".join(rng.choices(WORDS, k=size)).capitalize() + "." for size in sizes]
    texts = [f"{rng.choice(NAMES)}\n\nAbstract\n{a}\n\nKeywords: signals" for a in abstracts]
    model = Rapier().fit(texts[:-1], [{"abstract": abstract} for abstract in abstracts[:-1]])
    assert model.predict(texts[-1:]) == [{"abstract": abstracts[-1:]}]


def test_offsets_say_which_occurrence_is_meant():
    texts = [f"From: {name}\nTo: {name}\n" for name in NAMES]
    spans = [[Span("to", text.index("To") + 4, len(text))] for text in texts]
    model = Rapier().fit(texts, None, spans=spans)
    assert model.predict(["From: Ann Reed\nTo: Bob Stone\n"]) == [{"to": ["Bob Stone"]}]


def test_a_mistyped_value_is_reported_and_does_not_teach_that_there_is_none():
    texts = [f"Talk {n}\nSpeaker: {NAMES[n % 6]}\nAll welcome" for n in range(24)]
    templates = [{"speaker": NAMES[n % 6] + "x" * (n >= 6)} for n in range(24)]
    with pytest.warns(RapierWarning, match="is not in the text; the nearest text is"):
        model = Rapier().fit(texts, templates)
    assert len(model.missing_) == 18
    assert model.predict(["Talk 9\nSpeaker: Jon Park\nAll welcome"]) == [{"speaker": ["Jon Park"]}]


def test_documents_without_text_or_values_do_no_harm():
    texts = ["", " \n", *(f"Speaker: {name}\nAll welcome" for name in NAMES)]
    model = Rapier().fit(texts[:-1], [{}, {}, *({"speaker": name} for name in NAMES[:-1])])
    assert model.predict(["", texts[-1]]) == [{}, {"speaker": ["Jon Park"]}]
    with pytest.raises(RapierError, match="nothing to learn"):
        Rapier().fit(texts, [{}] * len(texts))


@pytest.mark.parametrize("method", ["weighted", "classic"])
def test_a_seed_gives_the_same_bytes_whatever_the_process_case_and_line_endings(
    method, train, tmp_path
):
    texts, templates = train[0][:15], train[1][:15]
    with (tmp_path / "data.jsonl").open("w") as file:
        for number, (text, template) in enumerate(zip(texts, templates, strict=True)):
            fields = {s: [v.swapcase() for v in template[s][::-1]] for s in reversed(template)}
            record = {"id": -number, "text": text.replace("\n", "\r\n"), "fields": fields}
            print(json.dumps(record), file=file)
    options = ["-o", tmp_path / "m.rules", "--method", method, "--seed", "3"]
    subprocess.run(
        [*RAPIER, "train", tmp_path / "data.jsonl", *options],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        check=True,
    )
    expected = written(Rapier(method=method, seed=3).fit(texts, templates))
    assert (tmp_path / "m.rules").read_bytes() == expected.encode()


def test_edits_take_effect_and_survive_training_again(train):
    text = "Title: Clerk\nLocation: Boise, ID\n\nOr work from anywhere."
    model = Rapier(slots="city").fit(*train)
    assert model.predict([text]) == [{"city": ["Boise"]}]
    edits = "  never <[word=boise]>\n  keep +30.0 <[word=anywhere]>  # Remote.\n"
    edited = parse_model(written(model).replace("\n  +", "\n  off +", 1) + edits)
    assert Rapier.from_model(edited).predict([text]) == [{"city": ["anywhere"]}]

    again = Rapier(slots="city").fit(*train, keep=edited)
    assert again.predict([text]) == [{"city": ["anywhere"]}]
    assert edits in written(again)
    off = edited["city"].rules[0]
    assert [rule for rule in again.model_["city"].rules if rule.bare() == off.bare()] == [off]
    assert written(Rapier(slots="city").fit(*train, keep=again.model_)) == written(again)
