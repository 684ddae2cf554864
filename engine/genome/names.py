"""Chromosome names as different sources spell them: chr1 and 1, chrM and MT, chr14 and chrXIV."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: str(number) for number in range(1, 40)}
_MITOCHONDRION = ("m", "mt", "mito", "mtdna", "mitochondrion", "mitochondrion_genome")


def match_names(names: Sequence[str], chromosomes: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each name's index among the chromosomes, or -1 unless exactly one fits, and a note if any was respelled."""
    found = {name: index for index, name in enumerate(chromosomes)}
    respelled: dict[str, int] = {}
    for spelling in (_bare, _numbered):
        if missing := [name for name in dict.fromkeys(names) if name not in found]:
            ours, theirs = spelling(chromosomes), spelling(names)
            fits = defaultdict(list)
            for index, chromosome in enumerate(chromosomes):
                fits[ours(chromosome)].append(index)
            respelled |= {name: fits[theirs(name)][0] for name in missing if len(fits[theirs(name)]) == 1}
            found |= respelled
    examples = ", ".join(f"{name} as {chromosomes[index]}" for name, index in list(respelled.items())[:2])
    notes = (f"Chromosome names were read in the genome's spelling: {examples}{' and so on' * (len(respelled) > 2)}.",)
    return np.array([found.get(name, -1) for name in names], np.int32), notes * bool(respelled)


def _stem(name: str) -> str:
    stem = re.sub(r"^(chromosome|chrom|chr)?[_ ]?(0+(?=\d))?", "", name.lower())
    return "m" if stem in _MITOCHONDRION else stem


def _bare(_names: Sequence[str]) -> Callable[[str], str]:
    return _stem


def _numbered(names: Sequence[str]) -> Callable[[str], str]:
    """Roman numerals as numbers. X is ten only among other Roman numerals that go past V, unlike the worm's."""
    stems = set(map(_stem, names))
    x_is_ten = any(int(_ROMAN[stem]) > 5 for stem in stems & _ROMAN.keys() - {"x"})
    return lambda name: stem if (stem := _stem(name)) == "x" and not x_is_ten else _ROMAN.get(stem, stem)
