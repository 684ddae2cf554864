"""Genome files for tests, written the slow and obvious way."""

import re
import struct

import numpy as np


def random_dna(rng, length, gc=0.5):
    odds = [(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2]
    return rng.choice(np.frombuffer(b"ACGT", np.uint8), length, p=odds).tobytes().decode()


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGTacgt", "TGCAtgca"))


def as_fasta(chromosomes, width=60, newline="\n"):
    lines = []
    for name, text in chromosomes.items():
        lines += [f">{name} a description", *(text[at : at + width] for at in range(0, len(text), width))]
    return (newline.join(lines) + newline).encode()


def as_2bit(chromosomes, order="<"):
    def numbers(*values):
        return struct.pack(f"{order}{len(values)}I", *values)

    def blocks(pattern, text):
        spans = [match.span() for match in re.finditer(pattern, text)]
        return numbers(len(spans), *(start for start, _ in spans), *(end - start for start, end in spans))

    index, records = b"", b""
    start = 16 + sum(5 + len(name) for name in chromosomes)
    for name, text in chromosomes.items():
        index += bytes([len(name)]) + name.encode() + numbers(start + len(records))
        digits = (text.upper() + "T" * (-len(text) % 4)).translate(str.maketrans("TCAGN", "01230"))
        packed = int(digits, 4).to_bytes(len(digits) // 4)
        records += numbers(len(text)) + blocks("[Nn]+", text) + blocks("[a-z]+", text) + numbers(0) + packed
    return numbers(0x1A412743, 0, len(chromosomes), 0) + index + records
