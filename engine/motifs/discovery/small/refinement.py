"""Expectation maximisation in heats: many seeds are refined a little, and the best of them to the end."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from motifnest.engine.motifs.discovery.similarity import is_copy
from motifnest.engine.motifs.discovery.small.evidence import log_bayes_factor
from motifnest.engine.motifs.discovery.small.expectation import Expected, expect
from motifnest.engine.motifs.discovery.small.known import known_seeds
from motifnest.engine.motifs.discovery.small.maximisation import best_mirrors, maximise, maximise_known
from motifnest.engine.motifs.discovery.small.models import NEW, Models
from motifnest.engine.motifs.discovery.small.prior import Prior
from motifnest.engine.motifs.discovery.small.seeds import new_seeds
from motifnest.engine.motifs.discovery.small.windows import Windows
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.significance import LEVEL

HEATS = ((3, 24), (4, 12), (9, 12))  # steps of refinement, and how many motifs go on after them
KNOWN_HEAT = (3, 40)
FINALISTS = 6
SIGNIFICANT = -math.log(LEVEL)  # as a log Bayes factor

Maximiser = Callable[[Models, Expected, Prior], Models]


@dataclass(frozen=True, eq=False)
class Refinement:
    """Expectation maximisation on one set of windows. `tick` lets the job be cancelled."""

    windows: Windows
    prior: Prior
    state: np.ndarray
    tick: Callable[[], None]

    def new_motifs(self, rng: np.random.Generator) -> Models:
        """After the first heat, each motif also goes on as a palindrome."""
        models = self._refined(new_seeds(self.windows, self.prior, rng), maximise, *HEATS[0])
        if self.windows.both_strands and len(models):
            expected = expect(self.windows, self.prior, models)
            palindromes = maximise(models, expected, self.prior, best_mirrors(models, expected, self.prior))
            models = maximise(models, expected, self.prior).join(palindromes.best(len(palindromes)))
        for heat in HEATS[1:]:
            models = self._refined(models, maximise, *heat)
        return models

    def known_motifs(self, known: tuple[Motif, ...]) -> Models:
        models = known_seeds(self.windows, self.prior, known) if known else Models.starting([], self.prior)
        return self._refined(models, maximise_known, *KNOWN_HEAT)

    def refreshed(self, new: Models, known: Models) -> tuple[Models, Models]:
        """Motifs that were refined before some sites were erased, brought up to date."""
        return self._refined(new, maximise, 3, len(new)), self._refined(known, maximise_known, 1, len(known))

    def winner(self, new: Models, known: Models) -> tuple[Models, float]:
        """The motif with the greatest Bayes factor, and its logarithm."""
        finalists = new.best(FINALISTS).join(self._refined(known.best(FINALISTS), maximise_known, 2, 2))
        factors = [self._evidence(finalists.take([row])) for row in range(len(finalists))]
        if not factors:
            return finalists, -math.inf
        best, evidence = finalists.take([int(np.argmax(factors))]), max(factors)
        if best.guides[0] != NEW and evidence >= SIGNIFICANT:
            # Where the data can bear the motif alone, it also decides the motif's edges and columns.
            unguided = self._refined(best, maximise, 8, 1)
            alone, matrices = self._evidence(unguided), (best.matrix(0), unguided.matrix(0))
            if alone >= SIGNIFICANT and is_copy(*matrices, self.windows.both_strands):
                return unguided, max(evidence, alone)
        return best, evidence

    def _evidence(self, model: Models) -> float:
        return log_bayes_factor(self.windows, self.prior, model, self.state)

    def _refined(self, models: Models, maximiser: Maximiser, steps: int, survivors: int) -> Models:
        for _ in range(steps if len(models) else 0):
            self.tick()
            models = maximiser(models, expect(self.windows, self.prior, models), self.prior)
        return models.best(survivors)
