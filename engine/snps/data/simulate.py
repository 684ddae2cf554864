"""Simulated case-control studies whose causal SNPs are known."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits
from motifnest.engine.snps.data.study import Markers, Study

BLOCK = 10  # SNPs in a linkage block
CHROMOSOMES = 22
_CHUNK = 400 * BLOCK
_PRECISION = 8  # bits in a probability


@dataclass(frozen=True)
class Population:
    """People whose class follows a logistic model of a few SNPs. Each `sample` draws new people from it."""

    snps: int
    causal: int = 10  # SNPs with an effect of their own
    effect: float = 0.7  # log odds for each copy of a causal allele
    linkage: float = 0.0  # the correlation of neighbouring SNPs in a block
    pairs: int = 0  # pure interactions, whose SNPs have no effect alone
    pair_effect: float = 1.6  # log odds between the two halves of a pair's chequerboard
    missing: float = 0.0  # the fraction of calls that fail
    classes: int = 2
    seed: int = 1

    def sample(self, samples: int, seed: int = 0) -> Study:
        """Equal classes, drawn as a case-control study draws them. Genotypes are made 64 people at a time, as bits."""
        random = np.random.default_rng([self.seed, seed, 1])
        blocks = np.unique(self._causal // BLOCK)
        decisive = (blocks[:, None] * BLOCK + np.arange(BLOCK)).ravel()
        calls, labels = self._recruit(samples, decisive, random)

        words = -(-samples // 64)
        planes = np.empty((2, words, len(self._frequencies)), np.uint64)
        for chunk in self._chunks():
            planes[:, :, chunk] = self._draw(self._frequencies[chunk], words, random)
        planes[:, :, decisive] = Genotypes.from_calls(calls).planes
        planes &= pack_bits(np.ones(samples, bool))[:, None]
        if self.missing:
            for chunk in self._chunks():
                planes[:, :, chunk] &= ~_bits(np.full(len(self._frequencies[chunk]), self.missing), words, random)

        markers = self._markers()
        names = ("control", "case") if self.classes == 2 else tuple(f"type {n + 1}" for n in range(self.classes))
        return Study(
            samples=tuple(f"person{seed}-{number + 1}" for number in range(samples)),
            markers=markers,
            labels=labels,
            classes=names,
            genotypes=Genotypes(np.ascontiguousarray(planes[:, :, : self.snps]), samples),
            notes=("This study is simulated.",),
            causal=tuple(markers.ids[snp] for snp in np.sort(self._causal)),
        )

    def log_odds(self, calls: np.ndarray) -> np.ndarray:
        """The true score of each class, float[samples, classes], from calls of the causal SNPs in `_causal`'s order."""
        random = np.random.default_rng([self.seed, 2])
        scores = np.zeros((calls.shape[1], self.classes))
        for index, snp in enumerate(self._causal[: self.causal]):
            copies = calls[index] - 2 * self._frequencies[snp]
            scores[:, -1 - index % self.classes] += random.choice([-self.effect, self.effect]) * copies
        for index, pair in enumerate(calls[self.causal :].reshape(self.pairs, 2, calls.shape[1])):
            scores[:, -1 - index % self.classes] += self.pair_effect * (((pair[0] == 1) ^ (pair[1] == 1)) - 0.5)
        return scores

    @cached_property
    def _causal(self) -> np.ndarray:
        """The SNPs with effects of their own, then the pairs. They are in different blocks, where there are enough."""
        random = np.random.default_rng([self.seed, 3])
        count = self.causal + 2 * self.pairs
        if count > self.snps // BLOCK:
            return random.choice(self.snps, count, replace=False)
        return random.choice(self.snps // BLOCK, count, replace=False) * BLOCK + random.integers(BLOCK, size=count)

    @cached_property
    def _frequencies(self) -> np.ndarray:
        """The counted allele's frequency, padded to whole blocks. Linked SNPs share one, or could not correlate."""
        random = np.random.default_rng([self.seed, 4])
        frequencies = random.uniform(0.05, 0.5, (-(-self.snps // BLOCK), BLOCK))
        frequencies.ravel()[self._causal] = random.uniform(0.15, 0.5, len(self._causal))
        # Half of all people are then heterozygous, so neither SNP of a chequerboard has an effect alone.
        frequencies.ravel()[self._causal[self.causal :]] = 0.5
        if self.linkage:
            frequencies[self._causal // BLOCK, 0] = frequencies.ravel()[self._causal]
            frequencies[:] = frequencies[:, :1]
        return frequencies.ravel()

    def _chunks(self) -> Iterator[slice]:
        return (slice(first, first + _CHUNK) for first in range(0, self.snps, _CHUNK))

    def _draw(self, frequencies: np.ndarray, words: int, random: np.random.Generator) -> np.ndarray:
        """Bit planes from two haplotypes per person. Along a block, each allele repeats the last or is drawn afresh."""
        alleles = _bits(frequencies, 2 * words, random)
        for offset in range(1, BLOCK if self.linkage else 0):
            repeats = _bits(np.full(len(frequencies) // BLOCK, self.linkage), 2 * words, random)
            alleles[:, offset::BLOCK] = repeats & alleles[:, offset - 1 :: BLOCK] | ~repeats & alleles[:, offset::BLOCK]
        return np.stack([~(alleles[:words] & alleles[words:]), alleles[:words] | alleles[words:]])

    def _recruit(self, samples: int, snps: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Draw people, at the SNPs that bear on their class, until every class is full."""
        labels = random.permutation(np.arange(samples, dtype=np.int32) % self.classes)
        calls = np.zeros((len(snps), samples), np.int8)
        waiting = np.ones(samples, bool)
        while waiting.any():
            words = samples // 32 + 1
            people = Genotypes(self._draw(self._frequencies[snps], words, random), 64 * words).calls()
            scores = self.log_odds(people[np.searchsorted(snps, self._causal)])
            drawn = np.argmax(scores + random.gumbel(size=scores.shape), axis=1)
            for label in range(self.classes):
                vacancies, willing = np.flatnonzero(waiting & (labels == label)), np.flatnonzero(drawn == label)
                calls[:, vacancies[: len(willing)]] = people[:, willing[: len(vacancies)]]
                waiting[vacancies[: len(willing)]] = False
        return calls, labels

    def _markers(self) -> Markers:
        each = -(-self.snps // CHROMOSOMES // BLOCK) * BLOCK
        names = [str(number + 1) for number in range(CHROMOSOMES)]
        return Markers(
            ids=tuple(f"snp{number + 1}" for number in range(self.snps)),
            counted=("G",) * self.snps,
            other=("A",) * self.snps,
            chromosomes=tuple(name for name in names for _ in range(each))[: self.snps],
            positions=(np.arange(self.snps) % each + 1) * 10_000,
        )


def _bits(chances: np.ndarray, words: int, random: np.random.Generator) -> np.ndarray:
    """uint64[words, len(chances)] whose bits are set with each column's chance, rounded to `_PRECISION` binary digits.

    From the last digit to the first, a fair bit is ORed in for a 1 and ANDed in for a 0, which halves the chance so far
    and adds half the digit.
    """
    digits = np.clip(np.rint(chances * 2**_PRECISION), 1, 2**_PRECISION - 1).astype(np.uint64)
    bits = np.zeros((words, len(chances)), np.uint64)
    for digit in range(_PRECISION):
        fair = random.bit_generator.random_raw(bits.shape)
        bits = bits & fair | (bits | fair) & -(digits >> np.uint64(digit) & np.uint64(1))
    return bits
