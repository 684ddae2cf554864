"""What the tables of both kinds of benchmark share."""

from dataclasses import dataclass

import pandas as pd

from motifnest.engine.benchmarks.statistics import MIN_BLOCKS, blocks, half_interval, mean_ranks, paired_tests

PUBLISHED = "published"
MEASURED = "measured here"
INTERVAL = "± 95%"


@dataclass(frozen=True, eq=False)
class BenchmarkTable:
    """The figures behind one table of a benchmark, which can be saved as files of their own."""

    name: str  # of its files
    title: str
    caption: str
    rows: pd.DataFrame


def over_seeds(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Each method's mean over the sets, with the interval that its seeds give."""
    means = runs.groupby(["method", "seed"], sort=False)[measure].mean().groupby("method", sort=False)
    return pd.DataFrame({measure: means.mean(), INTERVAL: means.agg(half_interval)}).dropna(subset=measure)


def standing(runs: pd.DataFrame, measure: str, control: str) -> pd.DataFrame:
    """Each method's mean rank, and its test against a control that was named before the run."""
    paired = blocks(runs, measure)
    table = mean_ranks(paired).to_frame("mean rank")
    if control in paired and len(paired.columns) > 1:
        table[f"p against {control}"] = paired_tests(paired, control).set_index("against")["p (Holm)"]
    return table


def cpu_time(runs: pd.DataFrame) -> pd.Series:
    return runs.groupby("method", sort=False)["seconds"].mean().rename("CPU s")


def sets_run(runs: pd.DataFrame) -> pd.Series:
    """How many data sets each method has, since one may refuse a set, and an import may cover a few."""
    return runs.groupby("method", sort=False)["set"].nunique().rename("sets")


def leader(overview: pd.DataFrame, measure: str) -> str:
    """The best method among those that have the measure on the most data sets."""
    return str(overview.dropna(subset=measure).sort_values(["sets", measure], ascending=False).index[0])


def by_set(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    return runs.pivot_table(measure, "method", "set", sort=False).rename_axis(columns=None)


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """A table indexed by method, with that as its first column and no empty one."""
    return table.dropna(axis="columns", how="all").rename_axis("method").reset_index()


def all_pairs(runs: pd.DataFrame, measure: str) -> BenchmarkTable:
    caption = f"Exact Wilcoxon signed-rank tests of {measure}, with Holm's correction over all pairs. {pairing(runs)}"
    return BenchmarkTable(
        f"tests-{measure.lower()}", "Every pair of methods", caption, paired_tests(blocks(runs, measure))
    )


def pairing(runs: pd.DataFrame) -> str:
    if runs["set"].nunique() >= MIN_BLOCKS:
        return "Ranks and tests pair the methods by data set, with seeds averaged."
    return "Ranks and tests pair the methods by data set and seed, so they speak of these data sets alone."
