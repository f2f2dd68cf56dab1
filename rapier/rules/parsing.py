"""Reading rules and models. Nothing nests, so each line is read once from left to right."""

import re
from collections.abc import Callable
from typing import Any

import attrs

from rapier import limits
from rapier.attributes import Recognizer
from rapier.rules.cursor import Cursor
from rapier.rules.model import FORMAT_VERSION, SETTINGS, Model, Target
from rapier.rules.values import NEVER, REGIONS, Condition, Pattern, Rule


def parse_rule(text: str) -> Rule:
    """Read one rule. Class names are checked only when it is read as part of a model."""
    cursor = Cursor("", lambda name: None)
    cursor.start(text, 1)
    return _rule(cursor)


def _rule(cursor: Cursor) -> Rule:
    if len(cursor.text) > limits.RULE_CHARACTERS:
        cursor.fail(f"the rule is past the limit of {limits.RULE_CHARACTERS:,} characters.")
    start = cursor.at
    worth = _worth(cursor)
    patterns, captures = [_pattern(cursor)], []
    while cursor.sees("<"):
        name, captured = _capture(cursor)
        captures.append(name)
        patterns += [captured, _pattern(cursor)]
    if not captures:
        cursor.expected("an element such as [word=in], or a filler such as <[tag=NNP]>")
    if len(set(captures)) < len(captures) or (len(captures) > 1 and "" in captures):
        cursor.fail("each of several captures needs a name of its own, as in <name: []>.", start)
    if sum(map(len, patterns)) > limits.RULE_ELEMENTS:
        cursor.fail(f"the rule is past the limit of {limits.RULE_ELEMENTS:,} elements.", start)
    conditions = _conditions(cursor)
    return Rule(tuple(patterns), conditions, tuple(captures), note=cursor.note(), **worth)


def _worth(cursor: Cursor) -> dict[str, Any]:
    worth: dict[str, Any] = {"enabled": not cursor.take("off"), "by_hand": True}
    keep = cursor.take("keep")
    if cursor.sees_number():
        at, number = cursor.at, cursor.number()
        if not cursor.take("%"):
            return worth | {"weight": number, "by_hand": keep}
        if not 0 <= number <= 100:
            cursor.fail("a confidence lies between 0% and 100%.", at)
        return worth | {"confidence": round(number / 100, 12), "by_hand": keep}
    if cursor.take("never"):
        return worth | {"weight": NEVER}
    cursor.take("always")
    return worth


def _pattern(cursor: Cursor) -> Pattern:
    elements = []
    while cursor.sees("["):
        elements.append(cursor.element())
    return tuple(elements)


def _capture(cursor: Cursor) -> tuple[str, Pattern]:
    cursor.need("<")
    name = ""
    if not cursor.sees("["):
        name = cursor.name("an element such as [tag=NNP]")
        cursor.need(":")
    pattern = (cursor.element(), *_pattern(cursor))
    cursor.need(">")
    return name, pattern


def _conditions(cursor: Cursor) -> tuple[Condition, ...]:
    conditions: list[Condition] = []
    while cursor.take("and" if conditions else "if"):
        region = cursor.choice(REGIONS, "region")
        conditions.append(Condition(region, cursor.choice(("has", "lacks"), "test"), cursor.item()))
    if cursor.take("for"):
        cursor.need("each")
        conditions.append(Condition("filler", "each", cursor.item()))
    return tuple(conditions)


def _setting(cursor: Cursor, name: str) -> object:
    kind, at = SETTINGS[name], cursor.at
    if isinstance(kind, tuple):
        return cursor.choice(kind, "choice")
    if kind is list:
        return cursor.values()
    if kind is float:
        number = cursor.number()
        if name == "threshold" and not 0 <= number <= 1:
            cursor.fail("a threshold lies between 0 and 1.", at)
        if name == "ceiling" and not 0.5 <= number <= 1:
            cursor.fail("a ceiling lies between 0.5 and 1.", at)
        return number
    least = cursor.count()
    most = cursor.count() if cursor.take("..") else least
    if not 1 <= least <= most:
        cursor.fail("a range is least..most, from 1 up, as in 1..4.", at)
    return range(least, most + 1)


def _settings(cursor: Cursor, names: Any, read: Callable[[str], Any]) -> dict[str, Any]:
    settings = {}
    while not cursor.done():
        at, name = cursor.at, cursor.choice(names, "setting")
        if name in settings:
            cursor.fail(f"{name} is set twice. Remove one.", at)
        cursor.need("=")
        settings[name] = read(name)
    return settings


def _heading(cursor: Cursor, relation: bool) -> Target:
    name = cursor.name()
    arguments: list[str] = []
    types = {}
    if relation:
        cursor.need("(")
        while not arguments or cursor.take(","):
            arguments.append(cursor.name("an argument's name"))
            if cursor.take(":"):
                types[arguments[-1]] = cursor.item()
        cursor.need(")")
    settings = _settings(cursor, SETTINGS, lambda setting: _setting(cursor, setting))
    if strangers := [once for once in settings.get("once", ()) if once not in arguments]:
        cursor.fail(f"once names {strangers[0][:50]!r}, which is no argument. Correct it.")
    return Target(name, (), settings, tuple(arguments), types, cursor.note())


class _ModelReader:
    def __init__(self, source: str) -> None:
        self.cursor = Cursor(source, self._check_class)
        self.fingerprints: dict[str, str] = {}
        self.classes: dict[str, Recognizer] = {}
        self.targets: dict[str, tuple[Target, list[Rule]]] = {}
        self.comments: list[str] = []
        self._senses: set[str] = set()

    def _check_class(self, name: str) -> str | None:
        if name in self._senses or name in self.classes:
            return None
        from rapier.lexicon.wordnet import wordnet

        if wordnet().has_synset(name):
            self._senses.add(name)
            return None
        senses = wordnet().senses_of(wordnet().numbers.get(name.partition(".")[0].lower(), 0))
        remedy = f"one of {', '.join(senses[:6])}" if senses else "a sense such as city.n.01"
        return f"unknown class {name[:50]!r}. Use {remedy}, or define it on a 'class' line above."

    def read_version(self) -> None:
        cursor = self.cursor
        if not cursor.take("rapier-rules"):
            cursor.fail("not a model, which starts with 'rapier-rules 1'. Make one with train.")
        at, version = cursor.at, cursor.number()
        if version != FORMAT_VERSION:
            cursor.fail(
                f"the model has format {version:g}, and this rapier reads {FORMAT_VERSION}. "
                "Upgrade rapier.",
                at,
            )
        cursor.note()

    def read_line(self) -> None:
        cursor = self.cursor
        if cursor.sees("#"):
            self.comments.append(cursor.note())
        elif (relation := cursor.take("relation")) or cursor.take("slot"):
            at, target = cursor.at, _heading(cursor, relation)
            if target.name in self.targets:
                cursor.fail(f"{target.name!r} is declared twice. Join its rules.", at)
            self.targets[target.name] = self._with_comments(target), []
        elif cursor.take("class"):
            self._read_class()
        elif (lexicon := cursor.take("lexicon")) or cursor.take("wordnet"):
            self.fingerprints["lexicon" if lexicon else "wordnet"] = cursor.name("a fingerprint")
            cursor.note()
        elif not cursor.done():
            self._read_rule()

    def _read_class(self) -> None:
        cursor = self.cursor
        at, name = cursor.at, cursor.name()
        if name in self.classes:
            cursor.fail(f"the class {name!r} is defined twice. Join the two lines.", at)
        lists = _settings(cursor, ("keywords", "patterns", "senses"), lambda _: cursor.values())
        self.classes[name] = Recognizer(name, **lists)

    def _read_rule(self) -> None:
        cursor = self.cursor
        at, rule = cursor.at, _rule(cursor)
        if not self.targets:
            cursor.fail("a rule needs a 'slot NAME' or 'relation NAME(...)' line above it.", at)
        target, rules = next(reversed(self.targets.values()))
        if not set(rule.captures) <= set(target.arguments or ("",)):
            wanted = " ".join(f"<{name}: ...>" for name in target.arguments) or "one <filler>"
            cursor.fail(f"a rule of {target.name!r} captures {wanted}.", at)
        rules.append(self._with_comments(rule))

    def _with_comments(self, owner: Any) -> Any:
        comments, self.comments = tuple(self.comments), []
        return attrs.evolve(owner, comments=comments) if comments else owner


def parse_model(text: str, source: str = "") -> Model:
    """Read a model. `source` names its file in errors."""
    reader = _ModelReader(source)
    started = False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        reader.cursor.start(line, number)
        if started or reader.cursor.done():
            reader.read_line()
        else:
            reader.read_version()
            started = True
    if not reader.targets:
        reader.cursor.fail("the model ends before any slot or relation. Restore it or train again.")
    targets = [
        attrs.evolve(target, rules=tuple(rules)) for target, rules in reader.targets.values()
    ]
    classes = tuple(reader.classes.values())
    return Model(tuple(targets), classes, reader.fingerprints, tuple(reader.comments))
