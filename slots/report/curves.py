"""Precision against recall as the least confidence falls, drawn in SVG."""

from collections.abc import Sequence

from rapier.markup import Html, tag
from rapier.results import Counts
from slots.scoring.findings import Finding, count

_LEFT, _TOP, _WIDTH, _HEIGHT = 36, 8, 190, 140


def curve(findings: Sequence[Finding]) -> list[Counts]:
    """Count what is at least as sure as each confidence among the findings, highest first."""
    total = count(findings)
    answers = [f for f in findings if f.verdict in ("right", "wrong")]
    points, right = {}, 0
    for number, answer in enumerate(sorted(answers, key=lambda f: -(f.confidence or 0)), 1):
        right += answer.verdict == "right"
        missed = total.right + total.missed - right
        points[answer.confidence] = Counts(right, number - right, missed)
    return list(points.values())


def _place(recall: float, precision: float) -> tuple[float, float]:
    return round(_LEFT + _WIDTH * recall, 1), round(_TOP + _HEIGHT * (1 - precision), 1)


def _path(*points: tuple[float, float]) -> str:
    return " ".join("{},{}".format(*_place(*point)) for point in points)


def plot(name: str, points: Sequence[Counts], chosen: Counts) -> Html:
    """Draw a curve, with a dot where the model's own threshold puts it."""
    parts = []
    for level in (0.0, 0.5, 1.0):
        x, y = _place(level, level)
        parts += [
            tag("polyline.grid", points=_path((0, level), (1, level))),
            tag("text", f"{level:.0%}", x=_LEFT - 5, y=y + 3, text_anchor="end"),
            tag("text", f"{level:.0%}", x=x, y=_TOP + _HEIGHT + 14, text_anchor="middle"),
        ]
    if line := [(point.recall, point.precision) for point in points]:
        line.insert(0, (0, line[0][1]))
        parts += [
            tag("polygon.area", points=_path((0, 0), *line, (line[-1][0], 0))),
            tag("polyline.line", points=_path(*line)),
        ]
    x, y = _place(chosen.recall, chosen.precision)
    about = f"precision {chosen.precision:.0%} at recall {chosen.recall:.0%}"
    dot = tag("circle", tag("title", about), cx=x, cy=y, r=4)
    drawing = tag("svg", parts, dot, viewBox="0 0 242 168", role="img", aria_label=about)
    return tag("figure.curve", tag("figcaption", name), drawing)
