"""The search of peptides that are aligned on a fixed centre, such as phosphorylation sites.

It follows the outline of motif-x (Schwartz and Gygi 2005): fix the most enriched residue at some position, keep the
peptides that have it, and repeat. Those peptides are then removed, which parts a mixture. The centre was chosen by
whoever aligned the peptides, so it is never tested.
"""

import math

import numpy as np

from motifnest.engine.motifs.discovery.candidate import Candidate, Question
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import PROTEIN, Sequences, Sites
from motifnest.engine.motifs.significance import LEVEL, binomial_log_p, fisher_log_p, log_likelihood_ratio
from motifnest.engine.runtime.tasks import Progress

MIN_PEPTIDES, LONGEST = 10, 101
CENTRE_RESIDUES, FIXED = 3, 0.95  # a centre is fixed if this few residues, such as S, T and Y, fill this much of it
CLASSES = (*PROTEIN.letters, "DE", "KR", "ST", "ILMV", "FWY", "FILMV")
FURTHER = 1e-3  # the corrected p-value that a motif's second and later positions need
SHORTLIST = 5

_MEMBERS = np.array([[letter in each for each in CLASSES] for letter in PROTEIN.letters + "?"])


def fixed_centre(sequences: Sequences) -> str:
    """The residues on which peptides of one odd length are aligned, or nothing if they are not."""
    length = int(sequences.lengths[0])
    peptides = sequences.alphabet == PROTEIN and len(sequences) >= MIN_PEPTIDES and length <= LONGEST
    if not (peptides and length % 2 and (sequences.lengths == length).all()):
        return ""
    counts = np.bincount(sequences.codes[length // 2 :: length], minlength=PROTEIN.size)[: PROTEIN.size]
    commonest = np.argsort(-counts, kind="stable")[:CENTRE_RESIDUES]
    return PROTEIN.decode(commonest[counts[commonest] > 0]) if counts[commonest].sum() >= FIXED * counts.sum() else ""


def search_aligned(question: Question, progress: Progress) -> list[Candidate]:
    """Candidates in the order found, up to the first that is not significant."""
    sequences = question.sequences
    peptides = sequences.codes.reshape(len(sequences), -1)
    control = None if question.control is None else _around(question.control, fixed_centre(sequences), len(peptides.T))
    left, candidates = np.arange(len(peptides)), list[Candidate]()
    while len(left) and len(candidates) < question.count and all(each.significant for each in candidates):
        progress(len(candidates) / question.count, "Testing positions")
        pattern, log_p = _pattern(peptides[left], control, question.max_width)
        matching = _matches(peptides[left], pattern)
        first, width = _span(list(pattern), len(peptides.T), question.min_width)
        holders = left[matching & (peptides[left, first : first + width] < PROTEIN.size).all(axis=1)]
        if not (pattern and len(holders)):
            break
        sites = Sites.of(holders, np.full(len(holders), first), width)
        candidates.append(Candidate(Motif.from_words("", PROTEIN, sequences.words(sites)).counts, sites, log_p))
        left, control = left[~matching], None if control is None else control[~_matches(control, pattern)]
    return candidates


def _pattern(peptides: np.ndarray, control: np.ndarray | None, max_width: int) -> tuple[dict[int, int], float]:
    """A class of residue for each of some positions, and the sum of their corrected log p-values."""
    length = peptides.shape[1]
    pattern: dict[int, int] = {}
    total = 0.0
    while True:
        free = [at for at in range(length) if at != length // 2 and at not in pattern]
        allowed = np.array([_span([*pattern, at], length, 1)[1] <= max_width for at in free], bool)
        if not allowed.any():
            return pattern, total
        kept = peptides[_matches(peptides, pattern)][:, free]
        log_p, column, kind = _most_enriched(kept, None if control is None else control[:, free], allowed)
        if pattern and log_p > math.log(FURTHER):
            return pattern, total
        pattern[free[column]], total = kind, total + log_p
        if log_p > math.log(LEVEL):
            return pattern, total


def _most_enriched(peptides: np.ndarray, control: np.ndarray | None, allowed: np.ndarray) -> tuple[float, int, int]:
    """The corrected log p-value, column and class of the greatest excess over each peptide's own composition."""
    known = peptides < PROTEIN.size
    hits, trials = _class_counts(peptides.T), known.sum(axis=0)
    expected = known.T @ (_class_counts(peptides) / np.maximum(known.sum(axis=1, keepdims=True), 1))
    evidence = np.where(hits > expected, hits * np.log((hits + 1e-9) / (expected + 1e-9)) - hits + expected, 0)
    if control is not None:
        others, other_trials = _class_counts(control.T), (control < PROTEIN.size).sum(axis=0)
        ratio = ((trials + 1) / (other_trials + 1))[:, None]
        evidence = np.minimum(evidence, log_likelihood_ratio(hits, others, ratio) * (hits > others * ratio))
    tests = []
    for index in np.argsort(-evidence[allowed], axis=None, kind="stable")[:SHORTLIST].tolist():
        column, kind = int(np.flatnonzero(allowed)[index // len(CLASSES)]), index % len(CLASSES)
        count, total = int(hits[column, kind]), int(trials[column])
        log_p = binomial_log_p(count, total, expected[column, kind] / max(total, 1))
        if control is not None:
            log_p = max(log_p, fisher_log_p(count, total, int(others[column, kind]), int(other_trials[column])))
        tests.append((min(0.0, log_p + math.log(hits.size)), column, kind))
    return min(tests, key=lambda test: test[0])


def _class_counts(rows: np.ndarray) -> np.ndarray:
    """How many residues of each class each row has."""
    base = PROTEIN.size + 1
    numbers = rows + base * np.arange(len(rows))[:, None]
    return np.bincount(numbers.ravel(), minlength=base * len(rows)).reshape(-1, base) @ _MEMBERS.astype(float)


def _matches(peptides: np.ndarray, pattern: dict[int, int]) -> np.ndarray:
    return np.asarray(_MEMBERS[peptides[:, list(pattern)], list(pattern.values())].all(axis=1))


def _span(positions: list[int], length: int, min_width: int) -> tuple[int, int]:
    """The first column and the width of a motif that holds these positions and the centre."""
    first, last = min([*positions, length // 2]), max([*positions, length // 2])
    width = min(length, max(min_width, last - first + 1))
    return min(max(0, (first + last + 1 - width) // 2), length - width), width


def _around(control: Sequences, residues: str, length: int) -> np.ndarray:
    """The control's own peptides if it is aligned likewise, or else one around each of its centre residues."""
    if (control.lengths == length).all():
        return control.codes.reshape(-1, length)
    spaced = np.insert(control.codes, control.offsets.repeat(length), PROTEIN.size)
    centres = np.flatnonzero(np.isin(spaced, PROTEIN.encode(residues)))
    return np.lib.stride_tricks.sliding_window_view(spaced, length)[centres - length // 2]
