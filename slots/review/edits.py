"""The user's changes to rules, held apart from what was learned so that they outlast retraining."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from rapier.errors import NotationError, RapierError
from rapier.rules import Model, Rule, Target, format_model, parse_model, parse_rule
from rapier.storage import with_kept_rules


class Edit(NamedTuple):
    """Put the rule `new` in the place of `old`. None for one of them adds or removes a rule."""

    target: str
    old: Rule | None
    new: Rule | None


def read_edit(target: str, old: str | None, new: str | None) -> Edit:
    if old is None and new is None:
        raise RapierError("There is no rule to add or remove. Type one.")
    try:
        rules = [
            None if text is None else parse_rule(" ".join(text.splitlines())) for text in (old, new)
        ]
    except NotationError as error:
        raise RapierError(f"Column {error.column}: {error.problem}") from None
    return Edit(target, *rules)


def with_edit(edits: Model, learned: Model, edit: Edit) -> Model:
    """Return `edits`, a model of hand-written and disabled rules, with one change more."""
    home = _target(learned, edit.target)
    old, new = edit.old, edit.new
    touched = {rule.bare() for rule in (old, new) if rule}
    rules = [rule for rule in _target(edits, edit.target).rules if rule.bare() not in touched]
    # What is learned would come back, so it is turned off rather than dropped.
    if old and old.bare() in map(Rule.bare, home.rules) and not (new and new.bare() == old.bare()):
        rules.append(attrs.evolve(old, enabled=False))
    if new and new not in home.rules:
        rules.append(attrs.evolve(new, by_hand=new.by_hand or new.enabled))
    changed = Target(edit.target, tuple(rules), arguments=home.arguments)
    others = [target for target in edits.targets if target.name != edit.target]
    classes = {each.name: each for each in (*edits.classes, *learned.classes)}
    try:
        # Reading it back checks the rule's captures and classes.
        return parse_model(format_model(Model((*others, changed), tuple(classes.values()))))
    except NotationError as error:
        raise RapierError(error.problem[0].upper() + error.problem[1:]) from None


def applied(edits: Model, learned: Model, names: Sequence[str]) -> Model:
    """Return the model that the user sees, with a slot or relation for each of `names`."""
    home = attrs.evolve(learned, targets=tuple(_target(learned, name) for name in names))
    kept = tuple(target for target in edits.targets if target.name in names)
    return with_kept_rules(home, attrs.evolve(edits, targets=kept))


def _target(model: Model, name: str) -> Target:
    return next((target for target in model.targets if target.name == name), Target(name))
