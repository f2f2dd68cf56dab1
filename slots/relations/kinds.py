"""Learning each argument's type: entities, users' classes, a class of its own, or noun phrases."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from rapier.attributes import Recognizer
from rapier.classes import as_keyword, with_values
from rapier.lexicon.wordnet import wordnet
from rapier.rules import REST, Constraint, Element, Rule, item
from rapier.rules.values import NEVER
from slots.relations.labels import Event, Place, nearest
from slots.relations.scene import Scene

PHRASE = item("chunk", "modifier", "head")  # A noun phrase without its determiners.

_NAME = r"\p{Lu}[\pL\pM]*(?:[-'&.]\p{Lu}[\pL\pM]*)*"
_TOP_SENSES = {"entity.n.01", "physical_entity.n.01", "abstraction.n.06", "object.n.01"}
_TOP_SENSES |= {"whole.n.02", "living_thing.n.01", "organism.n.01", "causal_agent.n.01"}
_LONG_LIST = 50
_LEAST_CHECKED = 30  # Fewer heads say too little of which senses an argument never has.

Slot = tuple[str, str]  # A relation and one of its arguments.


def mentions_of(events: Mapping[str, Sequence[Event]]) -> dict[Slot, list[Place]]:
    found: dict[Slot, dict[Place, None]] = {}
    for name, listed in events.items():
        for event in listed:
            for role, place in nearest(event).items():
                found.setdefault((name, role), {})[place] = None
    return {slot: list(places) for slot, places in found.items()}


def _cover(options: Iterable[set[str]], least: float = 1) -> tuple[list[str], int]:
    """Choose values, the most useful first, until each set has one; and count the sets left."""
    chosen, left = [], list(options)
    while counts := Counter(value for values in left for value in sorted(values)):
        value, count = counts.most_common(1)[0]
        if count < least:
            break
        chosen.append(value)
        left = [values for values in left if value not in values]
    return chosen, len(left)


class Typist:
    """Chooses types, and gathers the `learned` classes that they need."""

    def __init__(self, scene: Scene, classes: Sequence[Recognizer]) -> None:
        self._scene, self._corpus = scene, scene.corpus
        self._given = {found.name: found for found in classes}
        self.learned: list[Recognizer] = []

    def types(self, mentions: Mapping[Slot, Sequence[Place]]) -> dict[Slot, Element]:
        """Arguments of one name share a type, unless entities or their classes tell them apart."""
        types: dict[Slot, Element] = {}
        groups: dict[tuple[str, bool], list[Slot]] = {}
        for slot, places in mentions.items():
            entities, left = _cover((self._values(p, "entity") for p in places), len(places) / 20)
            if left <= 0.2 * len(places):
                types[slot] = item("entity", *entities)
            else:
                known = 2 * sum(map(bool, map(self._classes, places))) >= len(places)
                groups.setdefault((slot[1], known), []).append(slot)
        for (role, known), slots in groups.items():
            places = sorted({place for slot in slots for place in mentions[slot]})
            types |= dict.fromkeys(slots, self._type(role, places, known))
        return types

    def _values(self, place: Place, attribute: str) -> set[str]:
        symbols = (symbol for at in range(*place) for symbol in self._corpus.symbols_at(at))
        return {value for name, value in symbols if name == attribute}

    def _classes(self, place: Place) -> set[str]:
        return self._values(place, "class") & self._given.keys()

    def _type(self, role: str, places: Sequence[Place], known: bool) -> Element:
        texts = [self._corpus.text(*place) for place in places]
        names = [name for name in self._given if name.lower() == role.lower()]
        names += _cover(map(self._classes, places))[0] if known else []
        missed = [t for t, p in zip(texts, places, strict=True) if not self._classes(p) & {*names}]
        capitals = self._are_names(places)
        if not names and not capitals and self._are_phrases(places, texts):
            return PHRASE
        taken = self._given.keys() | {found.name for found in self.learned}
        name = next(name for n in range(1, 999) if (name := role + "_" * (n - 1)) not in taken)
        own = with_values(Recognizer(name), missed, texts)
        listed = {word for found in names for word in self._given[found].keywords}
        patterns = (_NAME,) * (capitals and not names)
        keywords = tuple(word for word in own.keywords if word not in listed)
        own = attrs.evolve(own, keywords=keywords, patterns=own.patterns + patterns)
        if own.keywords or own.patterns or not names:
            self.learned.append(own)
            names.append(name)
        return Element((Constraint("class", names), *(self._trims(places) if patterns else ())))

    def _trims(self, places: Sequence[Place]) -> Iterator[Constraint]:
        """Keep capitalised neighbours out of names, as in "In Peru" and "President Diaz"."""
        in_phrases = sum(bool(self._values(p, "chunk") & {"modifier", "head"}) for p in places)
        if in_phrases >= 0.95 * len(places):
            yield from PHRASE.constraints
        before = ((start - 1, start) for start, _ in places)
        capitals = (place for place in before if "capital" in self._values(place, "kind"))
        words = {word for place in capitals for word in self._values(place, "word")}
        if words := words.difference(*(self._values(place, "word") for place in places)):
            yield Constraint("word", words, True)

    def _are_names(self, places: Sequence[Place]) -> bool:
        """Most start with a capital, in texts where that means something."""
        corpus = self._corpus
        cased = (p for p in places if not corpus.texts[corpus.documents[p[0]]].isupper())
        return sum(corpus.text(*place)[0].isupper() for place in cased) >= 0.8 * len(places)

    def _are_phrases(self, places: Sequence[Place], texts: Sequence[str]) -> bool:
        """Many are whole noun phrases, and they are too varied for a list of key words."""
        starts = {stop: start for start, stop in self._scene.runs(PHRASE).tolist()}
        whole = sum(starts.get(stop, -1) >= start for start, stop in places)
        uses = Counter(re.sub(r"\d", "9", as_keyword(text)) for text in texts)
        novel = sum(count == 1 for count in uses.values())
        return 3 * whole >= len(places) and (5 * novel >= len(places) or novel > _LONG_LIST)

    def check(self, role: str, places: Sequence[Place]) -> list[Rule]:
        """Return a rule against common nouns outside the broad senses that the examples have."""
        common = Element((Constraint("known", ("word",)), Constraint("kind", ("lower",))))
        heads = [self._corpus.symbols_at(stop - 1) for _, stop in places]
        heads = [head for head in heads if ("known", "word") in head and ("kind", "lower") in head]
        if len(heads) < _LEAST_CHECKED:
            return []
        nouns = wordnet().synset_numbers
        senses = [
            {v for a, v in head if a == "class" and v in nouns and ".n." in v} for head in heads
        ]
        chosen, left = _cover((found - _TOP_SENSES for found in senses), max(3, len(heads) / 50))
        if left > 0.03 * len(places):
            return []
        outside = Element((*common.constraints, Constraint("class", chosen, True)))
        return [Rule(((), (REST, outside), ()), (), (role,), NEVER, note="a check of its type")]
