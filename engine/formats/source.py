"""A user's file, on disk or uploaded, as a stream, as bytes or as text."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import charset_normalizer

from motifnest.engine.runtime.errors import InputError

MEGABYTE = 10**6
_BLOCK = 16 * MEGABYTE


@dataclass(frozen=True)
class Upload:
    """A file held in memory. `limit` lowers every reader's limit on its unzipped size, for a shared server."""

    name: str
    content: bytes
    limit: int | None = None


Source = str | os.PathLike[str] | Upload


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Upload) else Path(source).name


@contextmanager
def opened(source: Source) -> Iterator[Any]:
    """The file as an unzipped binary stream. A failure to read it, also inside the block, is an InputError."""
    try:
        with (
            io.BufferedReader(io.BytesIO(source.content))
            if isinstance(source, Upload)
            else Path(source).open("rb") as file
        ):
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name_of(source)} is cut short or damaged. Copy or download it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name_of(source)}: {error.strerror}. Check its path.") from error


def read_blocks(source: Source, limit: int, size: int = _BLOCK) -> Iterator[bytes]:
    """The unzipped file in blocks, refused as soon as it is known to pass the limit."""
    if isinstance(source, Upload) and source.limit:
        limit = min(limit, source.limit)
    with opened(source) as stream:
        stored = len(source.content) if isinstance(source, Upload) else Path(source).stat().st_size
        total = 0
        while block := stream.read(size):
            total += len(block)
            if max(total, stored) > limit:
                raise InputError(
                    f"{name_of(source)} is over the limit of {limit // MEGABYTE:,} MB, unzipped. Use a part of it."
                )
            yield block
    if not total:
        raise InputError(f"{name_of(source)} is empty. Choose another file.")


def read_bytes(source: Source, limit: int) -> bytes:
    return b"".join(read_blocks(source, limit))


def as_text(content: bytes, name: str) -> str:
    """Bytes as text with plain newlines."""
    match = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{name} is a binary file, not text. Save it as plain text; PLINK files go to SNP classification."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(source: Source, limit: int) -> str:
    return as_text(read_bytes(source, limit), name_of(source))
