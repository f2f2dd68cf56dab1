"""From a command's options to an estimator and the records that suit it."""

from collections.abc import Sequence
from typing import Any

import attrs

from rapier.errors import RapierError
from rapier.rules import Model
from slots.cli.terminal import note
from slots.estimators import AnyEstimator, estimator_class, target_names
from slots.formats import ReadOptions, Record, read_labelled
from slots.formats.records import counted, name_key


def only(model: Model, slots: Sequence[str]) -> Model:
    names = {name_key(name): name for name in target_names(model)}
    if unknown := [slot for slot in slots if name_key(slot) not in names]:
        raise RapierError(
            f"the model has no {unknown[0]!r}. Give --slots some of: {', '.join(names.values())}."
        )
    if not (kept := {names[name_key(slot)] for slot in slots}):
        return model
    if model.has_relations:
        from slots.relations import restricted

        return restricted(model, kept)
    return attrs.evolve(model, targets=tuple(t for t in model.targets if t.name in kept))


def for_model(reading: ReadOptions, model: Model, labels: bool) -> ReadOptions:
    """Return the options with which to read a model's input."""
    slots = tuple(target.name for target in model.targets if not target.arguments)
    return attrs.evolve(reading, model_slots=slots, labels=labels)


def read_examples(
    data: Sequence[str], reading: ReadOptions, relations: bool | None = None, method: str = ""
) -> tuple[list[Record], bool]:
    """Read the records labelled with relations or with fields, and say which.

    Unless the caller chooses, it is relations if there are any, --slots names no field, and
    the `method` is not one for templates alone.
    """
    records = read_labelled(data, reading, note)
    if method == "autoslog":
        relations = False
    if relations is None:
        relations = any(record.relations for record in records)
        fields = sorted({s for r in records if not r.spans for s in r.fields or ()})
        if relations and fields:
            note(
                "The records have both relations and fields; the relations are used. "
                f"For the fields, give --slots {','.join(fields)}"
            )
    kind = "relations" if relations else "fields"
    usable = [record for record in records if getattr(record, kind) is not None]
    if not usable:
        raise RapierError(f'no record has "{kind}", which this model needs. Give other data.')
    if len(usable) < len(records):
        note(f'Skipped {counted(len(records) - len(usable), "record")} without "{kind}".')
    if relations and reading.slots:
        usable = [_with_types(record, set(map(name_key, reading.slots))) for record in usable]
    return usable, relations


def _with_types(record: Record, wanted: set[str]) -> Record:
    kept = (each for each in record.relations or () if name_key(each.type) in wanted)
    return attrs.evolve(record, relations=tuple(kept))


def new_estimator(relations: bool, **settings: Any) -> AnyEstimator:
    """Make an estimator from the options that were given."""
    given = {name: value for name, value in settings.items() if value is not None}
    if relations and "features" in given:
        raise RapierError("--features is for templates, and these records have relations. Drop it.")
    return estimator_class(relations)(**given)
