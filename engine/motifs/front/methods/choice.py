"""The search of each method. Only the chosen one is imported, as some bring pymoo with them."""

from collections.abc import Callable, Iterator

import numpy as np

from motifnest.engine.motifs.front.problem import Problem
from motifnest.engine.motifs.front.settings import FrontSettings


def search_of(method: str) -> Callable[[Problem, FrontSettings], Iterator[np.ndarray]]:
    match method:
        case "mhabbo":
            from motifnest.engine.motifs.front.methods.mhabbo import search
        case "mhabbo-paper":
            from motifnest.engine.motifs.front.methods.mhabbo_paper import search
        case "dept":
            from motifnest.engine.motifs.front.methods.dept import search
        case "mogamod":
            from motifnest.engine.motifs.front.methods.mogamod import search
        case "abbo-de-gen":
            from motifnest.engine.motifs.front.methods.abbo_de_gen import search
        case "nsga3":
            from motifnest.engine.motifs.front.methods.nsga3 import search
        case "moead":
            from motifnest.engine.motifs.front.methods.moead import search
        case "bbo-nsga3":
            from motifnest.engine.motifs.front.methods.bbo_nsga3 import search
        case "bbo-moead":
            from motifnest.engine.motifs.front.methods.bbo_moead import search
        case "random":
            from motifnest.engine.motifs.front.methods.random_search import search
        case _:
            raise KeyError(method)
    return search
