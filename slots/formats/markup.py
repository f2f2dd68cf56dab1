"""The text of an HTML page, in the lines that a browser would show."""

import re
from html.parser import HTMLParser

from slots.formats.streams import decode

_PARAGRAPHS = frozenset(
    {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "ul", "ol", "dl", "hr"}
    | {"title", "section", "article", "header", "footer", "main", "nav", "aside", "form", "figure"}
)
_LINES = frozenset({"div", "li", "tr", "dt", "dd", "address", "caption", "option", "summary"})
_UNSEEN = frozenset({"script", "style", "template", "svg"})
_SPACE = re.compile(r"[ \t\r\n\f]+")
_CHARSET = re.compile(rb"""(?i)<meta[^<>]{0,200}charset=["']?([\w-]+)""")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        # The white space that is due before the next text: the widest asked for since the last.
        self.gap = ""
        self.unseen = self.preformatted = 0

    def _separate(self, gap: str) -> None:
        self.gap = max(self.gap, gap, key=lambda each: (each.count("\n"), "\t" in each, each))

    def _edge(self, tag: str, step: int) -> None:
        if tag in _UNSEEN:
            self.unseen = max(0, self.unseen + step)
        if tag == "pre":
            self.preformatted = max(0, self.preformatted + step)
        if tag in _PARAGRAPHS:
            self._separate("\n\n")
        elif tag in _LINES:
            self._separate("\n")
        elif tag in ("td", "th"):
            self._separate("\t")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.gap = "\n\n" if "\n" in self.gap else "\n"
        self._edge(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._edge(tag, -1)

    def handle_data(self, data: str) -> None:
        if self.unseen:
            return
        shown = data if self.preformatted else _SPACE.sub(" ", data)
        words = shown if self.preformatted else shown.strip(" ")
        if shown.startswith(" ") and not self.preformatted:
            self._separate(" ")
        if words:
            self.pieces += [self.gap if self.pieces else "", words]
            self.gap = " " if shown.endswith(" ") and not self.preformatted else ""


def html_text(html: str) -> str:
    page = _Page()
    # The parser raises on a "<![" that it does not know, where browsers see a comment.
    page.feed(html.replace("<![", "<!-["))
    page.close()
    return "".join(page.pieces)


def read_html(content: bytes, encoding: str | None) -> str:
    """Decode a page as the user says, or else as it says itself, and return its text."""
    declared = _CHARSET.search(content[:4096])
    if declared and not encoding:
        encoding = web_encoding(declared[1].decode())
    return html_text(decode(content, encoding))


def web_encoding(label: str) -> str | None:
    """Return the codec for a declared charset. Pages and mail that say Latin-1 mean cp1252."""
    if label.lower() in ("iso-8859-1", "latin1", "latin-1"):
        return "cp1252"
    try:
        # A label that can be read as ASCII is not in UTF-16, and ASCII itself is UTF-8.
        return label if "a".encode(label) == b"a" and "ascii" not in label.lower() else None
    except (LookupError, UnicodeError):
        return None
