"""The paper's proposed hybrid with NSGA-III, in our reading.

The paper's migration and mutation make the offspring. NSGA-III's survival, in place of elites, chooses among them and
their parents.
"""

import numpy as np
from pymoo.algorithms.moo.nsga3 import ReferenceDirectionSurvival
from pymoo.core.population import Population

from motifnest.engine.motifs.front.biogeography import adapted, duplicates, pareto_fitness, ranked
from motifnest.engine.motifs.front.methods.mhabbo_paper import migrate, mutate, rates
from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.pymoo_bridge import Minimised, directions
from motifnest.engine.motifs.front.settings import FrontSettings


def search(problem: Problem, settings: FrontSettings) -> Search:
    size = problem.population
    survival, minimised = ReferenceDirectionSurvival(directions(size)), Minimised(problem)
    immigration, emigration = rates(size)
    habitats = problem.random_habitats(size)
    scores = problem.score(habitats)
    while True:
        yield scores
        habitats, scores, cost = ranked(habitats, scores, pareto_fitness(scores, 0))
        offspring = habitats.copy()
        migration = adapted(cost, settings.k1, settings.k2)
        migrate(problem, offspring, migration * immigration, emigration, problem.evaluations / problem.budget)
        mutate(problem, offspring, adapted(cost, settings.k3, settings.k4), settings.c1)
        habitats = np.concatenate([habitats, offspring])
        repeats = size + np.flatnonzero(duplicates(habitats)[size:])
        habitats[repeats] = problem.random_habitats(len(repeats))
        scores = np.concatenate([scores, problem.score(habitats[size:])])
        everyone = Population.new(F=-scores)
        kept = survival.do(minimised, everyone, n_survive=size, random_state=problem.rng, return_indices=True)
        habitats, scores = habitats[kept], scores[kept]
