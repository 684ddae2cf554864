"""The motif paper's 12 sets from the benchmark of Tompa et al. 2005, with their known sites."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.formats.source import MEGABYTE, Source, name_of, read_text
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.runtime.errors import InputError

_SITE = re.compile(r"^(\d{1,6}),(-\d{1,6}),([A-Za-z]+),\d+\s*$", re.MULTILINE)


def read_tompa(files: Mapping[str, Source], key: Source) -> dict[str, Sequences]:
    """Each named FASTA file, with the sites that the answer key gives for it."""
    entries = [entry.strip().partition("\n") for entry in read_text(key, MEGABYTE).split(">data set")[1:]]
    listed = {name.strip(): lines for name, _, lines in entries}
    sets = {}
    for name, file in files.items():
        # A set's last letter names its surroundings, and all surroundings share one entry of the key.
        if name[:-1] not in listed:
            raise InputError(f"{name_of(key)} has no sites for {name}. Use the benchmark's whole answer key.")
        sequences = read_fasta(file)
        sites = [_locate(sequences, name, *site) for site in _SITE.findall(listed[name[:-1]])]
        sets[name] = replace(sequences, truth=Sites.of(*np.array(sites, np.int64).reshape(-1, 3).T))
    return sets


def _locate(sequences: Sequences, name: str, number: str, back: str, word: str) -> tuple[int, int, int]:
    """A site's sequence, start and width. Its place counts back from the sequence's end.

    The key numbers the last four sites of yst04 one sequence too low, so a site's letters decide.
    """
    for index in range(int(number), min(int(number) + 2, len(sequences))):
        start = len(sequences[index]) + int(back)
        if start >= 0 and sequences.alphabet.decode(sequences[index][start : start + len(word)]) == word.upper():
            return index, start, len(word)
    raise InputError(f"A site of the answer key is not in {name}. Use the benchmark's own files, unchanged.")
