"""How often a label that follows only family, ancestry, sex or duplicates passes as a finding about SNPs.

`python -m tests.speed.false_findings [RUNS] [SET...]`. The job sees the genotypes and the label, and no other column.
A run passes if it beats chance and `explained_by` is empty.
"""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.snps.data.study import Covariate
from motifnest.engine.snps.job import classify, regress
from motifnest.engine.snps.settings import ClassifySettings, RegressSettings
from tests.speed.measure import DATA, print_table

# What a label follows in each set: a column of its traits, or so many clusters of its genotypes.
SOURCES = {
    "mice": {"family": "sibship", "sex": "sex"},
    "wheat": {"family": 120, "ancestry": 6},
    "cattle": {"family": 120, "ancestry": "breed"},
    "hapmap3": {"ancestry": "population"},
    "chinook": {"ancestry": "collection"},
    "asthma": {},
}
SEEDS = {"cattle": 10}  # the check for missed ancestry was developed on other labels
POLYGENIC = ("cattle",)
DUPLICATED = ("wheat", "asthma")


def null_outcome(groups, run, random):
    """In turn: a class drawn with each group's own probability, a coin toss for each group, and a measured trait."""
    count = groups.max() + 1
    if run % 3 == 2:
        return random.normal(size=count)[groups] + random.normal(size=len(groups))
    while True:
        chances = random.uniform(0.1, 0.9, count) if run % 3 == 0 else random.integers(2, size=count)
        labels = (random.random(len(groups)) < chances[groups]).astype(np.int32)
        if 0.15 < labels.mean() < 0.85:
            return labels


def real_outcome(calls, groups, run, random, snps=5):
    """Some common SNPs, the groups and noise, as 2 to 1 to 2 in variance. Two runs in three cut it at the median."""
    common = np.flatnonzero(calls.std(axis=1) > 0.55)
    genetic = random.choice([-1, 1], snps) @ calls[random.choice(common, snps, replace=False)]
    shared = random.normal(0, 0.5**0.5, groups.max() + 1)[groups]
    trait = genetic / genetic.std() + shared + random.normal(size=len(groups))
    return trait if run % 3 == 2 else (trait > np.median(trait)).astype(np.int32)


def verdict(study, outcome, seed):
    if outcome.dtype.kind == "f":
        measured = replace(study, trait=Covariate("trait", outcome), labels=np.zeros(len(outcome), np.int32))
        result = regress(measured, RegressSettings(seed=seed))
    else:
        result = classify(replace(study, labels=outcome, classes=("control", "case")), ClassifySettings(seed=seed))
    return result.beats_chance, result.beats_chance and not result.explained_by


def rows(name, runs):
    folder, random = DATA / "genotypes" / name, np.random.default_rng(SEEDS.get(name, 8))
    study = replace(read_study(folder / f"{name}.bed", need_labels=False), classes=(), checks=(), label="")
    calls = study.genotypes.calls().clip(0).astype(np.float32)

    def row(follows: str, data, outcome: Callable, count: int):
        verdicts = [verdict(data, outcome(run), run) for run in range(count)]
        beat, passed = np.sum(verdicts, axis=0)
        return {"Set": name, "Label follows": follows, "Runs": count, "Beat chance": beat, "Pass": passed}

    for follows, source in SOURCES[name].items():
        if isinstance(source, int):
            groups = fcluster(linkage(calls.T, "ward"), source, "maxclust") - 1
        else:
            groups = pd.factorize(pd.read_csv(folder / "traits.tsv", sep="\t")[source])[0]
        yield row(follows, study, lambda run, groups=groups: null_outcome(groups, run, random), runs)
    if SOURCES[name]:
        yield row(f"5 SNPs and {follows}", study, lambda run: real_outcome(calls, groups, run, random), -(-runs // 3))
    if name in POLYGENIC:
        yield row(
            f"200 SNPs and {follows}", study, lambda run: real_outcome(calls, groups, run, random, 200), runs // 3
        )
    if name in DUPLICATED:
        twice = np.arange(len(study.samples)) // 2
        copies = replace(study, genotypes=study.genotypes.take_samples(twice))
        yield row("duplicates", copies, lambda run: null_outcome(twice, run, random), runs)


if __name__ == "__main__":
    count, *names = sys.argv[1:] or ["21"]
    print_table([row for name in names or SOURCES for row in rows(name, int(count))])
