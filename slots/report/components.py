"""The pieces of HTML that the report and the review page share. components.css styles them."""

import functools
import math
import re
from collections.abc import Iterator, Mapping, Sequence

from rapier.markup import Content, Html, join, tag
from rapier.results import Counts, Reason
from rapier.rules import Rule, format_rule
from rapier.rules.values import NEVER
from rapier.scoring import mean_f1
from slots.report.coverage import Coverage
from slots.scoring.findings import Finding

CONTEXT = 48  # Characters on each side of a match.
_NOTATION = re.compile(r"""("(?:\\.|[^"\\])*"|[<>|]|\b\w+!?=)""")


def share(part: float) -> Html:
    return tag("span.share", tag("progress", value=f"{part:.3f}"), f"{part:.0%}")


def table(name: str, header: Sequence[str], rows: Content) -> Html:
    return tag(f"table.{name}", tag("thead", tag("tr", (tag("th", h) for h in header))), rows)


def score_table(counts: Mapping[str, Counts]) -> Html:
    rows: list[list[Content]] = [
        [name, *map(share, (c.f1, c.precision, c.recall)), c.right, c.spurious, c.missed]
        for name, c in counts.items()
    ]
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    mean = tag("tr", tag("td", "Mean"), tag("td", share(mean_f1(counts))), tag("td", colspan=5))
    header = ["", "F1", "Precision", "Recall", "Right", "Wrong", "Missed"]
    return table("scores", header, [body, tag("tfoot", mean)])


def in_context(finding: Finding, start: int | None = None, end: int | None = None) -> Html:
    """Show a finding's parts amid the text from `start` to `end`, or else a little of it."""
    return tag(f"span.context.{finding.verdict}", _context(finding, start, end), dir="auto")


def _context(finding: Finding, first: int | None, last: int | None) -> Iterator[Content]:
    text = finding.record.text
    parts = sorted((part for part in finding.parts if part.end), key=lambda part: part.start)
    for part in finding.parts:
        if not part.end:
            yield tag("mark", part.text), tag("i", " is not in the text. ")
    if not parts:
        return
    at = _word_edge(text, parts[0].start - CONTEXT, parts[0].start) if first is None else first
    yield "… " if at and first is None else ""
    for part in parts:
        yield _shortened(text[at : part.start])
        role = tag("small", part.role) if part.role else None
        yield tag("mark", _shortened(text[max(at, part.start) : part.end]), role)
        at = max(at, part.end)
    end = _word_edge(text, at + CONTEXT, at) if last is None else last
    yield _shortened(text[at:end].rstrip())
    yield " …" if last is None and text[end : end + CONTEXT].strip() else ""


def _word_edge(text: str, far: int, near: int) -> int:
    """Move from `far` towards `near` until no word is cut, if that can be done."""
    if not 0 < far < len(text):
        return max(0, far)
    return next(
        (at for at in range(far, near, 1 if far < near else -1) if text[at - 1].isspace()), far
    )


def _shortened(text: str) -> str:
    if len(text) > 8 * CONTEXT:
        text = f"{text[: 3 * CONTEXT]} … {text[-3 * CONTEXT :]}"
    return re.sub(r"\s+", lambda gap: " ¶ " if "\n" in gap[0] else " ", text)


def finding_list(findings: Sequence[Finding], most: int) -> Html:
    """List findings in context, each with its verdict, its confidence and its document."""
    items = [
        tag(
            "li",
            tag(f"span.verdict.{finding.verdict}", finding.verdict),
            in_context(finding),
            tag(
                "span.source",
                finding.record.id,
                None if finding.confidence is None else f" · {finding.confidence:.0%}",
                title=", ".join(finding.rules) or None,
            ),
        )
        for finding in findings[:most]
    ]
    more = tag("li.more", f"and {len(findings) - most:,} more") if findings[most:] else None
    return tag("ul.findings", items, more)


@functools.lru_cache(4096)
def notation(text: str) -> Html:
    """Colour a rule: its captures, and the names of attributes."""
    pieces: list[Content] = []
    for index, piece in enumerate(_NOTATION.split(text)):
        if index % 2 == 0 or piece.startswith('"'):
            pieces.append(piece)
        elif piece == "|":
            pieces.append(Html("|<wbr>"))
        else:
            pieces.append(tag("b" if piece in "<>" else "i", piece))
    return tag("code.notation", pieces)


def _points(points: float | None, otherwise: str) -> Html:
    if points is None:
        return tag("span.worth.for", otherwise)
    text = "never" if points == NEVER else f"{points:+.2f}".replace("-", "−")
    return tag(f"span.worth.{'for' if points > 0 else 'against'}", text)


def worth(rule: Rule) -> Html:
    return _points(rule.weight, "always" if rule.confidence == 1 else f"{rule.confidence:.0%}")


def reason_list(reasons: Sequence[Reason]) -> Html:
    """List the rules behind one fill or relation, the weightiest first."""
    ordered = sorted(
        reasons, key=lambda reason: -math.inf if reason.points is None else -abs(reason.points)
    )
    items = (
        tag("li", _points(r.points, "match"), notation(r.rule), title=r.name, data_name=r.name)
        for r in ordered
    )
    return tag("ul.reasons", items)


def rule_list(rows: Sequence[Coverage]) -> Html:
    """List rules with their coverage and precision. Each opens to show some of its matches."""
    names = ("Worth", "Rule", "Right", "Wrong", "Coverage", "Precision")
    return tag("div.rules", tag("div.heading", (tag("span", n) for n in names)), map(_rule, rows))


def _rule(row: Coverage) -> Html:
    rule, matches = row.rule, row.right + row.wrong
    state = "off" if not rule.enabled else "yours" if rule.by_hand else None
    summary = tag(
        "summary",
        worth(rule),
        tag("span", notation(format_rule(rule, worth=False)), state and tag("span.badge", state)),
        tag("span", f"{row.right:,}"),
        tag("span", f"{row.wrong:,}"),
        share(row.right / row.labels) if row.labels else tag("span", "–"),
        share(row.right / matches) if matches else tag("span", "–"),
    )
    examples = finding_list(row.examples, len(row.examples)) if row.examples else None
    about = tag("p.more", row.name, rule.note and f" · {rule.note}")
    return tag(
        f"details.rule.{'' if rule.enabled else 'off'}",
        summary,
        join(examples or tag("p.more", "It matches nothing in these documents."), about),
        data_rule=format_rule(rule),
        data_name=row.name,
    )
