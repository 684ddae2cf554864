"""Expectation maximisation in heats: many seeds are refined a little, and the best of them to the end."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motifnest.engine.motifs.discovery.similarity import is_copy
from motifnest.engine.motifs.discovery.small.direct_repeats import maximise_repeats, repeat_seeds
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

HEATS = ((2, 30), (1, 16), (3, 10), (7, 10))  # steps of refinement, and how many motifs go on after them
REPEAT_HEATS = ((2, 4), (5, 2))
KNOWN_HEAT = (2, 30)
ROUGH_MODELS = 10  # while more motifs than this are in a heat, its steps are rough
FINALISTS = 4
SIGNIFICANT = -math.log(LEVEL)  # as a log Bayes factor

Maximiser = Callable[[Models, Expected, Prior], Models]


class Pools(NamedTuple):
    """The refined motifs of each kind."""

    new: Models
    repeats: Models
    known: Models


@dataclass(frozen=True, eq=False)
class Refinement:
    """Expectation maximisation on one set of windows. `tick` lets the job be cancelled."""

    windows: Windows
    prior: Prior
    state: np.ndarray
    tick: Callable[[], None]

    def pools(self, known: tuple[Motif, ...], rng: np.random.Generator) -> Pools:
        new = self._new_motifs(rng)
        repeats = self._heats(repeat_seeds(new, self.prior), maximise_repeats, REPEAT_HEATS)
        guided = known_seeds(self.windows, self.prior, known) if known else Models.starting([], self.prior)
        return Pools(new, repeats, self._refined(guided, maximise_known, *KNOWN_HEAT))

    def _new_motifs(self, rng: np.random.Generator) -> Models:
        """After the first heats, each motif also goes on as a palindrome."""
        models = self._heats(new_seeds(self.windows, self.prior, rng), maximise, HEATS[:2])
        if self.windows.both_strands and len(models):
            expected = expect(self.windows, self.prior, models, rough=True)
            palindromes = maximise(models, expected, self.prior, best_mirrors(models, expected, self.prior))
            models = maximise(models, expected, self.prior).join(palindromes.best(len(palindromes)))
        return self._heats(models, maximise, HEATS[2:])

    def refreshed(self, pools: Pools) -> Pools:
        """Motifs that were refined before some sites were erased, brought up to date."""
        steps = zip(pools, (maximise, maximise_repeats, maximise_known), (2, 1, 1), strict=True)
        return Pools(*(self._refined(models, maximiser, count, len(models)) for models, maximiser, count in steps))

    def winner(self, pools: Pools, guess: bool) -> tuple[Models, float]:
        """The motif with the greatest Bayes factor, and its logarithm. A known one needs `guess` or significance."""
        finalists = pools.new.best(FINALISTS).join(pools.repeats.best(1))
        finalists = finalists.join(self._refined(pools.known.best(FINALISTS), maximise_known, 2, 2))
        factors = [self._evidence(finalists.take([row])) for row in range(len(finalists))]
        if not guess:
            factors = [
                f if g == NEW or f >= SIGNIFICANT else -math.inf for f, g in zip(factors, finalists.guides, strict=True)
            ]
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

    def _heats(self, models: Models, maximiser: Maximiser, heats: tuple[tuple[int, int], ...]) -> Models:
        for steps, survivors in heats:
            models = self._refined(models, maximiser, steps, survivors)
        return models

    def _refined(self, models: Models, maximiser: Maximiser, steps: int, survivors: int) -> Models:
        for _ in range(steps if len(models) else 0):
            self.tick()
            expected = expect(self.windows, self.prior, models, rough=len(models) > ROUGH_MODELS)
            models = maximiser(models, expected, self.prior)
        return models.best(survivors)
