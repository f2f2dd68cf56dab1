"""Opening and decoding files, with their failures put in the user's terms."""

import codecs
import gzip
import importlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rapier.errors import RapierError
from rapier.limits import DOCUMENT_CHARACTERS

# The most that is held at once: one document or line, and one file that cannot be streamed.
DOCUMENT_BYTES = 4 * DOCUMENT_CHARACTERS
FILE_BYTES = 1_000_000_000
HEAD_BYTES = 1 << 16


def not_decodable(encoding: str | None) -> RapierError:
    return RapierError(
        f"it is not {encoding or 'UTF-8'} text. "
        "Name its encoding with --encoding, such as cp1252 or utf-16."
    )


def codec(encoding: str | None, head: bytes) -> str:
    """Return the codec to read with. A file that has UTF-8's BOM, as our tables do, is UTF-8."""
    name = codecs.lookup(encoding or "utf-8").name
    return "utf-8-sig" if name == "utf-8" or head.startswith(codecs.BOM_UTF8) else name


@contextmanager
def open_bytes(file: str | io.BufferedReader) -> Iterator[io.BufferedReader]:
    """Open a file, or take a stream that is open, and undo gzip."""
    try:
        with Path(file).open("rb", HEAD_BYTES) if isinstance(file, str) else file as stream:
            assert isinstance(stream, io.BufferedReader)
            yield unzipped(stream)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise RapierError("its gzip data is damaged or cut short. Get a whole copy.") from None
    except OSError as error:
        raise RapierError(f"it cannot be read: {error.strerror or error}.") from None


def unzipped(stream: io.BufferedReader) -> io.BufferedReader:
    if stream.peek(2)[:2] != b"\x1f\x8b":
        return stream
    return io.BufferedReader(gzip.GzipFile(fileobj=stream), HEAD_BYTES)


@contextmanager
def open_text(stream: io.BufferedReader, encoding: str | None) -> Iterator[IO[str]]:
    """Decode a stream, keeping its line endings."""
    # UTF-16 without a BOM passes for UTF-8 that is half NULs.
    if encoding is None and b"\0" in stream.peek(4)[:4]:
        raise not_decodable(encoding)
    try:
        yield io.TextIOWrapper(stream, codec(encoding, stream.peek(3)), newline="")
    except UnicodeError:
        raise not_decodable(encoding) from None


def read_bytes(stream: IO[bytes], limit: int = DOCUMENT_BYTES) -> bytes:
    # In pieces, since read(limit) would set aside `limit` bytes for the smallest file.
    content = io.BytesIO()
    while piece := stream.read(HEAD_BYTES):
        content.write(piece)
        if content.tell() > limit:
            raise RapierError(f"it holds over {limit:,} bytes. Split it.")
    return content.getvalue()


def decode(content: bytes, encoding: str | None) -> str:
    if encoding is None and b"\0" in content[:4]:
        raise not_decodable(encoding)
    try:
        return content.decode(codec(encoding, content))
    except UnicodeError:
        raise not_decodable(encoding) from None


def read_text(
    file: str | io.BufferedReader, encoding: str | None, limit: int = DOCUMENT_BYTES
) -> str:
    with open_bytes(file) as stream:
        return decode(read_bytes(stream, limit), encoding)


def require(module: str, extra: str) -> Any:
    """Import a library that only some formats need."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise RapierError(
            f"{extra} files need a library that is not installed. "
            f'In rapier\'s source folder, run: pip install ".[{extra}]"'
        ) from None
