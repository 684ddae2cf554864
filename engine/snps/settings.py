"""The settings of the `classify` job, and its table of methods."""

from dataclasses import dataclass

from motifnest.engine.runtime.settings import Settings, setting
from motifnest.engine.snps.searches.plan import SearchPlan


@dataclass(frozen=True)
class Method:
    summary: str
    searches: bool = False  # whether it searches CMIM's pool with a population
    ranks: bool = False  # whether it keeps a given number of the best-ranked SNPs


METHODS = {
    "auto": Method("A filter, panel size, pruning and classifier chosen in the training data"),
    "cmim-ibcs": Method("CMIM, then improved binary cuckoo search (reconstructed)", searches=True),
    "cmim-bcs": Method("CMIM, then plain binary cuckoo search", searches=True),
    "cmim-bpso": Method("CMIM, then binary particle swarm optimisation", searches=True),
    "cmim-baco": Method("CMIM, then binary ant colony optimisation", searches=True),
    "cmim-bga": Method("CMIM, then a binary genetic algorithm", searches=True),
    "cmim-rfe": Method("CMIM, then recursive elimination by a linear SVM's weights", ranks=True),
    "relieff": Method("The best SNPs by ReliefF, which compares neighbours", ranks=True),
    "cbfs": Method("The best SNPs by clearness, their classes' separation", ranks=True),
    "rfs": Method("The best SNPs by R-value, their classes' overlap", ranks=True),
    "lasso": Method("Logistic regression with an L1 penalty, tuned by cross-validation"),
}
CLASSIFIERS = {
    "svm": "an SVM with an RBF kernel",
    "linear-svm": "a linear SVM",
    "logistic": "logistic regression",
    "knn": "k nearest neighbours",
    "naive-bayes": "naive Bayes",
    "random-forest": "a random forest",
}
SEARCHES = tuple(name for name, method in METHODS.items() if method.searches)
RANKINGS = tuple(name for name, method in METHODS.items() if method.ranks)


@dataclass(frozen=True, kw_only=True)
class ClassifySettings(Settings):
    """The settings of `classify`. Each keyword is a flag of the command, and is checked when the settings are made."""

    method: str = setting(
        "auto", "Method", "How the SNPs are chosen. cmim-ibcs is the paper's.", choices=METHODS, expert=False
    )
    classifier: str = setting(
        "default",
        "Classifier",
        "By default auto chooses one, and the paper's methods use an SVM with an RBF kernel.",
        choices=("default", *CLASSIFIERS),
        methods=("auto", *SEARCHES, *RANKINGS),
    )
    folds: int = setting(
        10, "Folds", "Each fold is held out in turn, and the whole method is rerun on the rest.", between=(2, 20)
    )
    permutations: int = setting(
        0,
        "Permutations",
        "Reruns of the whole pipeline on shuffled labels. 99 can give a p-value of 0.01.",
        between=(0, 10_000),
    )
    max_missing: float = setting(
        0.5,
        "Maximum missing rate",
        "A SNP that is missing in a larger fraction of samples is left out.",
        between=(0, 1),
    )
    min_frequency: float = setting(
        0.01, "Minimum minor allele frequency", "A SNP with a rarer minor allele is left out.", between=(0, 0.5)
    )
    hardy_weinberg: float = setting(
        0.0,
        "Hardy-Weinberg p-value",
        "A SNP whose p-value is below this in every class is left out. 0 keeps all; 1e-6 is usual in one population.",
        between=(0, 0.05),
    )
    pair_snps: int = setting(
        10_000,
        "SNPs in a full pair scan",
        "Every pair is tested up to this many SNPs, and a screened set above it. 0 tests no pairs.",
        between=(0, 1_000_000),
        methods=("auto",),
    )
    pool: int = setting(
        0,
        "SNPs kept by CMIM",
        "0 follows the paper: 500, or 1,000 from a million SNPs.",
        between=(0, 5_000),
        methods=(*SEARCHES, "cmim-rfe"),
    )
    panel: int = setting(50, "SNPs in the panel", "How many SNPs are kept.", between=(1, 5_000), methods=RANKINGS)
    objective: str = setting(
        "weighted",
        "Objective",
        "weighted is the paper's F, which also rewards a small panel; accuracy is accuracy alone.",
        choices=("weighted", "accuracy"),
        methods=SEARCHES,
    )
    accuracy_weight: float = setting(
        SearchPlan.accuracy_weight,
        "Weight of accuracy",
        "The a in F = a * accuracy + (1 - a) * (1 - P/N).",
        between=(0, 1),
        methods=SEARCHES,
    )
    population: int = setting(
        25, "Population", "Nests, particles, ants or chromosomes.", between=(4, 500), methods=SEARCHES
    )
    generations: int = setting(100, "Generations", "Rounds of the search.", between=(1, 5_000), methods=SEARCHES)


def pool_size(settings: ClassifySettings, snps: int) -> int:
    """How many SNPs CMIM keeps for the paper's methods. The default is the paper's Table 3."""
    return min(snps, settings.pool or (1000 if snps >= 1_000_000 else 500))
