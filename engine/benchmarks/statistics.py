"""Intervals, mean ranks and paired tests over a table of scores: a row for each block, a column for each method.

The procedure is Demsar's (JMLR 7, 2006): ranks within blocks, Wilcoxon's signed-rank test, and Holm's correction.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

LEVEL = 0.05
# With fewer blocks, even a method that always wins cannot reach the level once all pairs are corrected for.
MIN_BLOCKS = 12


def half_interval(values: pd.Series) -> float:
    """Half the width of Student's 95% interval of the mean. NaN for a single value."""
    count = values.count()
    return float(stdtrit(count - 1, 1 - LEVEL / 2) * values.sem()) if count > 1 else np.nan


def blocks(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The paired table of a measure, for the methods that have it everywhere.

    Seeds on one data set are not independent evidence about other data, so they are averaged wherever there are
    enough sets. Otherwise each run is a block, and the tests speak of these sets alone.
    """
    index = ["set"] if scores["set"].nunique() >= MIN_BLOCKS else ["set", "seed"]
    return scores.pivot_table(measure, index, "method", sort=False).dropna(axis="columns")


def mean_ranks(table: pd.DataFrame) -> pd.Series:
    """Each method's mean rank, where the highest score ranks 1 and ties share."""
    return table.round(12).rank(axis="columns", ascending=False).mean()


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def signed_rank_p(differences: np.ndarray) -> float:
    """The exact two-sided p-value of Wilcoxon's test, ties included. Zero differences are dropped."""
    differences = differences.round(12)
    differences = differences[differences != 0]
    # Mid-ranks are whole once doubled, so the null distribution is a product of polynomials.
    ranks = np.rint(2 * pd.Series(np.abs(differences)).rank().to_numpy()).astype(int)
    null = np.zeros(ranks.sum() + 1)
    null[0] = 1.0
    for rank in ranks:
        null = (null + np.roll(null, rank)) / 2
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(1.0, 2 * float(null[: smaller + 1].sum()))


def paired_tests(table: pd.DataFrame, control: str | None = None) -> pd.DataFrame:
    """One method against each other one, or else all pairs, with Holm's correction over the table's rows."""
    pairs = [(control, other) for other in table if other != control] if control else combinations(table, 2)
    rows = []
    for first, second in pairs:
        differences = table[first] - table[second]
        wins, losses = int((differences > 1e-12).sum()), int((differences < -1e-12).sum())
        p_value = signed_rank_p(differences.to_numpy())
        rows.append((first, second, differences.mean(), half_interval(differences), wins, losses, p_value))
    tests = pd.DataFrame(rows, columns=["method", "against", "difference", "± 95%", "wins", "losses", "p"])
    tests["p (Holm)"] = holm(tests["p"].to_numpy(float))
    return tests
