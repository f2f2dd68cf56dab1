"""CoNLL's BIO tags, with a token on each line or, as word|tag, a sentence on each line."""

import re
from collections.abc import Iterator

from rapier.errors import RapierError
from slots.formats.offsets import CODE_POINTS, Mark, with_marks
from slots.formats.records import Origin, Record

_TAG = re.compile(r"O|[BIESLU]-.+")
_DOCUMENT_START = "-DOCSTART-"

# A sentence's first line, and its words with their tags.
Sentence = tuple[int, list[tuple[str, str]]]


def _tokens(line: str) -> list[tuple[str, str]] | None:
    """Return a line's words and tags, or None if it has no tags."""
    columns = line.strip().split("\t") if "\t" in line.strip() else line.split()
    if len(columns) > 1 and _TAG.fullmatch(columns[-1].strip()):
        return [(columns[0].strip(), columns[-1].strip())]
    # A token that is itself white space leaves only its tag.
    if len(columns) == 1 and line[0].isspace() and _TAG.fullmatch(columns[0]):
        return [("", columns[0])]
    parts = [word.split("|") for word in line.split()]
    if all(len(part) > 1 and _TAG.fullmatch(part[-1]) for part in parts):
        return [(part[0] or "|", part[-1]) for part in parts]
    return None


def is_conll(head: str) -> bool:
    """Tell whether a text or a table starts as CoNLL does."""
    if head.startswith(_DOCUMENT_START):
        return True
    lines = (line for line in head[:4000].split("\n")[:40][:-1] if line.strip())
    tagged = 0
    for line in lines:
        if _tokens(line):
            tagged += 1
        elif not line.startswith("#"):
            return False
    return tagged >= 2 and bool(re.search(r"[\s|]O\s", head[:4000]))


def _documents(content: str) -> list[list[Sentence]]:
    documents: list[list[Sentence]] = [[]]
    in_sentence = False
    for number, line in enumerate(re.split(r"\r\n?|\n", content), 1):
        if line.startswith(_DOCUMENT_START):
            documents.append([])
            in_sentence = False
        elif not line.strip():
            in_sentence = False
        elif tokens := _tokens(line):
            if not in_sentence or len(tokens) > 1:
                documents[-1].append((number, []))
            documents[-1][-1][1].extend(tokens)
            in_sentence = len(tokens) == 1
        elif not line.startswith("#"):
            raise RapierError(
                f"line {number} does not end in a tag such as O or B-city. Correct it."
            )
    documents = [document for document in documents if document]
    return documents if len(documents) != 1 else [[sentence] for sentence in documents[0]]


def read_conll(content: str, origin: Origin) -> Iterator[Record]:
    """Yield a record for each document if -DOCSTART- lines divide them, or else each sentence."""
    for number, sentences in enumerate(_documents(content), 1):
        lines, marks = [], list[Mark]()
        position = 0
        for _, tokens in sentences:
            words, open_slot = [], None
            for word, tag in tokens:
                if not word:
                    continue
                slot, end = tag[2:], position + len(word)
                if slot:
                    goes_on = slot == open_slot and tag[0] in "IEL"
                    start = marks.pop().pieces[0][0] if goes_on else position
                    marks.append(Mark(slot, ((start, end),)))
                open_slot = slot if tag[0] in "BI" else None
                words.append(word)
                position = end + 1
            lines += [" ".join(words)] if words else []
        place = f"{origin.name}:{sentences[0][0]}"
        record = Record(f"{origin.prefix}{number}", "\n".join(lines), source=place, converted=True)
        yield with_marks(record, marks, units=CODE_POINTS)
