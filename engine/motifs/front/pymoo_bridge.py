"""The shared objectives as a pymoo problem."""

import math
from typing import Any

import numpy as np
import pymoo.core.problem
from pymoo.core.termination import NoTermination
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.util.ref_dirs import get_reference_directions

from motifnest.engine.motifs.front.problem import Problem, Search


class Minimised(pymoo.core.problem.Problem):
    def __init__(self, problem: Problem) -> None:
        super().__init__(n_var=problem.genes, n_obj=3, xl=problem.lowest, xu=problem.highest)
        self.score = problem.score

    def _evaluate(self, genes: np.ndarray, out: dict[str, Any], **_: Any) -> None:
        out["F"] = -self.score(genes.astype(np.int64, order="C"))


def directions(population: int) -> np.ndarray:
    """The finest even grid of directions (Das and Dennis) that has no more of them than the population."""
    return get_reference_directions("das-dennis", 3, n_partitions=(math.isqrt(8 * population + 1) - 3) // 2)


def whole_number_operators() -> dict[str, Any]:
    """Simulated binary crossover and polynomial mutation, as pymoo's manual sets them for integers."""
    rounded = {"prob": 1.0, "eta": 3.0, "vtype": float, "repair": RoundingRepair()}
    return {"crossover": SBX(**rounded), "mutation": PM(**rounded)}


def run(problem: Problem, algorithm: Any) -> Search:
    algorithm.setup(Minimised(problem), termination=NoTermination(), seed=int(problem.rng.integers(2**31)))
    while True:
        algorithm.next()
        yield -algorithm.pop.get("F")
