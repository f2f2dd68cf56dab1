"""Models as files, and what carries over from one training to the next."""

import warnings
from collections.abc import Collection
from pathlib import Path

import attrs

from rapier import limits
from rapier.errors import NotationError, RapierError, RapierWarning
from rapier.files import PathLike, write_text
from rapier.rules import Model, format_model, parse_model


def fingerprints(attributes: Collection[str]) -> dict[str, str]:
    """Identify the installed tables that these attributes come from."""
    from rapier.attributes import ATTRIBUTES
    from rapier.lexicon.tags import lexicon
    from rapier.lexicon.wordnet import wordnet

    features = {ATTRIBUTES[name].feature for name in attributes}
    found = {}
    if features & {"tag", "class", "clause"}:
        found["lexicon"] = lexicon().fingerprint
    if features & {"class", "clause"}:
        found["wordnet"] = wordnet().fingerprint
    return found


def read_model(path: PathLike) -> Model:
    """Read a model file, with a warning if it was learned with other tables than ours."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(limits.MODEL_BYTES + 1)
    except OSError as error:
        raise RapierError(f"{path}: {error.strerror}. Name a model that train wrote.") from error
    if len(content) > limits.MODEL_BYTES:
        raise RapierError(f"{path}: past the limit of {limits.MODEL_BYTES:,} bytes for a model.")
    try:
        model = parse_model(content.decode("utf-8-sig"), str(path))
    except UnicodeDecodeError as error:
        lines = error.object[: error.start].split(b"\n")
        problem = "not UTF-8 text. If this is a model, save it as UTF-8."
        raise NotationError(problem, len(lines), len(lines[-1]) + 1, str(path)) from None
    for name, ours in fingerprints(model.attributes()).items():
        if (theirs := model.fingerprints.get(name, ours)) != ours:
            message = (
                f"{path} was learned with {name} {theirs}, but {ours} is installed, so some "
                "rules may match differently. Train it again."
            )
            warnings.warn(message, RapierWarning, stacklevel=2)
    return model


def write_model(path: PathLike, model: Model) -> None:
    write_text(path, format_model(model))


def with_kept_rules(new: Model, old: Model) -> Model:
    """Put the old model's hand-written rules first in the new one; what it had off stays off."""
    targets = {target.name: target for target in new.targets}
    for target in old.targets:
        if kept := tuple(rule for rule in target.rules if rule.by_hand or not rule.enabled):
            home = targets.get(target.name) or attrs.evolve(target, rules=(), settings={})
            if set(home.arguments) != set(target.arguments):
                raise RapierError(
                    f"The hand-written rules of {target.name!r} do not fit its arguments in this "
                    "data. Correct them, or train without them."
                )
            replaced = {rule.bare() for rule in kept}
            learned = tuple(rule for rule in home.rules if rule.bare() not in replaced)
            targets[target.name] = attrs.evolve(home, rules=kept + learned)
    merged = attrs.evolve(new, targets=tuple(targets.values()))
    constraints = (c for t in merged.targets for e in t.elements() for c in e.constraints)
    used = {name for c in constraints if c.attribute == "class" for name in c.values}
    needed = used - {found.name for found in new.classes}
    return attrs.evolve(
        merged, classes=(*new.classes, *(c for c in old.classes if c.name in needed))
    )
