"""What a search is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SearchPlan:
    """Every search scores `population` subsets in each generation, so equal plans are equal budgets."""

    population: int = 25
    generations: int = 100
    accuracy_weight: float = 0.8  # a in F = a * accuracy + (1 - a) * (1 - P/N); 1 is plain accuracy
    start_size: int = 10  # the mean size of the first subsets, but at most half of the pool
    seed: int = 1
