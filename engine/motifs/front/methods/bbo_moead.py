"""The paper's proposed hybrid with MOEA/D, in our reading.

Each habitat serves one weighting of the objectives. It migrates and mutates among its neighbours, which are ranked
by that weighting, and its child replaces the neighbours that it beats on their own.
"""

import numpy as np

from motifnest.engine.motifs.front.biogeography import adapted, duplicates
from motifnest.engine.motifs.front.methods.mhabbo_paper import migrate, mutate, rates
from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.pymoo_bridge import directions
from motifnest.engine.motifs.front.settings import FrontSettings

NEIGHBOURS = 20  # as in pymoo's MOEA/D


def search(problem: Problem, settings: FrontSettings) -> Search:
    weights = directions(problem.population)
    neighbours = ((weights[:, None] - weights) ** 2).sum(axis=2).argsort(axis=1, kind="stable")[:, :NEIGHBOURS]
    immigration, emigration = rates(neighbours.shape[1])
    habitats = problem.random_habitats(len(weights))
    scores = problem.score(habitats)
    ideal = scores.max(axis=0)
    while True:
        yield scores.copy()
        children = habitats.copy()
        for own, near in enumerate(neighbours):
            cost = tchebycheff(scores[near], weights[own], ideal)
            order = cost.argsort(kind="stable")
            group, cost, is_own = habitats[near[order]], cost[order], order == 0
            migration = is_own * adapted(cost, settings.k1, settings.k2)
            migrate(problem, group, migration * immigration, emigration, problem.evaluations / problem.budget)
            mutate(problem, group, is_own * adapted(cost, settings.k3, settings.k4), settings.c1)
            children[own] = group[is_own][0]
        repeats = duplicates(np.concatenate([habitats, children]))[len(habitats) :]
        children[repeats] = problem.random_habitats(int(repeats.sum()))
        child_scores = problem.score(children)
        ideal = np.maximum(ideal, child_scores.max(axis=0))
        for own in problem.rng.permutation(len(weights)):
            near = neighbours[own]
            held = tchebycheff(scores[near], weights[near], ideal)
            beaten = near[tchebycheff(child_scores[own], weights[near], ideal) < held]
            habitats[beaten], scores[beaten] = children[own], child_scores[own]


def tchebycheff(scores: np.ndarray, weights: np.ndarray, ideal: np.ndarray) -> np.ndarray:
    """The greatest weighted shortfall from the best values seen."""
    return (weights * (ideal - scores)).max(axis=-1)
