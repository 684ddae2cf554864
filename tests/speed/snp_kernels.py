"""The SNP filters, the subset scorer and the searches, each beside its peer.

    python -m tests.speed.snp_kernels [cmim] [pairs] [scorer] [searches] [relieff] [threads]

`relieff` needs the fast-select package, which takes minutes. `threads` needs two idle cores.
"""

import sys
import time
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
from bed_reader import to_bed
from scipy.stats import spearmanr
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import SVC

from motifnest.engine.runtime.tasks import threads
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.filters.cmim import cmim
from motifnest.engine.snps.filters.pairs import pair_scan
from motifnest.engine.snps.filters.relieff import relieff
from motifnest.engine.snps.models.genotype_features import paper_code
from motifnest.engine.snps.searches.baco import baco
from motifnest.engine.snps.searches.bga import bga
from motifnest.engine.snps.searches.bpso import bpso
from motifnest.engine.snps.searches.cuckoo import bcs, ibcs
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.scorer import SubsetScorer
from tests.speed.measure import cpu_seconds, print_table, run_program

# A process of its own, so that its peak memory is the job's.


class ScikitScorer:
    """The wrapper that a user would write, with the same folds and gamma."""

    def __init__(self, features, labels, folds):
        self.features, self.labels, self.folds, self.snps = features, labels, PredefinedSplit(folds), features.shape[1]

    def accuracies(self, subsets, progress=None):
        tables = (self.features[:, subset].reshape(len(self.labels), -1) for subset in subsets)
        machines = ((SVC(gamma=1 / table.var(axis=0).sum()), table) for table in tables)
        return np.array([cross_val_score(*each, self.labels, cv=self.folds).mean() for each in machines])


def row(job, ours, peer, theirs, note=""):
    return {"Job": job, "CPU s": ours, "Peer": peer, "Peer's CPU s": theirs, "Speed-up": theirs / ours, "Note": note}


@cache
def study(samples=567, snps=250_000, missing=0.01):
    return Population(snps, missing=missing).sample(samples)


@cache
def pool(samples=567):
    """The 500 SNPs that CMIM keeps, in the paper's coding and as dosages, with the labels and four folds."""
    data = study(samples, 250_000 if samples == 567 else 20_000)
    snps, _ = cmim(data.genotypes, data.labels, 500, missing_as_state=True)
    dosages = data.genotypes.calls(snps).T.clip(0).astype(np.float32)
    return {"two bits": paper_code(data.genotypes, snps), "dosages": dosages}, data.labels, np.arange(samples) % 4


def subsets(count):
    return np.random.default_rng(1).permuted(np.tile(np.arange(500) < 50, (count, 1)), axis=1)


def plink(data, folder, *flags, repeats=1):
    calls = data.genotypes.calls()
    samples = {"pheno": data.labels + 1, "sex": [1] * len(data.labels)}
    snps = {"chromosome": ["1"] * len(calls), "sid": list(map(str, range(len(calls))))}
    to_bed(f"{folder}/in.bed", np.where(calls < 0, np.int8(-127), calls).T, properties=samples | snps, num_threads=1)
    command = ["plink1.9", "--bfile", "in", "--out", "out", "--threads", 1, "--memory", 1000, *flags]
    return min(run_program(*command, cwd=folder)[0] for _ in range(repeats))


def filtering():
    data = study()
    calls = data.genotypes.calls()
    ours, _ = cpu_seconds(lambda: cmim(Genotypes.from_calls(calls), data.labels, 500, missing_as_state=True), 3)
    with TemporaryDirectory() as folder:
        theirs = plink(data, folder, "--assoc", repeats=3)
    yield row("Packing and CMIM, 567 x 250,000 to 500", ours, "plink1.9 --assoc", theirs)


def pairs():
    for missing in 0, 0.02:
        data = study(1200, 5000, missing)
        ours, found = cpu_seconds(lambda data=data: pair_scan(data.genotypes, data.labels), 3)
        with TemporaryDirectory() as folder:
            theirs = plink(data, folder, "--fast-epistasis", "boost", "--epi1", 1e-4)
            table = np.loadtxt(f"{folder}/out.epi.cc", skiprows=1)
        best = table[np.argsort(-table[:, 4])[:100]][:, [1, 3]]
        shared = len(set(map(tuple, best)) & set(map(tuple, found.snps)))
        job = f"Pair scan, 1,200 x 5,000, {missing:.0%} missing"
        yield row(job, ours, "plink1.9 --fast-epistasis boost", theirs, f"{shared} of its best 100 pairs")


def scorer():
    for samples, coding, count in (567, "two bits", 25), (567, "dosages", 25), (5000, "two bits", 1):
        codings, labels, folds = pool(samples)
        ours, theirs = (kind(codings[coding], labels, folds).accuracies for kind in (SubsetScorer, ScikitScorer))
        seconds, accuracies = cpu_seconds(lambda score=ours: score(subsets(25)), 3)
        peer_seconds, expected = cpu_seconds(lambda score=theirs, count=count: score(subsets(count)))
        note = f"accuracies differ by at most {np.abs(accuracies[:count] - expected).max():.4f}"
        job = f"One subset of 50 SNPs, {samples:,} samples, {coding}"
        yield row(job, seconds / 25, "SVC, 4 folds", peer_seconds / count, note)


def searches():
    codings, labels, folds = pool()
    ours, theirs = (kind(codings["two bits"], labels, folds) for kind in (SubsetScorer, ScikitScorer))
    for search in ibcs, bcs, bpso, baco, bga:
        seconds, found = cpu_seconds(lambda search=search: search(ours, SearchPlan()))
        peer_seconds, _ = cpu_seconds(lambda search=search: search(theirs, SearchPlan(generations=2)))
        note = f"F {found.fitness[-1]:.3f} with {len(found.chosen)} SNPs"
        yield row(f"{search.__name__}, one evaluation", seconds / 2500, "the same around SVC", peer_seconds / 50, note)


def relief():
    from fast_select import ReliefF

    data = study(missing=0)
    calls = data.genotypes.calls()
    ours, scores = cpu_seconds(lambda: relieff(Genotypes.from_calls(calls), data.labels), 2)
    table = np.ascontiguousarray(calls.T, np.float32)
    peer = ReliefF(n_neighbors=10, backend="cpu", n_jobs=1).fit(table[:, :50].copy(), data.labels)
    theirs, _ = cpu_seconds(lambda: peer.fit(table, data.labels))
    expected = peer.feature_importances_
    note = (
        f"weights within {np.abs(scores - expected).max():.0e}, rank correlation {spearmanr(scores, expected)[0]:.5f}"
    )
    yield row("Packing and ReliefF, 567 x 250,000", ours, "fast-select", theirs, note)


def two_threads():
    data = study(1200, 15_000)
    pair_scan(data.genotypes, data.labels, snps=np.arange(10))
    seconds, found = {}, {}
    for count in 1, 2:
        with threads(count):
            start = time.perf_counter()
            found[count] = pair_scan(data.genotypes, data.labels)
            seconds[count] = time.perf_counter() - start
    note = "wall time; " + ("identical" if np.array_equal(found[1].snps, found[2].snps) else "DIFFERENT")
    yield row("Pair scan, 1,200 x 15,000, two threads", seconds[2], "one thread", seconds[1], note)


BENCHMARKS = {
    "cmim": filtering,
    "pairs": pairs,
    "scorer": scorer,
    "searches": searches,
    "relieff": relief,
    "threads": two_threads,
}

if __name__ == "__main__":
    print_table([line for name in sys.argv[1:] or BENCHMARKS for line in BENCHMARKS[name]()])
