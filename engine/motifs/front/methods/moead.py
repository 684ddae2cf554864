"""pymoo's MOEA/D (Zhang and Li 2007), in its form that scores a generation at once."""

from pymoo.algorithms.moo.moead import ParallelMOEAD
from pymoo.decomposition.tchebicheff import Tchebicheff

from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.pymoo_bridge import directions, run, whole_number_operators
from motifnest.engine.motifs.front.settings import FrontSettings


def search(problem: Problem, settings: FrontSettings) -> Search:
    weights = directions(problem.population)
    first = problem.random_habitats(len(weights))
    return run(problem, ParallelMOEAD(weights, decomposition=Tchebicheff(), sampling=first, **whole_number_operators()))
