"""Random search: what the budget buys with no method at all."""

from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.settings import FrontSettings


def search(problem: Problem, settings: FrontSettings) -> Search:
    while True:
        yield problem.score(problem.random_habitats(problem.population))
