"""The time and memory of whole nested `classify` runs.

`python -m tests.speed.classify [time] [memory] [scaling]` runs the named tables, or all of them.
"""

import sys
import time

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from motifnest.engine.examples.studies import EXAMPLES
from motifnest.engine.runtime.codec import fingerprint
from motifnest.engine.runtime.tasks import threads
from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.job import classify
from motifnest.engine.snps.models.genotype_features import paper_code
from motifnest.engine.snps.settings import ClassifySettings
from tests.speed.measure import cpu_seconds, print_table, run_program

METHODS = ("auto", "cmim-ibcs")
ONE_RUN = """
from motifnest.engine.snps.job import classify
from motifnest.engine.snps.settings import ClassifySettings
from motifnest.engine.snps.data.simulate import Population
from tests.speed.measure import cpu_seconds
settings = ClassifySettings(method="{method}", folds=2 if {samples} > 10_000 else 10)
cpu_seconds(lambda: classify(Population({snps}, missing=0.01).sample({samples}), settings))
"""


def timing(study):
    """The unit is scikit-learn's 4-fold cross-validation of an SVC on one subset of 50 SNPs."""
    subset = paper_code(study.genotypes, np.arange(50)).reshape(len(study.samples), -1)
    unit, _ = cpu_seconds(lambda: cross_val_score(SVC(), subset, study.labels, cv=4), repeats=10)
    runs = [("567 x 250,000", method, study) for method in METHODS] + [("example", "auto", EXAMPLES["study"].load())]
    rows = []
    for name, method, data in runs:
        seconds, _ = cpu_seconds(lambda data=data, method=method: classify(data, ClassifySettings(method=method)))
        rows.append(
            {"study": name, "method": method, "CPU s": seconds, "scikit-learn evaluations": round(seconds / unit)}
        )
    print_table(rows)


def memory(_):
    """Each run is a process of its own, and includes starting and simulating."""
    rows = []
    for samples, snps, method in (567, 250_000, "cmim-ibcs"), (225, 1_000_000, "cmim-ibcs"), (20_000, 500_000, "auto"):
        seconds, megabytes = run_program(
            sys.executable, "-c", ONE_RUN.format(samples=samples, snps=snps, method=method)
        )
        rows.append(
            {"study": f"{samples:,} x {snps:,}", "method": method, "CPU s": seconds, "peak MB": round(megabytes)}
        )
    print_table(rows)


def scaling(study):
    rows = []
    for method in METHODS:
        seconds, results = [], set()
        for count in (1, 2):
            with threads(count), threadpool_limits(1):
                start = time.perf_counter()
                result = classify(study, ClassifySettings(method=method))
                seconds.append(time.perf_counter() - start)
            results.add(fingerprint(result))
        rows.append({"method": method, "two threads over one": seconds[0] / seconds[1], "identical": len(results) == 1})
    print_table(rows)


if __name__ == "__main__":
    for method in METHODS:
        classify(EXAMPLES["study"].load(), ClassifySettings(method=method, generations=2))
    large = Population(250_000, missing=0.01).sample(567)
    for name, table in {"time": timing, "memory": memory, "scaling": scaling}.items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            table(large)
