"""A text file of any size as blocks of whole lines."""

import codecs
import unicodedata
from collections.abc import Iterator
from itertools import chain

from motifnest.engine.formats.source import MEGABYTE, Source, as_text, limit_on, name_of, read_blocks
from motifnest.engine.runtime.errors import InputError

MAX_BYTES = 50 * 10**9
BLOCK = MEGABYTE  # smaller blocks cost more calls, and the arrays of larger ones are paged in anew each time
MAX_LINE = 64 * MEGABYTE
_MAX_BLANK = 16 * MEGABYTE


def line_blocks(source: Source, limit: int = MAX_BYTES, padding: bytes = b"") -> Iterator[bytes]:
    """Blocks that end in a newline and then `padding`, without a byte-order mark or carriage returns."""
    name = name_of(source)
    # A line takes many times its size in memory, so a shared server's limit on a file bounds its lines too.
    longest = min(MAX_LINE, max(MEGABYTE, limit_on(source, limit) // 16))
    bytes(24 * BLOCK)  # until glibc has freed this much at once, it pages in each block's memory afresh
    waiting: list[bytes] = []
    blank = 0
    for block in _with_plain_newlines(_without_mark(read_blocks(source, limit, BLOCK))):
        if b"\0" in block:
            raise InputError(f"{name} is a binary file, not text. Save it as plain text.")
        blank = blank + len(block) if block.isspace() else 0
        if blank > _MAX_BLANK:
            raise InputError(f"{name} is over the limit of {_MAX_BLANK // MEGABYTE} MB of blank lines. Remove them.")
        if end := block.rfind(b"\n") + 1:
            yield b"".join([*waiting, memoryview(block)[:end], padding])
            waiting = []
        waiting.append(block[end:])
        if sum(map(len, waiting)) > longest:
            raise InputError(f"{name} has a line over the limit of {longest // MEGABYTE} MB. Use a part of it.")
    if last := b"".join(waiting):
        yield last + b"\n" + padding


def decoded(content: bytes, name: str) -> str:
    """Accents are composed, so that a name is the same whichever system saved it."""
    return content.decode() if content.isascii() else unicodedata.normalize("NFC", as_text(content, name))


def split_preamble(
    blocks: Iterator[bytes], marks: tuple[bytes, ...], until: tuple[bytes, ...] = ()
) -> tuple[list[bytes], Iterator[bytes]]:
    """The opening lines that are blank or start with a mark, and the blocks after them.

    Any line counts among them before one that starts as `until` says.
    """
    lines: list[bytes] = []
    size = 0
    for block in blocks:
        start = 0
        while end := block.find(b"\n", start) + 1:
            until = () if block.startswith(until, start) else until
            if not until and not block.startswith(marks, start) and not block[start:end].isspace():
                return lines, chain([block[start:]], blocks)
            lines.append(block[start : end - 1])
            start = end
        size += len(block)
        if size > MAX_LINE or len(lines) > 1_000_000:
            raise InputError(f"The header is over the limit of {MAX_LINE // MEGABYTE} MB or a million lines. Trim it.")
    return lines, blocks


def _without_mark(blocks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(blocks)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return (text.encode() for text in codecs.iterdecode(chain([first], blocks), "utf-16", "replace"))
    return chain([first.removeprefix(codecs.BOM_UTF8)], blocks)


def _with_plain_newlines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    after_return = False
    for whole in blocks:
        block = whole.removeprefix(b"\n") if after_return else whole
        after_return = whole.endswith(b"\r")
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
