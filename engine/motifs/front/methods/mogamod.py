"""MOGAMOD (Kaya 2009): NSGA-II with binary tournaments and single-point crossover, as in Table 4.

Our reading of its mutation: one gene, the width or a start, moves left by one, moves right by one, or is drawn anew.
"""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.mutation import Mutation
from pymoo.operators.crossover.pntx import SinglePointCrossover

from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.pymoo_bridge import run
from motifnest.engine.motifs.front.settings import FrontSettings


class MoveOneGene(Mutation):
    def _do(self, problem: Any, parents: np.ndarray, *, random_state: np.random.Generator, **_: Any) -> np.ndarray:
        children, rows = parents.copy(), np.arange(len(parents))
        gene = random_state.integers(problem.n_var, size=len(rows))
        step = random_state.integers(-1, 2, size=len(rows))
        anew = random_state.integers(problem.xl[gene], problem.xu[gene] + 1)
        children[rows, gene] = np.where(step, children[rows, gene] + step, anew)
        return children.clip(problem.xl, problem.xu)


def search(problem: Problem, settings: FrontSettings) -> Search:
    algorithm = NSGA2(
        settings.rival_population,
        sampling=problem.random_habitats(settings.rival_population),
        crossover=SinglePointCrossover(prob=settings.mogamod_crossover),
        mutation=MoveOneGene(prob=settings.mogamod_mutation),
        eliminate_duplicates=False,
    )
    return run(problem, algorithm)
