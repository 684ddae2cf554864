"""DEPT (González-Álvarez and others 2010): differential evolution, rand/1/binomial, with Pareto tournaments.

Our reading of the tournament between a trial and its target: the one that fewer of the population dominate wins, then
the one that dominates more, then the one farther from its nearest neighbour.
"""

import numpy as np

from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.settings import FrontSettings


def search(problem: Problem, settings: FrontSettings) -> Search:
    size, rng = settings.rival_population, problem.rng
    rows = np.arange(size)
    population = problem.random_habitats(size)
    scores = problem.score(population)
    while True:
        yield scores
        others = (rows[:, None] + 1 + rng.random((size, size - 1)).argpartition(2)[:, :3]) % size
        base, plus, minus = population[others.T]
        mutants = np.rint(base + settings.dept_factor * (plus - minus)).clip(problem.lowest, problem.highest)
        crossed = rng.random(population.shape) < settings.dept_crossover
        crossed[rows, rng.integers(problem.genes, size=size)] = True
        trials = np.where(crossed, mutants, population).astype(np.int64)
        trial_scores = problem.score(trials)
        wins = (standing(trial_scores, scores) >= standing(scores, scores))[:, None]
        population, scores = np.where(wins, trials, population), np.where(wins, trial_scores, scores)


def standing(entrants: np.ndarray, population: np.ndarray) -> np.ndarray:
    """The tournament's three criteria as one number, for each entrant against all but the member in its own row."""
    leads = entrants.T[:, :, None] - population.T[:, None, :]
    others = ~np.eye(len(population), dtype=bool)
    ahead, behind = (leads > 0).any(axis=0) & others, (leads < 0).any(axis=0) & others
    nearest = (leads**2).sum(axis=0).min(axis=1, where=others, initial=3)  # squared, so at most 3
    return (ahead & ~behind).sum(axis=1) - len(population) * (behind & ~ahead).sum(axis=1) + nearest / 4
