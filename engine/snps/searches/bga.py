"""A binary genetic algorithm: tournaments of two, uniform crossover, bit-flip mutation, and one elite."""

import numpy as np

from motifnest.engine.runtime.tasks import Progress, silent
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.search import Scorer, Search, Trials

CROSSOVER = 0.9  # the fraction of children that have two parents


def bga(scorer: Scorer, plan: SearchPlan, progress: Progress = silent) -> Search:
    trials = Trials(scorer, plan, progress)
    rng = trials.rng
    parents = trials.random_subsets()
    fitness = trials.fitness(parents)
    for _ in range(plan.generations - 1):
        one, other = rng.integers(plan.population, size=(2, 2, plan.population))
        mothers, fathers = parents[np.where(fitness[one] >= fitness[other], one, other)]
        crossed = (rng.random(trials.shape) < 0.5) & (rng.random((plan.population, 1)) < CROSSOVER)
        children = np.where(crossed, fathers, mothers) ^ (rng.random(trials.shape) < 1 / scorer.snps)
        elite, elite_fitness = parents[fitness.argmax()], fitness.max()
        parents, fitness = children, trials.fitness(children)
        worst = fitness.argmin()
        parents[worst], fitness[worst] = elite, elite_fitness
    return trials.result()
