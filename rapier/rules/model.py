"""A model: the rules and settings of each slot or relation. All that was learned is here."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from rapier.attributes import FIELDS, Recognizer
from rapier.rules.values import Element, Rule

FORMAT_VERSION = 1

# What a slot's or a relation's line may set, in the order of printing: a number, a range of
# whole numbers, some of its arguments, or one of a few words.
SETTINGS: dict[str, type | tuple[str, ...]] = {
    "values": ("one", "many"),
    "exclusive": ("yes", "no"),
    "length": range,
    "filled": range,
    "distance": range,
    "once": list,
    "output": ("yes", "no"),
    "bias": float,
    "scale": float,
    "shift": float,
    "rivalry": float,
    "ceiling": float,
    "threshold": float,
}


@attrs.frozen
class Target:
    """A slot or, if it has `arguments`, a relation. `types` constrain the arguments' tokens."""

    name: str
    rules: tuple[Rule, ...] = ()
    settings: Mapping[str, Any] = attrs.field(factory=dict)
    arguments: tuple[str, ...] = ()
    types: Mapping[str, Element] = attrs.field(factory=dict)
    note: str = attrs.field(default="", eq=False)
    comments: tuple[str, ...] = attrs.field(default=(), eq=False)

    def rule_name(self, index: int) -> str:
        return f"{self.name}.{index + 1}"

    def elements(self) -> Iterator[Element]:
        for rule in self.rules:
            yield from rule.elements()
        yield from self.types.values()


@attrs.frozen
class Model:
    """`fingerprints` identify the tag lexicon and WordNet table that it was learned with."""

    targets: tuple[Target, ...]
    classes: tuple[Recognizer, ...] = ()
    fingerprints: Mapping[str, str] = attrs.field(factory=dict)
    comments: tuple[str, ...] = attrs.field(default=(), eq=False)  # Those after the last rule.

    def __getitem__(self, name: str) -> Target:
        return {target.name: target for target in self.targets}[name]

    @property
    def has_relations(self) -> bool:
        return any(target.arguments for target in self.targets)

    def attributes(self) -> set[str]:
        """Name the token attributes that the model looks at."""
        elements = {element for target in self.targets for element in target.elements()}
        used = {constraint.attribute for element in elements for constraint in element.constraints}
        rules = (rule for target in self.targets for rule in target.rules)
        if any(condition.region in FIELDS for rule in rules for condition in rule.conditions):
            used.add("field")
        return used
