"""Pipes as files. Readers open a file more than once, so what a pipe has given is kept in a temporary file."""

import io
import os
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

_STEP = 2**20


class _Spool:
    """Reads its pipe only as far as it is asked, so that a reader's size limit stops an endless one."""

    def __init__(self, pipe: Any) -> None:
        self._pipe, self._kept = pipe, TemporaryFile()  # noqa: SIM115
        self.size = 0

    def fill(self, end: float) -> None:
        self._kept.seek(self.size)
        while self.size < end and not self._pipe.closed:
            if block := self._pipe.read(_STEP):
                self.size += self._kept.write(block)
            else:
                self._pipe.close()

    def read(self, start: int, count: int) -> bytes:
        self.fill(start + count)
        self._kept.seek(start)
        return self._kept.read(count)


class _Replay(io.RawIOBase):
    def __init__(self, spool: _Spool) -> None:
        self._spool, self._position = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            self._spool.fill(float("inf"))
        self._position = offset + (0, self._position, self._spool.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        block = self._spool.read(self._position, len(buffer))
        buffer[: len(block)] = block
        self._position += len(block)
        return len(block)


_spools: dict[tuple[int, int], _Spool] = {}  # by device and inode


def is_pipe(path: str | os.PathLike[str]) -> bool:
    """Whether a path is `-`, for the standard input, or a pipe such as /dev/stdin or a shell's <(command)."""
    return path == "-" or Path(path).is_fifo()


def open_pipe(path: str | os.PathLike[str]) -> io.BufferedReader:
    """The pipe's content from its start, however often it is opened."""
    target = sys.stdin.fileno() if path == "-" else path
    status = os.stat(target)  # noqa: PTH116
    if (identity := (status.st_dev, status.st_ino)) not in _spools:
        _spools[identity] = _Spool(open(target, "rb", closefd=path != "-"))  # noqa: SIM115
    return io.BufferedReader(_Replay(_spools[identity]))
