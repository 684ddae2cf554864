"""What every search is given and gives back, and the fitness that they share."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from motifnest.engine.runtime.tasks import Progress, part
from motifnest.engine.snps.searches.plan import SearchPlan


class Scorer(Protocol):
    snps: int

    def accuracies(self, subsets: np.ndarray, progress: Progress) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Search:
    """The fittest subset as indices into the pool, and the fittest so far after each generation."""

    chosen: np.ndarray
    fitness: np.ndarray
    accuracy: np.ndarray
    sizes: np.ndarray


class Trials:
    """Scores a search's generations, and remembers the fittest subset. Of two equally fit, the smaller is better."""

    def __init__(self, scorer: Scorer, plan: SearchPlan, progress: Progress) -> None:
        self.rng = np.random.default_rng(plan.seed)
        self.shape = (plan.population, scorer.snps)
        self.start_fraction = min(0.5, plan.start_size / scorer.snps)
        self.best = np.zeros(scorer.snps, bool)
        self._scorer, self._plan, self._progress = scorer, plan, progress
        self._record = (-np.inf, 0, 0.0)  # the fitness, minus the size, and the accuracy of the best
        self._history: list[tuple[float, int, float]] = []

    def random_subsets(self) -> np.ndarray:
        return self.rng.random(self.shape) < self.start_fraction

    def fitness(self, subsets: np.ndarray) -> np.ndarray:
        """Score one generation, bool[population, snps]. An empty subset is first given a random SNP, in place."""
        empty = np.flatnonzero(~subsets.any(axis=1))
        subsets[empty, self.rng.integers(self.shape[1], size=len(empty))] = True
        done, generations = len(self._history), self._plan.generations
        self._progress(done / generations, "Searching subsets")
        accuracy = self._scorer.accuracies(subsets, part(self._progress, done / generations, (done + 1) / generations))
        sizes, weight = subsets.sum(axis=1), self._plan.accuracy_weight
        fitness = weight * accuracy + (1 - weight) * (1 - sizes / self.shape[1])
        top = np.lexsort((sizes, -fitness))[0]
        if (record := (fitness[top], -sizes[top], accuracy[top])) > self._record:
            self._record, self.best = record, subsets[top].copy()
        self._history.append(self._record)
        return fitness

    def result(self) -> Search:
        fitness, sizes, accuracy = map(np.array, zip(*self._history, strict=True))
        return Search(np.flatnonzero(self.best), fitness, accuracy, -sizes)


def draw_bits(rng: np.random.Generator, positions: np.ndarray) -> np.ndarray:
    """Set each bit where the sigmoid of its position exceeds a uniform draw."""
    return 1 / (1 + np.exp(-positions)) > rng.random(positions.shape)


def saturation(snps: int) -> float:
    """The bound on a position, at which `draw_bits` still flips about one bit of a subset."""
    return float(np.log(max(snps, 8)))
