"""What every method searches with: packed sequences, a budget of evaluations, an archive and its own generator."""

from collections.abc import Iterator

import numpy as np

from motifnest.engine.motifs.front.objectives import Archive, score
from motifnest.engine.motifs.front.packing import PackedSequences
from motifnest.engine.motifs.front.settings import WIDEST
from motifnest.engine.motifs.front.tally import new_tally

# A search yields float64[habitats, 3] per generation: width / 60, support / sequences and similarity.
Search = Iterator[np.ndarray]


class Problem:
    """One task's state. Its front is that of all that it evaluated, whatever the method keeps."""

    def __init__(self, packed: PackedSequences, population: int, generations: int, state: np.ndarray) -> None:
        self.packed, self.population, self.state = packed, population, state
        self.rng = np.random.default_rng(state)
        self.budget = population * (generations + 1)
        self.evaluations = 0
        self.genes = len(packed.bounds)
        cells = (WIDEST + 1, self.genes)
        self.archive = Archive(np.zeros(cells, np.int32), np.zeros((*cells, self.genes), np.int32))
        self.tally = new_tally(self.genes - 1, len(packed.windows))
        self.lowest = np.append(packed.min_width, packed.bounds[:-1])
        self.highest = np.maximum(self.lowest, np.append(packed.max_width, packed.bounds[1:] - 1 - packed.min_width))

    def random_habitats(self, count: int) -> np.ndarray:
        """A random width, and in each sequence a random start that leaves room for it."""
        draws = self.rng.random((count, self.genes))
        habitats = np.empty((count, self.genes), np.int64)
        habitats[:, 0] = self.packed.min_width + draws[:, 0] * (self.packed.max_width - self.packed.min_width + 1)
        starts = np.maximum(1, self.packed.bounds[1:] - self.lowest[1:] - habitats[:, :1])
        habitats[:, 1:] = self.lowest[1:] + draws[:, 1:] * starts
        return habitats

    def score(self, habitats: np.ndarray) -> np.ndarray:
        """Clamp the habitats in place, and give their objective values. Those past the budget score zeros."""
        scores = np.zeros((len(habitats), 3))
        allowed = habitats[: self.budget - self.evaluations]
        score(self.packed, self.archive, self.tally, np.empty(self.genes, np.int64), allowed, scores)
        self.evaluations += len(allowed)
        return scores
