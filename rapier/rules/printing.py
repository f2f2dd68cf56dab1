"""Writing rules and models in the notation."""

import json
import re

from rapier.attributes import Recognizer
from rapier.limits import SPAN_TOKENS
from rapier.rules.model import FORMAT_VERSION, SETTINGS, Model, Target
from rapier.rules.values import NEVER, Condition, Element, Rule

_BARE = re.compile(r"\w[\w.$'/+-]*")
_REPEATS = {(1, 1): "", (0, 1): "?", (0, SPAN_TOKENS): "*", (1, SPAN_TOKENS): "+"}


def quote(value: str) -> str:
    """Quote a value or a name unless it is a plain word; escape what cannot be seen."""
    return (
        value if _BARE.fullmatch(value) else json.dumps(value, ensure_ascii=not value.isprintable())
    )


def _choices(values: tuple[str, ...]) -> str:
    return "|".join(map(quote, values))


def format_element(element: Element) -> str:
    constraints = " ".join(
        f"{c.attribute}{'!=' if c.negated else '='}{_choices(c.values)}"
        for c in element.constraints
    )
    least, most = element.least, element.most
    counts = f"{{{least}}}" if least == most else f"{{{least},{most}}}"
    return f"[{constraints}]{_REPEATS.get((least, most), counts)}"


def _format_conditions(conditions: tuple[Condition, ...]) -> list[str]:
    tests = [
        f"{c.region} {c.mode} {format_element(c.token)}" for c in conditions if c.mode != "each"
    ]
    counted = [f"for each {format_element(c.token)}" for c in conditions if c.mode == "each"]
    return ([f"if {' and '.join(tests)}"] if tests else []) + counted


def _format_worth(rule: Rule) -> list[str]:
    off = [] if rule.enabled else ["off"]
    if rule.weight == NEVER:
        return [*off, "never"]
    if rule.weight is None and rule.confidence == 1 and rule.by_hand:
        return [*off, "always"]
    keep = ["keep"] if rule.by_hand else []
    worth = f"{100 * rule.confidence:.10g}%" if rule.weight is None else f"{rule.weight:+}"
    return [*off, *keep, worth]


def format_rule(rule: Rule, worth: bool = True) -> str:
    """Write a rule on one line, without its comments and, if asked, without what it is worth."""
    parts = _format_worth(rule) if worth else []
    for index, pattern in enumerate(rule.patterns):
        elements = " ".join(map(format_element, pattern))
        if index % 2:
            name = rule.captures[index // 2]
            parts.append(f"<{quote(name)}: {elements}>" if name else f"<{elements}>")
        elif elements:
            parts.append(elements)
    return " ".join(parts + _format_conditions(rule.conditions))


def _format_setting(value: object) -> str:
    if isinstance(value, tuple):
        return _choices(value)
    return f"{value[0]}..{value[-1]}" if isinstance(value, range) else str(value)


def _format_heading(target: Target) -> str:
    heading = f"slot {quote(target.name)}"
    if target.arguments:
        types = {name: f": {format_element(element)}" for name, element in target.types.items()}
        arguments = ", ".join(quote(name) + types.get(name, "") for name in target.arguments)
        heading = f"relation {quote(target.name)}({arguments})"
    names = [name for name in SETTINGS if name in target.settings]
    return "  ".join([heading, *(f"{n}={_format_setting(target.settings[n])}" for n in names)])


def _format_class(found: Recognizer) -> str:
    lists = {"keywords": found.keywords, "patterns": found.patterns, "senses": found.senses}
    settings = [f"{name}={_choices(values)}" for name, values in lists.items() if values]
    return "  ".join([f"class {quote(found.name)}", *settings])


def _commented(line: str, owner: Rule | Target, indent: str = "") -> list[str]:
    above = [f"{indent}# {comment}".rstrip() for comment in owner.comments]
    return [*above, f"{indent}{line}  # {owner.note}" if owner.note else indent + line]


def format_model(model: Model) -> str:
    lines = [f"rapier-rules {FORMAT_VERSION}"]
    lines += [f"{name} {fingerprint}" for name, fingerprint in model.fingerprints.items()]
    lines += map(_format_class, model.classes)
    for target in model.targets:
        lines += ["", *_commented(_format_heading(target), target)]
        for rule in target.rules:
            lines += _commented(format_rule(rule), rule, "  ")
    lines += [f"# {comment}".rstrip() for comment in model.comments]
    return "\n".join(lines) + "\n"
