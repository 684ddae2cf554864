"""A typed word of IUPAC letters, as a motif whose sites are its exact matches."""

import re

import numpy as np

from motifnest.engine.motifs.consensus import IUPAC_CODES
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA
from motifnest.engine.runtime.errors import InputError

_ACCESSION = "IUPAC"
_SITES = 100  # a word is as sure as this many sites that agree
_WORDS = re.compile(r"[\s,]*(?:[ACGTURYSWKMBDHVN]{3,}+[\s,]*)+", re.IGNORECASE)


def are_words(text: str) -> bool:
    return bool(_WORDS.fullmatch(text))


def word_motifs(text: str) -> tuple[Motif, ...]:
    """A motif for each word, such as TGASTCA. Commas or spaces part them, and U is T."""
    if not are_words(text):
        raise InputError(f"{text[:40]!r} is no IUPAC word. Use three or more of the letters ACGTU and RYSWKMBDHVN.")
    motifs = []
    for word in dict.fromkeys(text.upper().replace(",", " ").split()):
        bases = np.array([IUPAC_CODES.index(letter) for letter in word.replace("U", "T")])[:, None] >> np.arange(4) & 1
        motifs.append(Motif(word, DNA, _SITES * bases / bases.sum(axis=1, keepdims=True), _ACCESSION))
    return tuple(motifs)


def is_word(motif: Motif) -> bool:
    return motif.accession == _ACCESSION
