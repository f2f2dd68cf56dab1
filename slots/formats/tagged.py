"""Text with its values marked inline: `Place: <location>Room 12</location>`."""

import re
from collections.abc import Collection

import attrs

from rapier.errors import RapierError
from slots.formats.offsets import CODE_POINTS, Mark, with_marks
from slots.formats.records import Record

STRUCTURE = frozenset({"sentence", "paragraph", "s", "p"})
_TAG = re.compile(r"""<(/?)([^\W\d][\w.-]{0,80})(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*>""")


def closed_tags(text: str) -> set[str]:
    """Return the names that have a closing tag. Any other <word> is part of the text."""
    return {name for slash, name in _TAG.findall(text) if slash} if "</" in text else set()


def untag(record: Record, slots: Collection[str] = ()) -> Record:
    """Turn a record's tags into spans. Structure tags are only removed, unless among `slots`."""
    tagged = record.text
    names = closed_tags(tagged) | STRUCTURE
    pieces, marks = [], []
    opened: dict[str, list[tuple[int, int]]] = {}
    done = length = 0

    def unmatched(position: int, problem: str) -> RapierError:
        return RapierError(
            f"line {tagged.count(chr(10), 0, position) + 1}: {problem}. Add the tag."
        )

    for tag in _TAG.finditer(tagged):
        closing, name = tag.groups()
        if name not in names:
            continue
        pieces.append(tagged[done : tag.start()])
        length += tag.start() - done
        done = tag.end()
        if name in STRUCTURE and name not in slots:
            continue
        if not closing:
            opened.setdefault(name, []).append((length, tag.start()))
        elif opened.get(name):
            marks.append(Mark(name, ((opened[name].pop()[0], length),)))
        elif name not in STRUCTURE:
            raise unmatched(tag.start(), f"</{name}> has no <{name}> before it")
    for name, starts in opened.items():
        if starts and name not in STRUCTURE:
            raise unmatched(starts[-1][1], f"<{name}> has no </{name}> after it")
    plain = attrs.evolve(record, text="".join(pieces) + tagged[done:], converted=bool(pieces))
    return with_marks(plain, marks, units=CODE_POINTS) if marks else plain
