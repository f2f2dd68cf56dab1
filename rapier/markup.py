"""Building HTML in which every string is text unless it was built here."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias


class Html(str):
    """Markup that is safe to put in a page. A notebook shows it as such."""

    def _repr_html_(self) -> str:
        return str(self)


Content: TypeAlias = "str | int | Iterable[Content] | None"


def join(*parts: Content) -> Html:
    """Put parts in a row, escaping those that are not `Html` and leaving out None."""
    return Html("".join(map(_markup, parts)))


def _markup(part: Content) -> str:
    if part is None or isinstance(part, Html):
        return part or ""
    return escape(str(part)) if isinstance(part, str | int) else join(*part)


def tag(name: str, *content: Content, **attributes: object) -> Html:
    """Make an element: `tag("td.number", 3, data_slot="city")`. None leaves an attribute out."""
    name, *classes = name.split(".")
    given = {"class": " ".join(filter(None, classes)) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in given.items()
        if value is not None
    )
    return Html(f"<{name}{written}>{join(*content)}</{name}>")
