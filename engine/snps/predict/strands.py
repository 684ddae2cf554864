"""The strand of A/T and C/G SNPs, from their allele frequencies and from the strand of the other SNPs.

A file has some rate of SNPs on the other strand: most often none, else all, and sometimes a mix. All SNPs together
tell the rate, and the rate with a SNP's own frequency tells its strand. One that stays in doubt is left out.
"""

from dataclasses import replace

import numpy as np
from scipy.special import betaln, expit, logit, softmax

from motifnest.engine.snps.predict.matching import Matches

_RATES = np.array([1e-4, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1 - 1e-4])
_PRIOR = np.array([0.7, 0.01, 0.01, 0.01, 0.04, 0.01, 0.005, 0.005, 0.21])
_OWN_RATE = 0.02  # the chance that palindromic SNPs have a rate of their own, as after a tool aligned only the others
_CERTAINTY = 0.95
_MIN_DRIFT, _USUAL_DRIFT, _MAX_DRIFT = 0.02, 0.05, 0.5  # as Fst between the study and the file


def resolve_strands(matches: Matches, expected: np.ndarray, copies: np.ndarray, called: np.ndarray) -> Matches:
    """Settle the palindromic SNPs. Those in doubt stay palindromic, and lose their column.

    expected: each counted allele's frequency in the model's study, or NaN.
    copies, called: the file's copies of that allele as `matches` reads it, and its samples with a call.
    """
    doubtful, plain = matches.palindromic, matches.found & matches.named & ~matches.palindromic
    if not doubtful.any():
        return matches
    drift = _drift(expected[plain], copies[plain], called[plain])
    evidence = _log_ratios(expected[doubtful], copies[doubtful], called[doubtful], drift)
    evidence[matches.flipped[doubtful]] *= -1

    flips, unflipped = np.sum(matches.flipped & plain), np.sum(~matches.flipped & plain)
    others = softmax(np.log(_PRIOR) + flips * np.log(_RATES) + unflipped * np.log1p(-_RATES))
    fits = [np.logaddexp(np.log(rate) + evidence, np.log1p(-rate)).sum() for rate in _RATES]
    posterior = softmax(np.log((1 - _OWN_RATE) * others + _OWN_RATE * _PRIOR) + fits)
    chances = sum(weight * expit(logit(rate) + evidence) for rate, weight in zip(_RATES, posterior, strict=True))

    flipped, unsure = matches.flipped.copy(), np.zeros_like(doubtful)
    unsure[doubtful] = np.maximum(chances, 1 - chances) < _CERTAINTY
    flipped[doubtful] = chances > 0.5
    return replace(
        matches,
        columns=np.where(unsure, -1, matches.columns),
        swapped=(matches.swapped ^ flipped ^ matches.flipped) & ~unsure,
        flipped=flipped & ~unsure,
        palindromic=unsure,
    )


def _drift(expected: np.ndarray, copies: np.ndarray, called: np.ndarray) -> float:
    """How far frequencies differ between the study and the file, beyond sampling."""
    used = np.isfinite(expected) & (called > 0)
    if used.sum() < 20:
        return _USUAL_DRIFT
    variances = expected[used] * (1 - expected[used])
    excess = np.square(copies[used] / (2 * called[used]) - expected[used]) - variances / (2 * called[used])
    return float(np.clip(excess.sum() / max(variances.sum(), 1e-9), _MIN_DRIFT, _MAX_DRIFT))


def _log_ratios(expected: np.ndarray, copies: np.ndarray, called: np.ndarray, drift: float) -> np.ndarray:
    """How much likelier each SNP's calls are if its alleles are exchanged, under Balding and Nichols's model.

    A sample counts as one allele, which also holds for inbred lines.
    """
    frequency = np.nan_to_num(expected, nan=0.5).clip(0.02, 0.98)
    a, b = frequency * (1 - drift) / drift, (1 - frequency) * (1 - drift) / drift
    carried = copies / 2
    return betaln(a + called - carried, b + carried) - betaln(a + carried, b + called - carried)
