"""Rules and models as values, and the notation in which people read and edit them."""

from rapier.rules.model import Model, Target
from rapier.rules.parsing import parse_model, parse_rule
from rapier.rules.printing import format_element, format_model, format_rule
from rapier.rules.values import ANY, REST, SOME, Condition, Constraint, Element, Pattern, Rule, item

__all__ = [
    "ANY",
    "REST",
    "SOME",
    "Condition",
    "Constraint",
    "Element",
    "Model",
    "Pattern",
    "Rule",
    "Target",
    "format_element",
    "format_model",
    "format_rule",
    "item",
    "parse_model",
    "parse_rule",
]
