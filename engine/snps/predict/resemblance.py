"""Whether new samples resemble any in a model's study.

A sample is unusual if its ancestry lies outside every cluster of the study's, as a population between two others does,
or if the study's ancestry leaves too much of its genotypes unexplained, as with a population beyond them all.
"""

import numpy as np
from scipy.special import chdtri

from motifnest.engine.snps.data.clusters import k_means
from motifnest.engine.snps.data.dosages import hard_calls
from motifnest.engine.snps.data.qc import evenly_spaced
from motifnest.engine.snps.data.structure import Structure
from motifnest.engine.snps.data.study import Study
from motifnest.engine.snps.models.reference import MAX_CLUSTERS, MAX_COMPONENTS, Reference

_GENOME_SNPS, _PANEL_SNPS = 4000, 500
_MAX_SAMPLES = 3000
_MIN_SAMPLES = 30
_SAMPLES_PER_CLUSTER, _MIN_CLUSTER = 40, 5
_MIN_VARIANCE = 0.1  # or one rare allele would make its carrier unusual
_MIN_CALLS = 10
_FALSE_ALARMS = 1e-4
_RIDGE = 0.01


def fit_reference(study: Study, structure: Structure, rows: np.ndarray, panel: np.ndarray) -> Reference | None:
    """Summarise some samples at common SNPs and at the first of a `panel`. None if they are few, or lack genotypes."""
    if len(rows) < _MIN_SAMPLES or not structure.common:
        return None
    genome, ancestry = structure.common.snps, structure.ancestry.scores[:, : structure.ancestry.shared]
    rows = rows[evenly_spaced(len(rows), _MAX_SAMPLES)]
    components = ancestry[rows, :MAX_COMPONENTS]
    basis = np.linalg.qr(components - components.mean(axis=0))[0].astype(np.float32)
    leading = panel[structure.inherited.autosomal[panel]][:_PANEL_SNPS]
    unlinked = leading[_unlinked(hard_calls(study, leading).calls()[:, rows].T, basis)]
    snps = np.union1d(np.setdiff1d(genome[evenly_spaced(len(genome), _GENOME_SNPS)], leading), unlinked)
    calls = hard_calls(study, snps).calls()[:, rows].T
    known = calls >= 0
    counts = known.sum(axis=0).clip(1)
    means = (calls.clip(0).sum(axis=0) / counts).astype(np.float32)
    centred = (calls - means) * known

    effects = centred.T @ basis / np.float32(np.sqrt(len(rows)))
    # Each sample's residuals, had it taken no part in the fit: a new sample is to be compared with those.
    leverage = (np.square(basis).sum(axis=1, keepdims=True) + 1 / len(rows)).clip(max=0.9)
    residuals = (centred - basis @ (basis.T @ centred)) * known / (1 - leverage)
    variances = (np.einsum("ij,ij->j", residuals, residuals) / counts).clip(_MIN_VARIANCE).astype(np.float32)
    own = basis / np.sqrt(len(rows)) * np.einsum("ij,ij->i", residuals / variances, centred)[:, None]
    noise = _noise(known, effects, variances)
    positions = np.einsum("ijk,ik->ij", noise, centred @ (effects / variances[:, None]) - own)

    usual = _noise(np.ones((1, len(snps)), bool), effects, variances)[0]
    centres, covariances = _clusters(positions, usual)
    distances = _distances(positions, noise, centres, covariances)
    limit = chdtri(max(1, basis.shape[1]), _FALSE_ALARMS)
    unexplained = np.einsum("ij,ij->i", residuals / variances, residuals) / known.sum(axis=1).clip(1)
    return Reference(
        study.markers.take(snps),
        means,
        effects,
        variances,
        centres,
        covariances,
        # The study's own outliers may widen the limit, but not so far that it hides a foreign population.
        max_distance=float(np.clip(np.quantile(distances, 0.99), limit, 1.5 * limit)),
        max_residual=float(np.quantile(unexplained, 0.99)),
    )


def unusual_samples(reference: Reference, values: np.ndarray) -> np.ndarray:
    """bool[samples], from float32[samples, the reference's SNPs] with NaN for no call."""
    known = ~np.isnan(values)
    centred, calls = np.nan_to_num(values - reference.means), known.sum(axis=1).clip(1)
    noise = _noise(known, reference.effects, reference.variances)
    positions = np.einsum("ijk,ik->ij", noise, centred @ (reference.effects / reference.variances[:, None]))
    unexplained = (np.square(centred - positions @ reference.effects.T) * known) @ (1 / reference.variances) / calls
    apart = _distances(positions, noise, reference.centres, reference.covariances) > reference.max_distance
    beyond = unexplained > reference.max_residual * (1 + 4 / np.sqrt(calls))
    return (apart | beyond) & (calls >= _MIN_CALLS)


def _unlinked(calls: np.ndarray, basis: np.ndarray) -> list[int]:
    """The SNPs that follow no earlier one once ancestry is allowed for. Linked ones would count twice."""
    centred = (calls - calls.clip(0).mean(axis=0, dtype=np.float32)) * (calls >= 0)
    residuals = centred - basis @ (basis.T @ centred)
    residuals /= np.linalg.norm(residuals, axis=0).clip(1e-6)
    linked = np.abs(residuals.T @ residuals) > max(0.3, 4 / np.sqrt(len(calls)))
    kept: list[int] = []
    for snp in range(len(linked)):
        if not linked[snp, kept].any():
            kept.append(snp)
    return kept


def _noise(known: np.ndarray, effects: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """float[samples, components, components]: the covariance of each sample's ancestry, as its own calls tell it."""
    count = effects.shape[1]
    products = (effects[:, :, None] * effects[:, None] / variances[:, None, None]).reshape(len(effects), -1)
    information = (known.astype(np.float32) @ products).reshape(len(known), count, count)
    return np.linalg.inv(information + _RIDGE * np.eye(count))


def _clusters(positions: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres of k-means clusters, and their covariances beyond the noise of estimating a position."""
    count = positions.shape[1]
    if not count:
        return np.empty((1, 0)), np.empty((1, 0, 0))
    root = np.linalg.cholesky(noise)
    whitened = np.linalg.solve(root, positions.T).T
    wanted = int(np.clip(len(positions) // _SAMPLES_PER_CLUSTER, count + 1, MAX_CLUSTERS))
    cluster = k_means(whitened, min(wanted, len(positions) // _MIN_CLUSTER))[1]
    centres, covariances = [], []
    for each in np.flatnonzero(np.bincount(cluster) >= _MIN_CLUSTER):
        members = whitened[cluster == each]
        spreads, axes = np.linalg.eigh(np.atleast_2d(np.cov(members.T)))
        centres.append(root @ members.mean(axis=0))
        covariances.append(root @ (axes * (spreads - 1).clip(0)) @ axes.T @ root.T)
    return np.array(centres), np.array(covariances)


def _distances(positions: np.ndarray, noise: np.ndarray, centres: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """Each sample's squared Mahalanobis distance from its nearest cluster. Linked SNPs add to the noise."""
    squares = []
    for centre, covariance in zip(centres, covariances, strict=True):
        gaps = positions - centre
        squares.append(np.einsum("ij,ij->i", gaps, np.linalg.solve(covariance + 1.3 * noise, gaps[..., None])[..., 0]))
    return np.min(squares, axis=0)
