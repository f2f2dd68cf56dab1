"""The report: one HTML file, with no script and nothing to fetch."""

from collections.abc import Sequence
from pathlib import Path

from rapier.files import PathLike, write_text
from rapier.markup import Content, Html, tag
from rapier.rules import Model
from slots.formats import Record
from slots.formats.records import counted
from slots.report.components import finding_list, rule_list, score_table
from slots.report.coverage import Survey, sample
from slots.report.curves import curve, plot
from slots.scoring.findings import Answers, Finding, by_target, count, judge

STYLES = Path(__file__).with_name("components.css")
RANKED = 0.01  # The least confidence on a curve.
MISTAKES = 100  # The most that are listed, for each slot and each kind.

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def write_report(
    path: PathLike,
    model: Model | None,
    records: Sequence[Record],
    found: Sequence[Answers],
    ranked: Sequence[Answers],
    about: str,
) -> None:
    """Report on what was `found` in labelled records, and on the rules of `model` if it is given.

    `ranked` is what was found with a least confidence of `RANKED`.
    """
    relations = model.has_relations if model else any(record.relations for record in records)
    findings = dict(sorted(by_target(judge(records, found, relations)).items()))
    if model:
        findings = {t.name: findings[t.name] for t in model.targets if t.name in findings}
    counts = {name: count(own) for name, own in findings.items()}
    deeper = by_target(judge(records, ranked, relations))
    plots = (plot(name, curve(deeper.get(name, [])), counts[name]) for name in counts)
    sections: dict[str, Content] = {
        "Scores": tag("div.card", score_table(counts)),
        "Curves": [
            tag("p.hint", "Precision (up) against recall (across). The dot is the score above."),
            tag("div.curves", plots),
        ],
        "Mistakes": [_mistakes(name, own) for name, own in findings.items()],
    }
    if model:
        sections["Rules"] = _rules(model, sample(records))
    page = _page(f"{about} · {counted(len(records), 'document')}", sections)
    # A name from the command line may hold bytes that are not UTF-8.
    write_text(path, f"<!doctype html>\n{page}\n".encode(errors="replace").decode())


def _page(about: str, sections: dict[str, Content]) -> Html:
    styles = tag("style", Html(STYLES.read_text(encoding="utf-8")))
    links = (tag("a", name, href=f"#{name.lower()}") for name in sections)
    body = tag(
        "body.report",
        tag("header", tag("span.brand", "rapier"), tag("nav", links)),
        tag(
            "main",
            tag("h1", "Evaluation"),
            tag("p.hint", about),
            (tag("section", tag("h2", n), part, id=n.lower()) for n, part in sections.items()),
        ),
    )
    return tag("html", tag("head", _HEAD, tag("title", about), styles), body, lang="en")


def _group(name: str, about: str, *content: Content) -> Html:
    return tag("details.group.card", tag("summary", name, tag("span.hint", about)), content)


def _mistakes(name: str, findings: Sequence[Finding]) -> Html:
    wrong = [finding for finding in findings if finding.verdict == "wrong"]
    missed = [finding for finding in findings if finding.verdict == "missed"]
    wrong.sort(key=lambda finding: -(finding.confidence or 0))
    lists = [finding_list(each, MISTAKES) for each in (wrong, missed) if each]
    about = f"{len(wrong):,} wrong, {len(missed):,} missed"
    return _group(name, about, lists or tag("p.more", "No mistakes."))


def _rules(model: Model, records: Sequence[Record]) -> Content:
    survey = Survey(model, records)
    hint = f"Each rule on its own, in {counted(len(records), 'document')}. Open one for examples."
    groups = [
        _group(target.name, counted(len(target.rules), "rule"), rule_list(survey(target)))
        for target in model.targets
    ]
    return tag("p.hint", hint), groups
