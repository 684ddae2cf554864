"""What every method searches with: the text, a budget of evaluations, an archive and a generator of its own."""

from collections.abc import Iterator

import numpy as np

from motifnest.engine.motifs.front.objectives import Archive, score
from motifnest.engine.motifs.front.settings import WIDEST
from motifnest.engine.motifs.front.tally import new_tally
from motifnest.engine.motifs.front.text import Text

# A search yields float64[habitats, 3] a generation: width / 60, support / sequences and similarity.
Search = Iterator[np.ndarray]


class Problem:
    """One task's state. Its front is that of all that it evaluated, whatever the method keeps."""

    def __init__(self, text: Text, population: int, generations: int, state: np.ndarray) -> None:
        self.text, self.population, self.state = text, population, state
        self.rng = np.random.default_rng(state)
        self.budget = population * (generations + 1)
        self.evaluations = 0
        self.genes = len(text.bounds)
        cells = (WIDEST + 1, self.genes)
        self.archive = Archive(np.zeros(cells, np.int32), np.zeros((*cells, self.genes), np.int32))
        self.tally = new_tally(self.genes - 1, len(text.windows))
        self.lowest = np.append(text.min_width, text.bounds[:-1])
        self.highest = np.maximum(self.lowest, np.append(text.max_width, text.bounds[1:] - 1 - text.min_width))

    def random_habitats(self, count: int) -> np.ndarray:
        """A random width, and in each sequence a random start that leaves room for it."""
        draws = self.rng.random((count, self.genes))
        habitats = np.empty((count, self.genes), np.int64)
        habitats[:, 0] = self.text.min_width + draws[:, 0] * (self.text.max_width - self.text.min_width + 1)
        starts = np.maximum(1, self.text.bounds[1:] - self.lowest[1:] - habitats[:, :1])
        habitats[:, 1:] = self.lowest[1:] + draws[:, 1:] * starts
        return habitats

    def score(self, habitats: np.ndarray) -> np.ndarray:
        """Clamp the habitats in place, and give their objective values. Those past the budget score zeros."""
        scores = np.zeros((len(habitats), 3))
        allowed = habitats[: self.budget - self.evaluations]
        score(self.text, self.archive, self.tally, np.empty(self.genes, np.int64), allowed, scores)
        self.evaluations += len(allowed)
        return scores
