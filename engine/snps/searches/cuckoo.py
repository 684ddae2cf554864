"""Binary cuckoo search (Rodrigues et al. 2013), and Phogat and Kumar's improved form, IBCS.

IBCS is a reconstruction from its paper's prose. It differs from the plain search in a step size that shrinks, from
long flights that explore to short ones that refine.
"""

import math

import numpy as np

from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.search import Scorer, Search, Trials, draw_bits, saturation

ABANDONED = 0.25  # the fraction of nests whose hosts find the egg
FIRST_STEP, LAST_STEP = 1.0, 0.1
FIXED_STEP = 1.0


def ibcs(scorer: Scorer, plan: SearchPlan, progress: Progress = silent) -> Search:
    return _cuckoo_search(Trials(scorer, plan, progress), np.geomspace(FIRST_STEP, LAST_STEP, plan.generations - 1))


def bcs(scorer: Scorer, plan: SearchPlan, progress: Progress = silent) -> Search:
    return _cuckoo_search(Trials(scorer, plan, progress), np.full(plan.generations - 1, FIXED_STEP))


def levy_steps(rng: np.random.Generator, shape: int | tuple[int, ...], beta: float = 1.5) -> np.ndarray:
    """Steps whose tails fall as length^-beta, by Mantegna's algorithm. beta lies between 0 and 2."""
    ratio = math.gamma(1 + beta) * math.sin(math.pi * beta / 2) / math.gamma((1 + beta) / 2)
    sigma = (ratio / (beta * 2 ** ((beta - 1) / 2))) ** (1 / beta)
    return sigma * rng.standard_normal(shape) / np.abs(rng.standard_normal(shape)) ** (1 / beta)


def _cuckoo_search(trials: Trials, step_sizes: np.ndarray) -> Search:
    rng, (population, snps) = trials.rng, trials.shape
    bound = saturation(snps)
    subsets = trials.random_subsets()
    fitness = trials.fitness(subsets)
    nests = np.where(subsets, bound, -bound)
    abandoned = int(ABANDONED * population)
    for step_size in step_sizes:
        ranking = np.argsort(-fitness, kind="stable")
        best, kept, lost = ranking[0], ranking[: population - abandoned], ranking[population - abandoned :]

        eggs = nests + step_size * levy_steps(rng, trials.shape) * (nests[best] - nests)
        one, other = rng.choice(kept, (2, abandoned))
        eggs[lost] = np.where(rng.random((abandoned, snps)) < 0.5, nests[one], nests[other])
        subsets = draw_bits(rng, eggs.clip(-bound, bound))
        laid = trials.fitness(subsets)

        hatched = laid >= fitness
        hatched[lost] = True
        nests[hatched], fitness[hatched] = np.where(subsets[hatched], bound, -bound), laid[hatched]
    return trials.result()
