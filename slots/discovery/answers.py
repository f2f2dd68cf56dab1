"""A user's verdicts on patterns. They live in the model, so saving it saves the work."""

import itertools
from collections.abc import Sequence

import attrs

from rapier.attributes import Recognizer
from rapier.errors import RapierError
from rapier.learning.autoslog import NAME, TRIGGERS, concept_node
from rapier.lexicon.wordnet import wordnet
from rapier.rules import Constraint, Model, Rule, Target
from rapier.storage import fingerprints
from slots.discovery.patterns import Pattern, Survey, label_of

SLOT = "relevant"  # For the patterns that nobody gave a slot.
_REJECTED = "rejected: "


def new_model(classes: Sequence[Recognizer] = ()) -> Model:
    """Start a model. A file must have a slot, so it has an empty one until a pattern is kept."""
    return Model((Target(SLOT),), tuple(classes), fingerprints(TRIGGERS))


def keep(model: Model, pattern: Pattern, slot: str, classes: Sequence[str] = ()) -> Model:
    """Add a pattern to a slot. With `classes`, its phrase's head must be of one of them.

    The class "name" stands for any proper name.
    """
    listed = tuple(_class(model, name) for name in classes if name != "name")
    heads = [Constraint("class", listed)] * bool(listed) + [NAME] * ("name" in classes)
    confidence = round(pattern.relevant / (pattern.total + 1), 2)
    note = f"{pattern.relevant} of {pattern.total} relevant"
    for head in [[each] for each in heads] or [[]]:
        rule = concept_node(pattern.trigger, head, confidence=confidence, by_hand=True, note=note)
        model = with_rule(model, slot, rule)
    return model


def _class(model: Model, name: str) -> str:
    """Take a class of the model, a WordNet sense, or a word for its first sense."""
    table = wordnet()
    if name in table.synset_numbers or any(name == found.name for found in model.classes):
        return name
    if senses := table.senses_of(table.numbers.get(name.lower(), 0)):
        return senses[0]
    raise RapierError(f"There is no class {name!r}. Give a noun, or a sense such as person.n.01.")


def with_rule(model: Model, slot: str, rule: Rule) -> Model:
    if not slot.strip():
        raise RapierError("A slot needs a name.")
    targets = {target.name: target for target in model.targets if target != Target(SLOT)}
    target = targets.get(slot, Target(slot))
    if target.arguments:
        raise RapierError(f"{slot!r} is a relation of this model. Name a slot.")
    if all(rule.bare() != old.bare() for old in target.rules):
        targets[slot] = attrs.evolve(target, rules=(*target.rules, rule))
    return attrs.evolve(model, targets=tuple(targets.values()))


def reject(model: Model, pattern: Pattern) -> Model:
    """Note in a comment that a pattern is not to be offered again."""
    return attrs.evolve(model, comments=(*model.comments, _REJECTED + pattern.label))


def answered(model: Model) -> set[str]:
    """Return the labels of the patterns that the model has kept or rejected."""
    rules = [rule for target in model.targets for rule in target.rules]
    # A slot that is added by hand at the end of the file takes over the comments above it.
    owners: list[Model | Target | Rule] = [model, *model.targets, *rules]
    comments = [line for owner in owners for line in owner.comments]
    constraints = (c for rule in rules for element in rule.elements() for c in element.constraints)
    kept = ((c.attribute, v) for c in constraints if c.attribute in TRIGGERS for v in c.values)
    rejected = (line.removeprefix(_REJECTED) for line in comments if line.startswith(_REJECTED))
    return {*map(label_of, kept), *rejected}


class Review:
    """AutoSlog-TS's ranking, less the patterns on which the `model` has a verdict."""

    def __init__(self, survey: Survey, model: Model, relevant: Sequence[bool]) -> None:
        self.survey, self.model = survey, model
        done = answered(model)
        self._open = dict.fromkeys(p for p in survey.rank(relevant) if p.label not in done)

    def candidates(self, most: int = 1) -> list[Pattern]:
        return list(itertools.islice(self._open, most))

    def keep(self, pattern: Pattern, slot: str, classes: Sequence[str] = ()) -> None:
        self.model = keep(self.model, pattern, slot, classes)
        self._open.pop(pattern, None)

    def reject(self, pattern: Pattern) -> None:
        self.model = reject(self.model, pattern)
        self._open.pop(pattern, None)
