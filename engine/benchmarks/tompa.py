"""The motif paper's 12 sets from the benchmark of Tompa et al. 2005, with their known sites."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from motifnest.engine.benchmarks.published import TOMPA_SETS
from motifnest.engine.formats.sequences import read_fasta
from motifnest.engine.formats.source import MEGABYTE, read_text
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.runtime.errors import InputError

KEY = "answer.tompa"
_SITE = re.compile(r"^(\d{1,6}),(-\d{1,6}),([A-Za-z]+),\d+\s*$", re.MULTILINE)


def read_tompa_folder(folder: Path) -> dict[str, Sequences]:
    """Each set whose NAME.fasta is in the folder, with the sites that the answer key beside it gives."""
    key = folder / KEY
    files = {name: file for name in TOMPA_SETS if (file := folder / f"{name}.fasta").is_file()}
    if not (key.is_file() and files):
        raise InputError(f"{folder} is not a folder that holds {KEY} and each set's .fasta file. Give one that is.")
    entries = [entry.strip().partition("\n") for entry in read_text(key, MEGABYTE).split(">data set")[1:]]
    listed = {name.strip(): lines for name, _, lines in entries}
    sets = {}
    for name, file in files.items():
        # A set's last letter names its surroundings, and all surroundings share one entry of the key.
        if name[:-1] not in listed:
            raise InputError(f"{KEY} has no sites for {name}. Use the benchmark's whole answer key.")
        sequences = read_fasta(file)
        sites = [_locate(sequences, name, *site) for site in _SITE.findall(listed[name[:-1]])]
        sets[name] = replace(sequences, truth=Sites.of(*np.array(sites, np.int64).reshape(-1, 3).T))
    return sets


def _locate(sequences: Sequences, name: str, number: str, back: str, word: str) -> tuple[int, int, int]:
    """A site's sequence, start and width. Its position counts back from the sequence's end.

    The key numbers the last four sites of yst04 one sequence too low, so a site's letters decide.
    """
    for index in range(int(number), min(int(number) + 2, len(sequences))):
        start = len(sequences[index]) + int(back)
        if start >= 0 and sequences.alphabet.decode(sequences[index][start : start + len(word)]) == word.upper():
            return index, start, len(word)
    raise InputError(f"A site of the answer key is not in {name}. Use the benchmark's own files, unchanged.")
