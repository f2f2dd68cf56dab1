import re

import pytest

from rapier import Rapier
from rapier.results import Argument, Counts, Relation
from rapier.rules import parse_model
from slots.formats import Record
from slots.report import RANKED, write_report
from slots.report.components import in_context
from slots.report.coverage import Survey
from slots.report.curves import curve
from slots.scoring.findings import Finding, count, run

MODEL = parse_model(
    """rapier-rules 1
    slot city  length=1..2  bias=-1.0
      +3.0 [word=in] <[]+>
      -5.0 <[]+> if filler has [kind!=capital]
      +0.5 <[word=boston]>
      90% [word=near] <[kind=capital]>
      -6.0 <[]+> [kind=capital]
    """
)
RECORDS = [
    Record("a", "🎉 We are in Austin, near Dallas.", {"city": ["austin"]}),
    Record(
        "<b>", "<script>alert(1)</script> Work in New York or in teams.", {"city": ["New York"]}
    ),
    Record("c", "Boston office", {"city": ["Boston"]}),
    Record("d", "Based in Paris."),
]


def test_findings_are_judged_and_placed():
    found = [(f.parts[0].text, f.verdict) for f in run(MODEL, RECORDS)]
    assert sorted(found) == [
        ("Austin", "right"),
        ("Boston", "missed"),
        ("Dallas", "wrong"),
        ("New York", "right"),
        ("Paris", "unlabelled"),
    ]
    assert count(run(MODEL, RECORDS)) == Counts(2, 1, 1)


def test_each_rule_is_measured_on_its_own():
    rows = Survey(MODEL, RECORDS)(MODEL["city"])
    assert [(row.right, row.wrong, row.labels) for row in rows[:3:2]] == [(2, 1, 3), (1, 0, 3)]
    assert [(e.parts[0].text, e.verdict) for e in rows[3].examples] == [("Dallas", "wrong")]
    assert [e.parts[0].text for e in rows[0].examples if e.verdict == "unlabelled"] == ["Paris"]


def test_a_curve_has_a_point_for_each_confidence():
    answers = [("right", 0.8), ("wrong", 0.9), ("right", 0.3), ("right", 0.8), ("missed", None)]
    points = curve([Finding(RECORDS[0], "city", (), *answer) for answer in answers])
    assert points == [Counts(0, 1, 4), Counts(2, 1, 2), Counts(3, 1, 1)]


def test_rules_of_relations_are_measured_too():
    model = parse_model(
        "rapier-rules 1\nrelation Beat(a, b)\n <a: [kind=capital]> [] <b: [kind=capital]>"
    )
    gold = Relation("Beat", {"a": Argument("Rome"), "b": Argument("Oslo")})
    records = [Record("a", "Rome beat Oslo, and Bern met Riga.", relations=(gold,))]
    [row] = Survey(model, records)(model["Beat"])
    assert (row.right, row.wrong, row.labels) == (1, 1, 1)
    assert [part.text for part in row.examples[1].parts] == ["Bern", "Riga"]


def test_context_is_cut_between_words_and_a_missing_value_is_named():
    record = Record("a", "wonderful " * 20 + "in Rome\r\n" + "marvellous " * 20, {"city": ["Oslo"]})
    wrong, missed = (re.sub("<[^>]*>", "", in_context(f)) for f in run(MODEL, [record]))
    assert wrong == "… " + "wonderful " * 4 + "in Rome ¶ " + "marvellous " * 4 + "…"
    assert missed.startswith("Oslo is not in the text")


@pytest.mark.parametrize("model", [MODEL, None])
def test_the_report_stands_alone_and_shows_markup_as_text(tmp_path, model):
    texts, estimator = [record.text for record in RECORDS[:3]], Rapier.from_model(MODEL)
    found = estimator.extract(texts)
    ranked = estimator.set_params(min_confidence=RANKED).extract(texts)
    write_report(tmp_path / "report.html", model, RECORDS[:3], found, ranked, "<em>jobs</em>")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'<script|<em>|<link|src=|url\(|href="[^#]', page)
    for part in (
        "67%</span></td>",
        "<polyline",
        "<mark>Dallas</mark>",
        "<mark>Boston</mark>",
        "&lt;em&gt;",
    ):
        assert part in page
    assert ("&lt;/script&gt;" in page) == ('id="rules"' in page) == bool(model)
