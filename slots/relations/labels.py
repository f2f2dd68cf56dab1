"""From the relations that people give to the tokens where their arguments stand."""

import numbers
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from rapier.errors import RapierError, RapierWarning
from rapier.labels import locate, spell, value_key
from rapier.results import Argument, Relation
from rapier.text import Corpus

MOST_ARGUMENTS = 12

Place = tuple[int, int]


class Event(NamedTuple):
    """A labelled relation. An argument given by text alone has a place for each occurrence.

    An argument that its document lacks has no place.
    """

    document: int
    places: Mapping[str, Sequence[Place]]


def _argument(given: Any) -> Argument:
    if isinstance(given, Mapping):
        return Argument(spell(given.get("text", "")), given.get("start"), given.get("end"))
    return given if isinstance(given, Argument) else Argument(spell(given))


def as_relations(given: Any, name: str) -> list[Relation]:
    """Read one text's relations, each a `Relation` or a mapping with `type` and `args`."""
    listed = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    relations = []
    for each in given if listed else [given]:
        if isinstance(each, Relation):
            each = {"type": each.type, "args": each.args}
        kind, args = (each.get("type"), each.get("args")) if isinstance(each, Mapping) else ("", 0)
        if not (kind and isinstance(kind, str) and isinstance(args, Mapping) and all(args)):
            raise RapierError(
                f"{name}: {str(each)[:60]!r} is not a relation. Write one as "
                '{"type": "Buys", "args": {"buyer": "Acme", "bought": "Initech"}}.'
            )
        if any(isinstance(value, list | tuple | set) for value in args.values()):
            raise RapierError(f"{name}: an argument of {kind} is a list. Give a relation for each.")
        present = {str(k): _argument(v) for k, v in args.items() if v is not None and v != ""}
        if present:
            relations.append(Relation(kind, present))
    return relations


def _places(corpus: Corpus, document: int, argument: Argument, label: str) -> list[Place]:
    text, start, end = corpus.texts[document], argument.start, argument.end
    found: Sequence[tuple[Any, Any]] = [(start, end)]
    if start is None and end is None:
        found = locate(text, argument.text)
    elif not all(
        isinstance(at, numbers.Integral) and 0 <= int(at) <= len(text) for at in found[0]
    ) or (argument.text and value_key(text[start:end]) != value_key(argument.text)):
        raise RapierError(
            f"{label}: characters {start} to {end} are not {argument.text[:60]!r}. Correct the "
            "offsets, or leave them out."
        )
    places = [span for place in found if (span := corpus.span(document, *place))[0] < span[1]]
    if not places:
        message = (
            f"{label}: {argument.text[:60]!r} is not in the text, so nothing is learned of it."
        )
        warnings.warn(message, RapierWarning, stacklevel=5)
    return places


def events_of(
    corpus: Corpus, relations: Sequence[Sequence[Relation]], names: Sequence[str]
) -> dict[str, list[Event]]:
    """Gather the events of each type of relation."""
    events: dict[str, list[Event]] = {}
    for document, given in enumerate(relations):
        for relation in given:
            places = {
                role: _places(corpus, document, value, f"{names[document]}, {relation.type}.{role}")
                for role, value in relation.args.items()
            }
            events.setdefault(relation.type, []).append(Event(document, places))
    return dict(sorted(events.items()))


def arguments_of(name: str, events: Sequence[Event]) -> tuple[str, ...]:
    """Name a relation's arguments, in the order of their first use."""
    arguments = tuple(dict.fromkeys(role for event in events for role in event.places))
    if len(arguments) > MOST_ARGUMENTS:
        raise RapierError(
            f"{name} has {len(arguments)} arguments, and the limit is {MOST_ARGUMENTS}. "
            "Split it into several relations."
        )
    return arguments


def nearest(event: Event) -> dict[str, Place]:
    """Choose the place of each argument that brings them closest together."""
    places = {role: found for role, found in event.places.items() if found}
    if not places:
        return {}

    def around(anchor: Place) -> dict[str, Place]:
        chosen: dict[str, Place] = {}
        for role, found in places.items():
            # Two arguments with the same text, as in a 20-20 tie, take different places.
            free = [place for place in found if place not in chosen.values()] or found
            chosen[role] = min(free, key=lambda place: abs(place[0] - anchor[0]))
        return chosen

    choices = map(around, min(places.values(), key=len)[:100])
    return min(choices, key=lambda chosen: max(chosen.values())[0] - min(chosen.values())[1])
