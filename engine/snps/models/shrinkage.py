"""Sparse Bayesian regression: each SNP's weight is its posterior mean effect.

Keeping the top of a ranking trusts a lucky SNP as much as a real one, and the lasso shrinks real ones as hard as lucky
ones. Here the test statistics of all SNPs say how common effects of each size are (empirical Bayes, as in Stephens
2017), and a Gibbs sampler divides the signal among linked SNPs (as in BayesR). A prior that knows how many SNPs were
tested leaves no winner's curse in the pool.

Effects are in units of a z-score. The classes enter as contrasts of unit variance, which makes this a discriminant
analysis, and a SNP is in or out for all contrasts at once.
"""

import math

import numpy as np
from scipy.special import chdtri

from motifnest.engine.runtime.jit import inner_kernel, lean_kernel
from motifnest.engine.runtime.rng import new_state, normal, uniform

VARIANCES = np.array([0.0, 1.0, 4.0, 16.0, 64.0, 256.0])  # of an effect over the noise, in each part of the prior
_KEPT = VARIANCES / (1 + VARIANCES)  # how much of a z-score each part believes
_FLOOR = 0.1  # SNPs that every part is granted, so that no size of effect is ruled out
_MAX_SIGNAL = 0.5  # that one part may hold, over the noise
_USUAL_INFLATION = 1.1
_BINS = 20  # in a unit of |z|
_START = np.array([1, 0.04, 0.005, 0, 0, 0])  # many small effects look like none, and cost little if assumed
_EM_ROUNDS = 200
_BURN_IN = 25
_SWEEPS = 75
_MIN_NOISE = 0.05
_LINKED = 0.5  # the minimum correlation of two SNPs that may trade effects
_LINKS_PER_SNP = 8
_WORTH_TRADING = 2.0  # smaller effects wander well enough alone


def class_contrasts(labels: np.ndarray) -> np.ndarray:
    """float[classes, classes - 1]: a point for each class, such that the samples have mean 0 and unit covariance."""
    roots = np.sqrt(np.bincount(labels) / len(labels))
    return np.linalg.qr(roots[:, None], mode="complete")[0][:, 1:] / roots[:, None]


def effect_prior(chi_squares: np.ndarray, contrasts: int, samples: int) -> tuple[np.ndarray, float]:
    """The fraction of SNPs in each part of the prior, by EM, and the factor by which all chi-squares are inflated.

    Ancestry inflates them all. As in genomic control, that is divided out, and it counts as many small effects.
    """
    inflation = max(1.0, float(np.median(chi_squares) / chdtri(contrasts, 0.5)) / _USUAL_INFLATION)
    histogram = _histogram(chi_squares / inflation, contrasts)
    prior = 1 + len(chi_squares) * _START
    _update_prior(*histogram, np.full(len(prior), _FLOOR), prior, prior.copy(), _EM_ROUNDS)
    prior[1] += inflation - 1
    return _capped(prior, len(chi_squares), samples), inflation


def posterior_effects(
    correlations: np.ndarray,
    z_scores: np.ndarray,
    variance: float,
    samples: int,
    outside: np.ndarray,
    prior: np.ndarray,
    seed: int,
) -> np.ndarray:
    """The mean effects of a pool of SNPs, in the units and shape of their z-scores, float32[contrasts, snps].

    `variance` is the mean of the contrasts' variances, and `outside` holds the chi-squares of the SNPs not in the pool.
    The prior is learnt further on the way, since SNPs that merely tag another inflate the first estimate.
    """
    likelihoods, counts = _histogram(outside, len(z_scores))
    effects, means, residuals = np.zeros_like(z_scores), np.zeros_like(z_scores), z_scores.copy()
    prior, scratch, state = prior.copy(), np.empty(len(prior)), new_state(seed)
    odds = (1 + VARIANCES) ** (-len(z_scores) / 2)
    links = np.flatnonzero(np.triu(np.abs(correlations) > _LINKED, 1))
    links = links[:: 1 + len(links) // (_LINKS_PER_SNP * len(correlations))].copy()
    for sweep in range(_BURN_IN + _SWEEPS):
        explained = float(np.vdot(effects, z_scores + residuals)) / (samples * len(z_scores))
        noise = max(variance - explained, _MIN_NOISE)
        members = np.full(len(prior), _FLOOR)
        fraction = (sweep >= _BURN_IN) / _SWEEPS
        _sweep(correlations, residuals, effects, noise, prior * odds, state, scratch, members, means, fraction)
        _trade(correlations, residuals, effects, noise, links, state)
        _update_prior(likelihoods, counts, members, prior, scratch, 1)
        prior = _capped(prior, len(correlations) + len(outside), samples)
    return means


def _capped(prior: np.ndarray, snps: int, samples: int) -> np.ndarray:
    """Ancestry and linkage show one signal in many SNPs, which would add up to more than the whole variance."""
    fractions = np.minimum(prior[1:], _MAX_SIGNAL * samples / (snps * VARIANCES[1:]))
    return np.append(max(1 - fractions.sum(), _FLOOR / snps), fractions)


def _histogram(chi_squares: np.ndarray, contrasts: int) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's likelihood under each part of the prior, up to a factor, and its number of SNPs."""
    counts = np.bincount((np.sqrt(chi_squares) * _BINS + 0.5).astype(np.intp))
    squares = (np.flatnonzero(counts) / _BINS) ** 2
    likelihoods = np.exp(np.outer(squares / 2, _KEPT - _KEPT[-1]) - contrasts / 2 * np.log1p(VARIANCES))
    return likelihoods, counts[counts > 0].astype(float)


@lean_kernel
def _update_prior(
    likelihoods: np.ndarray, counts: np.ndarray, members: np.ndarray, prior: np.ndarray, sums: np.ndarray, rounds: int
) -> None:
    """EM steps. A part's fraction is its known `members`, plus the SNPs of the histogram that it accounts for."""
    for _ in range(rounds):
        total = 0.0
        for part in range(len(prior)):
            sums[part] = members[part]
            total += members[part]
        for row in range(len(counts)):
            density = 0.0
            for part in range(len(prior)):
                density += prior[part] * likelihoods[row, part]
            for part in range(len(prior)):
                sums[part] += counts[row] / density * prior[part] * likelihoods[row, part]
            total += counts[row]
        for part in range(len(prior)):
            prior[part] = sums[part] / total


@lean_kernel
def _sweep(
    correlations: np.ndarray,
    residuals: np.ndarray,
    effects: np.ndarray,
    noise: float,
    odds: np.ndarray,
    state: np.ndarray,
    chances: np.ndarray,
    members: np.ndarray,
    means: np.ndarray,
    fraction: float,
) -> None:
    """Redraw each SNP's effect given the others. `residuals` are the z-scores with the current effects taken out.

    Each SNP's chances of being in each part are added to `members`, and a `fraction` of its expected effect to `means`.
    """
    contrasts, snps = effects.shape
    last = len(odds) - 1
    for snp in range(snps):
        evidence = total = believed = 0.0
        for contrast in range(contrasts):
            own = residuals[contrast, snp] + effects[contrast, snp]
            evidence += own * own / (2 * noise)
        for part in range(last + 1):
            chances[part] = odds[part] * math.exp(evidence * (_KEPT[part] - _KEPT[last]))
            total += chances[part]
        drawn, draw = 0, uniform(state)
        for part in range(last + 1):
            chance = chances[part] / total
            members[part] += chance
            believed += chance * _KEPT[part]
            drawn = part if draw >= 0 else drawn
            draw -= chance

        for contrast in range(contrasts):
            own = residuals[contrast, snp] + effects[contrast, snp]
            means[contrast, snp] += fraction * believed * own
            effect = own * _KEPT[drawn] + math.sqrt(noise * _KEPT[drawn]) * normal(state) if drawn else 0.0
            _set_effect(correlations, residuals, effects, contrast, snp, effect)


@lean_kernel
def _trade(
    correlations: np.ndarray,
    residuals: np.ndarray,
    effects: np.ndarray,
    noise: float,
    links: np.ndarray,
    state: np.ndarray,
) -> None:
    """Metropolis steps that swap the effects of linked SNPs. Redrawn one at a time, a large effect would never move."""
    contrasts, snps = effects.shape
    for link in links:
        one, other = link // snps, link % snps
        correlation = correlations[one, other]
        sign = 1.0 if correlation > 0 else -1.0
        gain = size = 0.0
        for contrast in range(contrasts):
            shift = sign * effects[contrast, other] - effects[contrast, one]
            gain += shift * (residuals[contrast, one] - sign * residuals[contrast, other])
            size += shift * shift
        if size > _WORTH_TRADING**2 and math.log(uniform(state)) * noise < gain - size * (1 - sign * correlation):
            for contrast in range(contrasts):
                given, taken = sign * effects[contrast, one], sign * effects[contrast, other]
                _set_effect(correlations, residuals, effects, contrast, one, taken)
                _set_effect(correlations, residuals, effects, contrast, other, given)


@inner_kernel
def _set_effect(
    correlations: np.ndarray, residuals: np.ndarray, effects: np.ndarray, contrast: int, snp: int, effect: float
) -> None:
    change = np.float32(effect - effects[contrast, snp])
    if change:
        effects[contrast, snp] = effect
        scores, linked = residuals[contrast], correlations[snp]
        for other in range(len(scores)):
            scores[other] -= change * linked[other]
