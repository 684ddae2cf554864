"""Relatedness from genotypes, and the groups of relatives that must share a fold.

Relatedness is twice the kinship coefficient: 1 for duplicates, 0.5 for siblings and 0 for strangers. It is one less
the ratio of a pair's distance to the distance between strangers of their own population. For outbred samples that is
twice their heterozygosity, which gives KING-robust (Manichaikul et al. 2010). Inbred lines have no heterozygosity, so
the distance to the nearest tenth of the study stands in. Neither uses the allele frequencies of a mixed study.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from motifnest.engine.runtime.tasks import Progress, run_tasks
from motifnest.engine.snps.data.common_snps import CommonSnps
from motifnest.engine.snps.data.distances import FAR, Profiles
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.qc import evenly_spaced
from motifnest.engine.snps.data.study import Study

DUPLICATE, FIRST_DEGREE, SECOND_DEGREE = 0.9, 2**-1.5, 2**-2.5
MIN_SNPS = 100  # with fewer, only duplicates can be told from strangers
_MAX_SNPS = 4096
_SPREAD_PER_SNP = 1.6  # the standard deviation of strangers' relatedness at one common SNP
_NEIGHBOURS = 6
_YARDSTICK_SAMPLES = 1000
_MAX_CLUSTERED = 4000  # samples in one matrix of relatedness
_MAX_JOINED = 40
_MIN_COMPARED_VALUES = 20


@dataclass(frozen=True, eq=False)
class Relatives:
    """Each array gives the samples of a group the same number."""

    declared: np.ndarray  # duplicates, and the families and groups that the files name
    groups: np.ndarray  # those, and the relatives that the genotypes show
    persons: np.ndarray  # duplicates alone
    kin: np.ndarray  # duplicates and relatives, without the groups that the user named
    estimated: bool  # whether there were enough SNPs to find relatives


@dataclass(frozen=True, eq=False)
class Kinship:
    profiles: Profiles
    yardsticks: np.ndarray  # float32[samples]: each one's distance from a stranger of its population

    @classmethod
    def of(cls, profiles: Profiles) -> "Kinship":
        others = profiles.take(evenly_spaced(len(profiles), _YARDSTICK_SAMPLES))
        rank = max(len(others) // 10, min(20, len(others) // 2))
        nearby = np.concatenate(
            [np.partition(profiles.take(rows).distances(others), rank)[:, rank] for rows in profiles.blocks(others)]
        )
        outbred = 2 * profiles.heterozygosity()
        yardsticks = np.maximum(outbred, np.where(nearby < FAR, nearby - outbred, 0))
        return cls(profiles, yardsticks.clip(1e-6).astype(np.float32))

    def relatedness(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """float32[rows, columns], by default for all samples as columns."""
        others = self.profiles if columns is None else self.profiles.take(columns)
        distances = self.profiles.take(rows).distances(others)
        distances /= self.yardsticks[rows, None] + (self.yardsticks if columns is None else self.yardsticks[columns])
        distances *= -2
        distances += 1
        return distances

    def closest_pairs(self, minimum: float) -> tuple[np.ndarray, np.ndarray]:
        """int[pairs, 2] and their relatedness, the closest first: each sample's few nearest above a minimum."""

        def search(rows: np.ndarray, _: Progress) -> np.ndarray:
            related = self.relatedness(rows)
            related[np.arange(len(rows)), rows] = -np.inf
            having = np.flatnonzero(related.max(axis=1) >= minimum)
            nearest = np.argpartition(-related[having], min(_NEIGHBOURS, related.shape[1] - 1))[:, :_NEIGHBOURS]
            found = np.broadcast_arrays(rows[having, None], nearest, related[having[:, None], nearest])
            return np.reshape(found, (3, -1))

        found = np.hstack(run_tasks(search, self.profiles.blocks(self.profiles)))
        found = found[:, found[2] >= minimum]
        found = found[:, np.argsort(-found[2], kind="stable")]
        return found[:2].T.astype(np.int64), found[2]


def find_relatives(study: Study, common: CommonSnps | None) -> Relatives:
    """Group the samples by ids, by declared families and groups, and by their genotypes."""
    everyone = np.arange(len(study.samples))
    repeats = [_same(study.samples), _same_values(study)]
    genotypes = common.at_most(_MAX_SNPS).genotypes if common else None
    estimated = bool(genotypes and genotypes.snps >= MIN_SNPS)
    families = everyone
    if genotypes:
        kinship = Kinship.of(Profiles.of(genotypes))
        if estimated:
            pairs, related, minimum = _related_pairs(kinship, _chance_relatedness(genotypes))
            repeats.append(pairs[related >= DUPLICATE])
            families = _families(kinship, pairs, related, minimum)
        elif tells_samples_apart(kinship.profiles):
            repeats.append(kinship.closest_pairs(0.99)[0])
    persons = _joined(everyone, np.vstack(repeats))
    pedigree, found = _joined(persons, _same(study.families)), np.column_stack([everyone, families])
    declared = _joined(pedigree, _same(study.groups))
    return Relatives(declared, _joined(declared, found), persons, _joined(pedigree, found), estimated)


def tells_samples_apart(profiles: Profiles) -> bool:
    """Whether strangers differ at so many of the SNPs that none share all their calls by chance."""
    some = profiles.take(evenly_spaced(len(profiles), 100))
    distances = some.distances(some)
    return bool(np.median(np.where(distances < FAR, distances, 0)) * profiles.snps > 28)


def _chance_relatedness(genotypes: Genotypes) -> float:
    """What some pair of strangers reaches in one study in a hundred. Linked SNPs count as fewer independent ones."""
    calls = genotypes.calls()[:, evenly_spaced(genotypes.samples, 200)].clip(0).astype(np.float32)
    calls -= calls.mean(axis=1, keepdims=True)
    calls /= np.linalg.norm(calls, axis=1, keepdims=True).clip(1e-6)
    *near, far = (
        np.square(np.einsum("ij,ij->i", calls[lag:], calls[:-lag])).mean() for lag in (*range(1, 9), len(calls) // 2)
    )
    independent = len(calls) / max(1, 1 + 2 * sum(each - far for each in near))
    return float(-ndtri(0.02 / genotypes.samples**2) * _SPREAD_PER_SNP / np.sqrt(independent))


def _related_pairs(kinship: Kinship, chance: float) -> tuple[np.ndarray, np.ndarray, float]:
    """The pairs of relatives, their relatedness, and the minimum that was asked of them.

    Once many samples have a relative beyond doubt, a missed relative is likelier than a false one, so less is asked.
    """
    strict, lenient = np.clip([chance, 0.4 * chance], SECOND_DEGREE, DUPLICATE)
    pairs, related = kinship.closest_pairs(lenient)
    certain = related >= strict
    if len(np.unique(pairs[certain])) > len(kinship.profiles) / 5:
        return pairs, related, lenient
    return pairs[certain], related[certain], strict


def _families(kinship: Kinship, pairs: np.ndarray, related: np.ndarray, minimum: float) -> np.ndarray:
    """Each sample's family, as one of its members.

    Chains of relatives run through a whole herd, so families are clusters whose members are related on average. Two
    that hold first-degree relatives are then joined, while they stay small enough to leave the folds even.
    """
    count = len(kinship.profiles)
    families = np.arange(count)
    chains = _joined(families, pairs, _MAX_CLUSTERED)
    for chain in np.flatnonzero(np.bincount(chains) > 1):
        members = np.flatnonzero(chains == chain)
        clusters = _average_linkage(kinship.relatedness(members, members), minimum) if len(members) > 2 else [0, 0]
        _, firsts, cluster = np.unique(clusters, return_index=True, return_inverse=True)
        families[members] = members[firsts[cluster]]
    return _joined(families, pairs[related >= FIRST_DEGREE], min(count // 5, _MAX_JOINED))


def _average_linkage(related: np.ndarray, minimum: float) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import, and most studies have no families
    from scipy.spatial.distance import squareform

    return fcluster(linkage(1 - squareform(related, checks=False), "average"), 1 - minimum, "distance")


def _joined(groups: np.ndarray, pairs: np.ndarray, limit: float = np.inf) -> np.ndarray:
    """Join the groups of each pair in turn, unless they would pass a size. A group's number is its first sample's."""
    above, sizes = groups.tolist(), np.bincount(groups, minlength=len(groups)).tolist()

    def root(sample: int) -> int:
        while above[sample] != sample:
            above[sample] = above[above[sample]]
            sample = above[sample]
        return sample

    for pair in pairs[groups[pairs[:, 0]] != groups[pairs[:, 1]]].tolist():
        first, second = sorted(map(root, pair))
        if first != second and sizes[first] + sizes[second] <= limit:
            above[second] = first
            sizes[first] += sizes[second]
    return np.array([root(sample) for sample in range(len(above))], np.int64)


def _same(names: Sequence[str | bytes]) -> np.ndarray:
    """int[pairs, 2]: each sample that has a name, with the first of that name."""
    first: dict[str | bytes, int] = {}
    pairs = [(first.setdefault(name, sample), sample) for sample, name in enumerate(names) if name]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _same_values(study: Study) -> np.ndarray:
    """Samples whose real values are copies."""
    if study.values is None or len(study.values) < _MIN_COMPARED_VALUES:
        return _same([])
    rows = study.values[evenly_spaced(len(study.values), 1024)].T
    return _same([row.tobytes() if len(np.unique(row)) >= _MIN_COMPARED_VALUES / 2 else b"" for row in rows])
