"""brat's standoff annotations."""

import re

from rapier.errors import RapierError
from slots.formats.offsets import Link, Mark, with_marks
from slots.formats.records import Record

_BOUND = re.compile(
    r"(T\S+)\s+(.+?) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\t(.*)| ([^\t]*))?"
)
_ROLES = {"Arg1": "head", "Arg2": "tail"}


def with_annotations(record: Record, annotations: str) -> Record:
    """Label a record from its .ann file. An event is a relation with a `trigger` argument."""
    marks, links, triggers = [], [], {}
    for number, line in enumerate(re.split(r"\r\n?|\n", annotations), 1):
        words = line.split()
        pairs = [word.rpartition(":")[::2] for word in words[1:] if ":" in word]
        if bound := _BOUND.fullmatch(line):
            offsets = [int(offset) for offset in re.split("[ ;]", bound[3])]
            pieces = tuple(zip(offsets[::2], offsets[1::2], strict=True))
            marks.append(Mark(bound[2], pieces, bound[4] or bound[5], bound[1]))
        elif line.startswith("R") and len(pairs) >= 2:
            links.append((words[1], {_ROLES.get(role, role): key for role, key in pairs}))
        elif line.startswith("E") and pairs:
            triggers[words[0]] = pairs[0][1]
            roles = {role.removesuffix("-Arg"): key for role, key in pairs[1:]}
            links.append((pairs[0][0], {"trigger": pairs[0][1], **roles}))
        elif words and line[0] not in "AMN#*":
            raise RapierError(
                f"line {number} of its .ann file is not a brat annotation. Correct it."
            )
    # brat makes an empty .ann file for every text, whether or not anyone has read it.
    if not marks:
        return record
    return with_marks(
        record,
        marks,
        [
            Link(name, {role: triggers.get(key, key) for role, key in args.items()})
            for name, args in links
        ],
    )
