"""Finding extraction patterns without filled templates: AutoSlog-TS and ExDisco."""

from slots.discovery.answers import Review, answered, keep, new_model, reject
from slots.discovery.exdisco import Bootstrap, seeded
from slots.discovery.patterns import Pattern, Survey

__all__ = [
    "Bootstrap",
    "Pattern",
    "Review",
    "Survey",
    "answered",
    "keep",
    "new_model",
    "reject",
    "seeded",
]
