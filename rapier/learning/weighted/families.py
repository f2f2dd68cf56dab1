"""The kinds of small rule that the learner proposes."""

import re
from collections.abc import Collection, Sequence

import attrs

from rapier.rules import ANY, REST, SOME, Condition, Constraint, Element, Rule

# Where a small rule looks: around a filler's first token, around its last, at each of its tokens,
# anywhere in its document, or at all of its tokens together.
START, END, EACH, DOCUMENT, WHOLE = range(5)

# Attributes of the token at an offset from the first or last token, or in a region. In a
# conjunction, the last term is the one whose values are merged into a disjunction.
_CATALOGUE = {
    START: """
        word tag shape kind prefix suffix known before after count seen line zone indent width class
        -1word -1tag -1shape -1kind -1suffix -1class -1before
        -2word -2tag -2shape -2before -3word -3shape
        -1word&-2word -1shape&shape before&kind&-1kind before&shape tag&-1tag shape&-1word
        known&shape before&line before&-1word -1shape&-2shape count&kind
        before:word head:word
        chunk role -1chunk
    """,
    END: """
        word tag shape kind prefix suffix known before after count width class
        1word 1tag 1shape 1kind 1suffix 1class 1after 1known
        2word 2tag 2shape 2after 3word 3shape
        1word&2word 1shape&shape kind&after&1kind after&shape tag&1tag shape&1word
        known&shape after&1word 1shape&2shape
        after:word
        chunk role prep role&prep 1chunk subject_of object_of role&known
    """,
    EACH: "word tag shape known before suffix count class chunk",
}
# A filler's whole sequence of an attribute, up to a length.
SEQUENCES = {"shape": 8, "word": 6, "tag": 4}
# What all the tokens of a short filler may have in common.
RUNS = (
    Constraint("kind", ("capital",)),
    Constraint("count", ("twice", "more")),
    Constraint("seen", ("no",)),
)
RUN_LENGTH = 6
LENGTHS = (1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 65, 129)  # Where each class of lengths begins.

_WORD_PACE, _INSIDE_PACE, _FAR_PACE, _DOCUMENT_PACE = 2.2, 1.5, 0.5, 0.08

Term = tuple[int, str]


@attrs.frozen
class Family:
    """Rules that differ only in the values of their `terms`: (offset, attribute) pairs."""

    site: int
    terms: tuple[Term, ...]
    region: str = ""

    @property
    def sees_edge(self) -> bool:
        """Whether it asks only for gaps and kinds of token, right at an edge of the filler."""
        plain = all(abs(n) <= 1 and name in ("before", "after", "kind") for n, name in self.terms)
        return plain and self.site in (START, END)

    @property
    def pace(self) -> float:
        """How readily its rules take on weight: the further they look, the less."""
        (_, attribute), *others = self.terms
        if self.site == DOCUMENT:
            return _DOCUMENT_PACE
        if any(abs(n) > 1 for n, _ in self.terms):
            return _FAR_PACE
        lone_word = attribute == "word" and not (others or self.region)
        return (_WORD_PACE if lone_word else 1) * (_INSIDE_PACE if self.site == EACH else 1)

    def rule(self, values: Sequence[Sequence[str]]) -> Rule:
        """Return the rule that allows these values for each term."""
        tokens: dict[int, list[Constraint]] = {}
        for (offset, attribute), allowed in zip(self.terms, values, strict=True):
            tokens.setdefault(offset, []).append(Constraint(attribute, allowed))
        at = {offset: Element(constraints) for offset, constraints in tokens.items()}

        def run(start: int, stop: int) -> tuple[Element, ...]:
            return tuple(at.get(offset, ANY) for offset in range(start, stop))

        if self.region or self.site == EACH:
            condition = Condition(self.region or "filler", "has" if self.region else "each", at[0])
            return Rule(((), (SOME,), ()), (condition,))
        if self.site == START:
            return Rule((run(min(at), 0), (at[0], REST) if 0 in at else (SOME,), ()))
        if self.site == END:
            return Rule(((), (REST, at[0]) if 0 in at else (SOME,), run(1, max(at) + 1)))
        return Rule(((), run(0, len(at)), ()))


def families(site: int, attributes: Collection[str]) -> list[Family]:
    """List a site's families that look at these attributes only."""
    found = []
    for entry in _CATALOGUE[site].split():
        region, _, terms = entry.rpartition(":")
        pairs = [
            (int(offset or 0), name) for offset, name in re.findall(r"(-?\d?)([a-z_]+)", terms)
        ]
        if all(name in attributes for _, name in pairs):
            found.append(Family(site, tuple(pairs), region))
    return found
