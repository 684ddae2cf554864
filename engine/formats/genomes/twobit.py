"""UCSC's 2bit format: four letters per byte, with lists of the blocks that are N or soft-masked."""

import struct
from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from motifnest.engine.formats.genomes.letters import REPEAT, UNKNOWN, covered, read_ranges
from motifnest.engine.formats.source import damaged

BYTE_ORDERS = {b"\x43\x27\x41\x1a": "<", b"\x1a\x41\x27\x43": ">"}  # by the file's signature

# The four codes of each byte, as one word. The format's letters are T, C, A and G, from the highest bits down.
_UNPACKED = np.array([3, 1, 0, 2], np.uint8)[np.arange(256)[:, None] >> [6, 4, 2, 0] & 3].view(np.uint32).ravel()


class TwoBit:
    def __init__(self, name: str, open_file: Callable[[], BinaryIO]) -> None:
        self._name, self._open = name, open_file
        with open_file() as file:
            self._order = BYTE_ORDERS[file.read(4)]
            version, count, _ = self._numbers(file, 3).tolist()
            offset = struct.Struct(self._order + ("Q" if version else "I"))
            names, self._records = [], []
            for _ in range(count):
                names.append(self._read(file, self._read(file, 1)[0]).decode(errors="replace"))
                self._records.append(offset.unpack(self._read(file, offset.size))[0])
            self.names = tuple(names)
            self.lengths = np.array([self._length(file, record) for record in self._records], np.int64)
            if count:
                file.seek(self._header(file, count - 1)[0] + (int(self.lengths[-1]) - 1) // 4)
                self._read(file, 1)

    def letters(self, chromosome: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        pieces = [b""] * len(start)
        order = np.lexsort((start, chromosome))
        with self._open() as file:
            for group in np.split(order, np.flatnonzero(np.diff(chromosome[order])) + 1) if len(order) else ():
                packed, unknown, masked = self._header(file, chromosome[group[0]])
                first, last = start[group] // 4, (end[group] + 3) // 4
                content = read_ranges(file, packed + first, packed + last)
                codes = _UNPACKED.take(np.frombuffer(content, np.uint8)).view(np.uint8)
                codes[_in_blocks(unknown, 4 * first, 4 * last)] = UNKNOWN
                codes += _in_blocks(masked, 4 * first, 4 * last).view(np.uint8) * np.uint8(REPEAT)
                shift, whole = 4 * (np.cumsum(last - first) - last), codes.tobytes()
                bounds = (start[group] + shift).tolist(), (end[group] + shift).tolist()
                for index, low, high in zip(group.tolist(), *bounds, strict=True):
                    pieces[index] = whole[low:high]
        return np.frombuffer(bytearray().join(pieces), np.uint8)

    def _length(self, file: BinaryIO, record: int) -> int:
        file.seek(record)
        return int(self._numbers(file, 1)[0])

    def _header(self, file: BinaryIO, chromosome: int) -> tuple[int, np.ndarray, np.ndarray]:
        """Where a chromosome's letters begin, and the starts and sizes of its unknown and its masked blocks."""
        file.seek(self._records[chromosome] + 4)
        unknown, masked = (self._numbers(file, 2 * int(self._numbers(file, 1)[0])).reshape(2, -1) for _ in range(2))
        return file.tell() + 4, unknown, masked

    def _numbers(self, file: BinaryIO, count: int) -> np.ndarray:
        return np.frombuffer(self._read(file, 4 * count), f"{self._order}u4").astype(np.int64)

    def _read(self, file: BinaryIO, size: int) -> bytes:
        if len(content := file.read(min(size, 2**28))) < size:
            raise damaged(self._name)
        return content


def _in_blocks(blocks: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Whether each letter of the regions, end to end, lies in a block."""
    low, high = blocks[0], blocks[0] + blocks[1]
    first = high.searchsorted(start, "right")
    counts = np.maximum(0, low.searchsorted(end) - first)
    region = np.repeat(np.arange(len(start)), counts)
    block = np.arange(len(region)) + (first - (counts.cumsum() - counts))[region]
    shift = (np.cumsum(end - start) - end)[region]
    starts, ends = np.maximum(low[block], start[region]), np.minimum(high[block], end[region])
    return covered(int((end - start).sum()), starts + shift, ends + shift)
