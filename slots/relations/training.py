"""From labelled texts to a model: entities, classes and types first, then a learner's rules."""

import pkgutil
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from rapier.arrays import Ints
from rapier.attributes import Recognizer
from rapier.errors import RapierError, RapierWarning
from rapier.estimator import Rapier
from rapier.learning.task import Options
from rapier.results import Counts, Relation, Span
from rapier.rules import Model, Target
from rapier.storage import fingerprints
from rapier.text import Analyzer, Corpus
from slots.relations.kinds import PHRASE, Typist, mentions_of
from slots.relations.labels import arguments_of, events_of
from slots.relations.lessons import MOST_RULES, Course, settings_of
from slots.relations.scene import Given, Scene, scene_of

_ATTRIBUTES = ("word", "root", "tag", "known", "kind", "class", "ends")
_CLAUSES = ("chunk", "role", "subject_of", "object_of")


@attrs.frozen
class Labelled:
    """Texts with, for each, its name in messages, its relations, entities and maybe tuples."""

    texts: Sequence[str]
    names: Sequence[str]
    relations: Sequence[Sequence[Relation]]
    spans: Sequence[Sequence[Span] | None]
    tuples: Given | None


def _entities(corpus: Corpus, data: Labelled) -> dict[str, Ints]:
    places = defaultdict(list)
    for document, spans in enumerate(data.spans):
        for span in spans or ():
            places[span.slot].append(corpus.span(document, span.start, span.end))
    return {slot: np.array(places[slot]) for slot in sorted(places)}


def _scene(data: Labelled, classes: Sequence[Recognizer], targets: Mapping[str, Target]) -> Scene:
    corpus = Analyzer((*_ATTRIBUTES, *_CLAUSES), classes)(data.texts)
    types = (kind for target in targets.values() for kind in target.types.values())
    scene = scene_of(corpus, _ATTRIBUTES, types, data.tuples)
    return scene.marked("entity", _entities(corpus, data))


def _finders(data: Labelled, relations: Model, options: Options) -> tuple[Target, ...]:
    """Learn a slot for each kind of entity that the relations ask for."""
    elements = (element for target in relations.targets for element in target.elements())
    used = {v for e in elements for c in e.constraints if c.attribute == "entity" for v in c.values}
    if clashes := used & {target.name for target in relations.targets}:
        raise RapierError(f"{min(clashes)!r} names both entities and a relation. Rename one.")
    if not used:
        return ()
    kept = [at for at, spans in enumerate(data.spans) if spans is not None]
    texts, spans, ids = (
        [column[at] for at in kept] for column in (data.texts, data.spans, data.names)
    )
    finder = Rapier(slots=sorted(used), max_rules=options.max_rules, seed=options.seed)
    finder.fit(texts, None, spans=spans, ids=ids, progress=options.progress)  # type: ignore[arg-type]
    return finder.model_.targets


def train(
    data: Labelled, method: str, classes: Sequence[Recognizer], options: Options
) -> tuple[Model, dict[str, Counts]]:
    """Return a model and, from a learner that cross-validates, how well each relation did."""
    scene = _scene(data, classes, {})
    events = events_of(scene.corpus, data.relations, data.names)
    mentions = mentions_of(events)
    if not mentions:
        raise RapierError("There is nothing to learn from. Give relations that are in the texts.")
    typist = Typist(scene, classes)
    types, targets = typist.types(mentions), {}
    for name, listed in events.items():
        arguments = arguments_of(name, listed)
        kinds = {role: types.get((name, role), PHRASE) for role in arguments}
        phrases = (role for role in arguments if types.get((name, role)) == PHRASE)
        checks = [rule for role in phrases for rule in typist.check(role, mentions[name, role])]
        targets[name] = Target(
            name, tuple(checks), settings_of(arguments, listed), arguments, kinds
        )
    every = (*classes, *typist.learned)
    course = Course(
        _scene(data, every, targets),
        targets,
        events,
        tuple(found.name for found in classes),
        tuple(found.name for found in typist.learned),
        options.max_rules or MOST_RULES,
        options.seed,
        options.progress,
    )
    learned, scores = pkgutil.resolve_name(f"slots.relations.{method}:learn")(course)
    for target in learned:
        if target.rules == targets[target.name].rules:
            message = f"No rule was learned for {target.name}. Label more texts that state it."
            warnings.warn(message, RapierWarning, stacklevel=3)
    model = Model(tuple(learned), every, fingerprints(_ATTRIBUTES))
    finders = _finders(data, model, options)
    # Scores from the labelled entities would promise more than those that are found can keep.
    return attrs.evolve(model, targets=(*finders, *learned)), {} if finders else scores
