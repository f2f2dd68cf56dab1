"""Texts with their fills highlighted, for notebooks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from rapier.markup import Content, Html, join, tag
from rapier.results import Fill

HUES = (212, 32, 145, 325, 262, 52, 182, 4, 92, 290)

# Notebooks drop style sheets, and may be light or dark: so styles are inline, and translucent.
_TEXT = "white-space:pre-wrap;line-height:1.9;padding:.6em 0;border-top:1px solid #8884"
_MARK = "color:inherit;border-radius:3px;padding:.1em .15em;background:hsl({} 90% 55%/.28)"
_LABEL = "font:600 .7em sans-serif;opacity:.75;margin-left:.45em"


def highlight(texts: Sequence[str], fills: Sequence[Sequence[Fill]], slots: Sequence[str]) -> Html:
    """Mark each text's fills, with one colour for each of `slots`."""
    hues = {slot: HUES[number % len(HUES)] for number, slot in enumerate(slots)}
    pairs = zip(texts, fills, strict=True)
    return join(
        # The classes keep MathJax from reading "$90k to $120k" as a formula.
        tag("div.tex2jax_ignore.mathjax_ignore", _pieces(text, found, hues), style=_TEXT)
        for text, found in pairs
    )


def _pieces(text: str, fills: Sequence[Fill], hues: Mapping[str, int]) -> Iterator[Content]:
    """Cut the text at every edge of a fill, since those of different slots may overlap."""
    edges = sorted({0, len(text), *(edge for fill in fills for edge in (fill.start, fill.end))})
    waiting = sorted(fills, key=lambda fill: (fill.start, -fill.end), reverse=True)
    inside: list[Fill] = []
    for start, end in pairwise(edges):
        inside = [fill for fill in inside if fill.end > start]
        while waiting and waiting[-1].start == start:
            inside.append(waiting.pop())
        if not inside:
            yield text[start:end]
            continue
        fill = inside[-1]
        labels = [tag("span", each.slot, style=_LABEL) for each in inside if each.end == end]
        about = f"{fill.confidence:.0%} sure: {', '.join(fill.rules)}"
        yield tag("mark", text[start:end], labels, style=_MARK.format(hues[fill.slot]), title=about)
