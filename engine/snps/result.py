"""The result of the `classify` job. Every score in it is from samples that took no part in any choice."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from motifnest.engine.snps.models.model import Model

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Estimate:
    """A held-out figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The measures of the second of two classes, or the means over more classes, each against the rest."""

    auc: Estimate
    accuracy: Estimate
    balanced_accuracy: Estimate
    sensitivity: Estimate
    specificity: Estimate
    precision: Estimate
    f1: Estimate
    majority_rate: float  # the accuracy of always naming the largest class
    p_value: float  # of an AUC this high by chance
    confusion: np.ndarray  # int64[true class, predicted class]

    def measures(self) -> dict[str, Estimate]:
        """The estimates, under their names on screen."""
        return {
            "AUC": self.auc,
            "Accuracy": self.accuracy,
            "Balanced accuracy": self.balanced_accuracy,
            "Sensitivity": self.sensitivity,
            "Specificity": self.specificity,
            "Precision": self.precision,
            "F1": self.f1,
        }


@dataclass(frozen=True, eq=False)
class Roc:
    """One class against the rest."""

    label: str
    auc: float
    false_positive_rate: np.ndarray
    true_positive_rate: np.ndarray


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """Held-out scores of each fold's leading SNPs. The panel's size was not chosen from them."""

    sizes: np.ndarray
    accuracy: np.ndarray
    balanced_accuracy: np.ndarray
    auc: np.ndarray


@dataclass(frozen=True)
class ChosenSnp:
    """A SNP of the panel. Its counts and tests use all samples, so its choice flatters them."""

    id: str
    chromosome: str  # empty where the file does not say, as are the alleles
    position: int | None
    counted: str
    other: str
    importance: float  # its fraction of the model's weight
    fold_share: float  # the fraction of folds that chose it too
    p_value: float  # of the trend test
    counts: tuple[tuple[int, ...], ...]  # for each class: 0, 1 and 2 copies, and no call; empty for real values
    odds_ratio: Estimate | None  # for each copy of the counted allele; None for real values or three classes
    causal: bool


@dataclass(frozen=True)
class Interaction:
    """Two SNPs of the panel that act together."""

    first: str
    second: str
    p_value: float  # corrected for the number of pairs that were tested
    fold_share: float


@dataclass(frozen=True, eq=False)
class Manhattan:
    """Trend tests of all SNPs, thinned where points overlap. Without a map, x is the SNP's position in the file."""

    x: np.ndarray  # float64
    log_p: np.ndarray  # float32: -log10 p
    chromosome: np.ndarray  # int32: an index into `chromosomes`
    chromosomes: tuple[str, ...]  # empty without a map
    centres: np.ndarray  # the x of each chromosome's middle
    panel: np.ndarray  # the point of each of the result's `panel`
    causal: np.ndarray  # the point of each of the result's `causal`
    threshold: float  # Bonferroni's, as -log10 p


@dataclass(frozen=True)
class Choice:
    """One thing that the method chose for the final model, and the fraction of folds that chose the same."""

    name: str
    value: str
    fold_share: float


@dataclass(frozen=True)
class Baseline:
    """What covariates or ancestry give, and what the SNPs add to them. All three are held-out AUCs."""

    name: str
    alone: Estimate
    with_snps: Estimate
    snps_beyond: Estimate  # of the SNP score once the baseline is regressed out: 0.5 if the SNPs add nothing
    p_value: float  # of `snps_beyond`


@dataclass(frozen=True, eq=False)
class Permutations:
    """Held-out AUCs of the whole pipeline on shuffled labels."""

    aucs: np.ndarray
    p_value: float


@dataclass(frozen=True, eq=False)
class HeldOutSamples:
    """Each labelled sample's fate in the fold that held it out. This is private."""

    names: tuple[str, ...]
    labels: np.ndarray
    folds: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray  # float32[samples, classes]: the highest names the predicted class


@dataclass(frozen=True, eq=False)
class Classification:
    """What `classify` returns: a `panel` of SNPs, its `model`, and the `held_out` scores.

    The panel and the model come from all samples. The scores are those of the same method, rerun in each fold.
    """

    method: str
    classes: tuple[str, ...]
    class_sizes: tuple[int, ...]
    snps: int
    held_out: HeldOut
    rocs: tuple[Roc, ...]  # one with two classes, else one a class
    size_curve: SizeCurve
    convergence: np.ndarray | None  # float[folds, generations]: a search's best objective in the training samples
    panel: tuple[ChosenSnp, ...]  # the most important first
    fold_panel_sizes: tuple[int, ...]
    interactions: tuple[Interaction, ...]
    choices: tuple[Choice, ...]
    baselines: tuple[Baseline, ...]
    permutations: Permutations | None
    manhattan: Manhattan
    causal: tuple[str, ...]  # of a simulated study
    methods: str  # a paragraph for a paper
    notes: tuple[str, ...]
    held_out_samples: HeldOutSamples
    model: Model

    @property
    def samples(self) -> int:
        """The number of labelled samples."""
        return sum(self.class_sizes)

    @property
    def selected(self) -> tuple[str, ...]:
        """The ids of the panel's SNPs, the most important first."""
        return tuple(snp.id for snp in self.panel)

    @property
    def beats_chance(self) -> bool:
        """Whether the held-out score is significantly above chance."""
        return self.model.beats_chance

    def headline(self) -> str:
        """One sentence: what was found, and how far to trust it."""
        panel = f"The panel of {len(self.panel):,} {'SNP' if self.model.genotyped else 'feature'}"
        panel += "s" * (len(self.panel) != 1)
        figures = f"its AUC on held-out samples is {self.held_out.auc}, where chance gives 0.5"
        if self.permutations:
            figures += f", and the permutation p-value is {self.permutations.p_value:.2g}"
        if not self.beats_chance:
            return f"{panel} does not clearly beat chance: {figures}."
        explained = [baseline.name for baseline in self.baselines if explains(baseline)]
        caveat = f", but it adds nothing clear beyond {explained[0]}" if explained else ""
        return f"{panel} beats chance{caveat}: {figures}."

    def rows(self) -> list[dict[str, Any]]:
        """A row for each held-out measure, with its 95% interval."""
        estimates = self.held_out.measures()
        for baseline in self.baselines:
            estimates[f"AUC of {baseline.name} alone"] = baseline.alone
            estimates[f"AUC of SNPs beyond {baseline.name}"] = baseline.snps_beyond
        rows = [
            {"measure": name, "held out": round(each.value, 3), "95% interval": f"{each.low:.3f} to {each.high:.3f}"}
            for name, each in estimates.items()
        ]
        return [
            *rows,
            {"measure": "Majority rate", "held out": round(self.held_out.majority_rate, 3), "95% interval": ""},
        ]

    def as_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        estimates = {name.lower().replace(" ", "_"): each for name, each in self.held_out.measures().items()}
        return {
            "headline": self.headline(),
            "method": self.method,
            "samples": self.samples,
            "snps": self.snps,
            "classes": dict(zip(self.classes, self.class_sizes, strict=True)),
            "selected": list(self.selected),
            "held_out": {name: each.value for name, each in estimates.items()},
            "intervals": {name: [each.low, each.high] for name, each in estimates.items()},
            "majority_rate": self.held_out.majority_rate,
            "confusion": self.held_out.confusion.tolist(),
            "beats_chance": self.beats_chance,
            "p_value": self.held_out.p_value,
            "permutation_p_value": self.permutations and self.permutations.p_value,
            "choices": {choice.name: choice.value for choice in self.choices},
            "interactions": [asdict(each) for each in self.interactions],
            "baselines": [asdict(each) for each in self.baselines],
            "notes": list(self.notes),
        }


def explains(baseline: Baseline) -> bool:
    """Whether a baseline predicts the classes, and leaves the SNPs nothing clear to add."""
    return baseline.alone.low > 0.5 and baseline.p_value > SIGNIFICANCE
