"""Binary particle swarm optimisation (Kennedy and Eberhart 1997): a velocity is the log odds of setting a bit."""

import numpy as np

from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.search import Scorer, Search, Trials, draw_bits, saturation

ATTRACTION = 2.0  # of a particle's own best, and of the swarm's


def bpso(scorer: Scorer, plan: SearchPlan, progress: Progress = silent) -> Search:
    trials = Trials(scorer, plan, progress)
    rng, bound = trials.rng, saturation(scorer.snps)
    particles = trials.random_subsets()
    own_fitness = trials.fitness(particles)
    own_best = particles.copy()
    velocities = np.full(trials.shape, np.log(trials.start_fraction / (1 - trials.start_fraction)))
    for _ in range(plan.generations - 1):
        here = particles.astype(float)
        own, social = rng.uniform(0, ATTRACTION, (2, *trials.shape))
        velocities = (velocities + own * (own_best - here) + social * (trials.best - here)).clip(-bound, bound)
        particles = draw_bits(rng, velocities)
        fitness = trials.fitness(particles)
        better = fitness > own_fitness
        own_best[better], own_fitness[better] = particles[better], fitness[better]
    return trials.result()
