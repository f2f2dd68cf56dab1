"""The peer for classic models: spaCy's Matcher, given the same tokens, tags and rules."""

import re
from collections.abc import Sequence
from typing import Any

import attrs
from spacy.attrs import LOWER, NORM, PREFIX, SHAPE, SUFFIX
from spacy.matcher import Matcher
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from rapier.attributes import AFFIX
from rapier.lexicon.tags import lexicon
from rapier.rules import Element, Model, Rule
from rapier.text.spelling import shape

# spaCy works these out once for each spelling. The tag takes the place of NORM, which spares the
# peer a statistical tagger.
_ATTRIBUTES = {
    "word": "LOWER",
    "tag": "NORM",
    "shape": "SHAPE",
    "prefix": "PREFIX",
    "suffix": "SUFFIX",
}
_GETTERS = {
    LOWER: str.lower,
    NORM: lambda form: lexicon().tag(form),
    SHAPE: shape,
    PREFIX: lambda form: form.lower()[:AFFIX],
    SUFFIX: lambda form: form.lower()[-AFFIX:],
}
_NOT_LETTERS = re.compile(r"\d+|[^\w\s]|_")


def _can_express(rule: Rule) -> bool:
    used = {c.attribute for element in rule.elements() for c in element.constraints}
    return not rule.conditions and used <= _ATTRIBUTES.keys()


def expressible(model: Model) -> Model:
    """Return the part of a model that the Matcher can express."""
    targets = [
        attrs.evolve(target, rules=tuple(filter(_can_express, target.rules)))
        for target in model.targets
    ]
    return attrs.evolve(model, targets=tuple(targets))


def _token_pattern(element: Element) -> dict[str, Any]:
    pattern: dict[str, Any] = {}
    for c in element.constraints:
        exact = len(c.values) == 1 and not c.negated
        choices = {"NOT_IN" if c.negated else "IN": list(c.values)}
        pattern[_ATTRIBUTES[c.attribute]] = c.values[0] if exact else choices
    return pattern if element.is_item else pattern | {"OP": f"{{{element.least},{element.most}}}"}


class SpacyRules:
    def __init__(self, model: Model) -> None:
        self._vocab = Vocab(lex_attr_getters=_GETTERS)
        self._tokenize = Tokenizer(
            self._vocab, prefix_search=_NOT_LETTERS.match, infix_finditer=_NOT_LETTERS.finditer
        )
        self._match = Matcher(self._vocab, validate=False)
        for target in model.targets:
            patterns = [list(map(_token_pattern, rule.elements())) for rule in target.rules]
            self._match.add(target.name, patterns)

    def matched_slots(self, texts: Sequence[str]) -> list[set[str]]:
        """Find every match. Cutting out the fillers, which rapier also does, is not charged."""
        # spaCy would make tokens of line breaks, and no rule would match across them.
        documents = self._tokenize.pipe(" ".join(text.split()) for text in texts)
        names = self._vocab.strings
        return [{names[key] for key, _, _ in self._match(document)} for document in documents]
