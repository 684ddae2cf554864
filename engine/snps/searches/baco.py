"""Binary ant colony optimisation: each SNP has two nodes, taken and left, and every ant passes one of the two.

The graph is that of Kashef and Nezamabadi-pour (2013). The pheromone follows the max-min ant system: only the best
tour lays any, and a floor keeps every node within reach. The two nodes' pheromone sums to one, so one number a SNP
holds both, and is the chance that an ant takes it.
"""

import numpy as np

from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.search import Scorer, Search, Trials, saturation

EVAPORATION = 0.1


def baco(scorer: Scorer, plan: SearchPlan, progress: Progress = silent) -> Search:
    trials = Trials(scorer, plan, progress)
    floor = np.exp(-saturation(scorer.snps))
    pheromone = np.full(scorer.snps, trials.start_fraction)
    for _ in range(plan.generations):
        trials.fitness(trials.rng.random(trials.shape) < pheromone)
        pheromone = ((1 - EVAPORATION) * pheromone + EVAPORATION * trials.best).clip(floor, 1 - floor)
    return trials.result()
