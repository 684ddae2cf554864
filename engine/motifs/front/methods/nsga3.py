"""pymoo's NSGA-III (Deb and Jain 2014)."""

from pymoo.algorithms.moo.nsga3 import NSGA3

from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.pymoo_bridge import directions, run, whole_number_operators
from motifnest.engine.motifs.front.settings import FrontSettings


def search(problem: Problem, settings: FrontSettings) -> Search:
    size = problem.population
    first = problem.random_habitats(size)
    return run(problem, NSGA3(directions(size), size, first, eliminate_duplicates=False, **whole_number_operators()))
