"""Mail: a message's main headers, a blank line, and its body."""

import email
import email.policy
import mailbox
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from email.message import MIMEPart
from pathlib import Path

from rapier.errors import RapierError
from slots.formats.markup import html_text, web_encoding
from slots.formats.records import ReadOptions, Record, check_size, failed
from slots.formats.sources import Source
from slots.formats.streams import decode, open_bytes

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def message_text(content: bytes, encoding: str | None) -> str:
    try:
        message = email.message_from_bytes(
            content.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        headers = [f"{name}: {message[name]}\n" for name in _HEADERS if message[name]]
        body = message.get_body(("plain", "html"))
        text = _body_text(body, encoding) if body is not None else ""
        if not text.strip() and (body := message.get_body(("html",))) is not None:
            text = _body_text(body, encoding)
    except RapierError:
        raise
    # The email package lets all of these out of its header parser.
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        raise RapierError("the message's headers are damaged. Save it again, or as text.") from None
    whole = "".join([*headers, "\n" if headers else "", text])
    return whole.encode(errors="replace").decode().replace("\r\n", "\n")


def _body_text(body: MIMEPart, encoding: str | None) -> str:
    content = body.get_payload(decode=True)
    declared = web_encoding(body.get_content_charset() or "ascii")
    text = decode(content if isinstance(content, bytes) else b"", declared or encoding)
    return html_text(text) if body.get_content_subtype() == "html" else text


def read_mbox(source: Source, options: ReadOptions) -> Iterator[Record]:
    # The mailbox module wants a plain file, and opens it for writing.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "mbox")
        with open_bytes(source.file) as stream, copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        with closing(mailbox.mbox(copy)) as box:
            if not len(box) and copy.stat().st_size:
                raise RapierError('no message in it starts with "From ". Try --format eml.')
            for number, key in enumerate(box.iterkeys(), 1):
                name = f"{source.origin.prefix}{number}"
                place = f"{source.origin.name}: message {number}"
                content = box.get_bytes(key).replace(b"\n>From ", b"\nFrom ")
                try:
                    text = check_size(message_text(content, options.encoding))
                    yield Record(name, text, source=place, converted=True)
                except RapierError as error:
                    yield failed(name, place, error)
