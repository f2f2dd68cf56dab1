"""The slow, obvious matcher that the fast one must agree with."""

from rapier.attributes import FIELDS
from rapier.rules.values import WINDOW


def meets(token, element):
    return all(
        any((c.attribute, value) in token for value in c.values) != c.negated
        for c in element.constraints
    )


def stops(tokens, pattern, start):
    """Every place where the pattern can stop, found by backtracking."""
    if not pattern:
        return {start}
    element, found = pattern[0], set()
    for stop in range(start, min(len(tokens), start + element.most) + 1):
        if stop - start >= element.least and all(meets(t, element) for t in tokens[start:stop]):
            found |= stops(tokens, pattern[1:], stop)
    return found


def region(tokens, name, match):
    start, stop = match[0], match[-1]
    breaks = [i for i, t in enumerate(tokens) if {("before", "line"), ("before", "paragraph")} & t]
    line_start = max(i for i in breaks if i <= start)
    line_stop = min([i for i in breaks if i > start], default=len(tokens))
    if name in FIELDS:
        return [token for token in tokens if ("field", name) in token]
    return {
        "filler": tokens[start:stop],
        "between": tokens[match[1] : match[-2]],
        "before": tokens[max(0, start - WINDOW) : start],
        "after": tokens[stop : stop + WINDOW],
        "line": tokens[line_start:line_stop],
        "head": [tokens[line_start]],
        "document": tokens,
    }[name]


def matches(corpus, rule):
    """Map each match of the rule, in corpus positions, to the number of times that it counts."""
    found = {}
    for document in range(len(corpus.texts)):
        positions = corpus.positions(document)
        tokens = [set(corpus.symbols_at(position)) for position in positions]
        starts = {s for i in range(len(tokens)) for s in stops(tokens, rule.prefiller, i)}
        paths = [(start,) for start in starts]
        for index, pattern in enumerate(rule.patterns[1:-1]):
            paths = [
                (*path, stop)
                for path in paths
                for stop in stops(tokens, pattern, path[-1])
                if index % 2 or stop > path[-1]
            ]
        for path in paths:
            count = int(bool(stops(tokens, rule.postfiller, path[-1])))
            for condition in rule.conditions:
                hits = sum(
                    meets(t, condition.token) for t in region(tokens, condition.region, path)
                )
                count *= {"has": hits > 0, "lacks": hits == 0, "each": hits}[condition.mode]
            if count:
                found[tuple(positions.start + edge for edge in path)] = count
    return found
