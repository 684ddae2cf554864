"""ABBO/DE/GEN, MHABBO's single-objective forerunner by the same first author.

Our reading: it is MHABBO without what that paper adds, so with plain BBO's linear rates and one objective. That
objective is the product of the three, which is the volume that one motif dominates.
"""

from dataclasses import replace

import numpy as np

from motifnest.engine.motifs.front.biogeography import evolve
from motifnest.engine.motifs.front.methods.mhabbo_paper import OPERATORS
from motifnest.engine.motifs.front.problem import Problem, Search
from motifnest.engine.motifs.front.settings import FrontSettings


def linear_rates(size: int) -> tuple[np.ndarray, np.ndarray]:
    immigration = np.arange(1, size + 1) / size
    return immigration, 1 - immigration


def cost(scores: np.ndarray, _elites: int) -> np.ndarray:
    return 1 - scores.prod(axis=1)


def search(problem: Problem, settings: FrontSettings) -> Search:
    return evolve(problem, settings, replace(OPERATORS, rates=linear_rates, fitness=cost))
