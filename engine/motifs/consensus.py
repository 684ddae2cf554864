"""A motif as a word: its informative columns, in IUPAC letters."""

import numpy as np

from motifnest.engine.motifs.motif import Motif

CORE_INFORMATION = 0.3  # of the three best columns' mean, which the core's first and last columns must reach
MIN_CORE = 3  # columns
PROTEIN_MAJORITY = 0.5

IUPAC_CODES = "?ACMGRSVTWYHKDBN"  # each at the number whose bits are its bases
_BASES = (np.arange(1, 16)[:, None] >> np.arange(4)) & 1
_PROFILES = 0.85 * _BASES / _BASES.sum(axis=1, keepdims=True) + 0.15 / 4
_COSTS = np.array([0.0, 0.1, 0.15, 0.0])[_BASES.sum(axis=1) - 1]  # so that a clear letter or N is preferred


def core_of(motif: Motif) -> slice:
    """The columns from the first informative one to the last. A spacer between two halves is part of the core."""
    probabilities = motif.probabilities
    information = (probabilities * np.log(probabilities * motif.alphabet.size + 1e-12)).sum(axis=1)
    best = np.sort(information)[-MIN_CORE:]
    strong = np.flatnonzero(information >= min(CORE_INFORMATION * best.mean(), best[0]))
    spelled = strong[np.array(list(iupac(motif)))[strong] != _any_letter(motif)]
    strong = spelled if len(spelled) > 1 else strong
    return slice(int(strong[0]), int(strong[-1]) + 1)


def iupac(motif: Motif) -> str:
    """The code that best fits each column. A protein column has its commonest residue, or X if that is a minority."""
    probabilities, alphabet = motif.probabilities, motif.alphabet
    if alphabet.size > 4:
        clear = probabilities.max(axis=1) >= PROTEIN_MAJORITY
        return alphabet.decode(np.where(clear, probabilities.argmax(axis=1), alphabet.size))
    best = (probabilities @ np.log(_PROFILES).T - _COSTS).argmax(axis=1)
    return "".join(IUPAC_CODES[1 + index] for index in best).replace("T", alphabet.letters[3])


def core_word(motif: Motif) -> str:
    """The core in IUPAC letters, or in its commonest letters if it is so faint that those would say nothing."""
    core = core_of(motif)
    word = iupac(motif)[core]
    return word if word.strip(_any_letter(motif)) else motif.consensus[core]


def _any_letter(motif: Motif) -> str:
    return motif.alphabet.decode(np.array([motif.alphabet.size]))
