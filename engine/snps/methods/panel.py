"""What a method hands back: SNPs with a classifier."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from motifnest.engine.snps.methods.training import Data, Training, values_of
from motifnest.engine.snps.models.classifiers import FITTERS, LINEAR
from motifnest.engine.snps.models.encoding import NO_PAIRS, Coding, fit_coding
from motifnest.engine.snps.models.fitted import Classifier
from motifnest.engine.snps.settings import ClassifySettings


@dataclass(frozen=True, eq=False)
class Panel:
    snps: np.ndarray
    coding: Coding
    classifier: Classifier

    def scores(self, data: Data, rows: np.ndarray) -> np.ndarray:
        return self.coding.scores(self.classifier, values_of(data, self.snps, rows))


@dataclass(frozen=True, eq=False)
class Fitted:
    """A method's panel, and what it has to tell of the way there."""

    panel: Panel
    classifier: str  # a key of FITTERS, which is the panel's own or the nearest to it
    resized: Callable[[int], Panel]  # the panel of so many of the leading SNPs, or of all that were ranked
    choices: dict[str, str] = field(default_factory=dict)
    convergence: np.ndarray | None = None
    pairs: dict[tuple[int, int], float] = field(default_factory=dict)  # with corrected p-values
    notes: tuple[str, ...] = ()


def coding_kind(training: Training, classifier: str, as_published: bool) -> str:
    if as_published and training.genotyped:
        return "paper"
    return "mean" if classifier in LINEAR else "drawn"


def fit_panel(training: Training, snps: np.ndarray, classifier: str, kind: str, pairs: np.ndarray = NO_PAIRS) -> Panel:
    """Fit a classifier to these SNPs, and to those of the `pairs` of positions that lie among them."""
    values = training.values(snps)
    coding = fit_coding(kind, values, training.genotyped, pairs[(pairs < len(snps)).all(axis=1)])
    return Panel(snps, coding, FITTERS[classifier](coding.training_columns(values), training.classes, training.seed))


def features_of(training: Training, snps: np.ndarray, kind: str) -> np.ndarray:
    """float32[samples, snps, columns per SNP], as the searches take them."""
    values = training.values(snps)
    return fit_coding(kind, values, training.genotyped).training_columns(values).reshape(*values.shape, -1)


def as_published(
    training: Training,
    ranking: np.ndarray,
    size: int,
    settings: ClassifySettings,
    convergence: np.ndarray | None = None,
) -> Fitted:
    """The last step of the paper's methods: its coding and an SVM, on the first SNPs of a ranking."""
    classifier = "svm" if settings.classifier == "default" else settings.classifier
    kind = coding_kind(training, classifier, as_published=True)

    def resized(count: int) -> Panel:
        return fit_panel(training, ranking[:count], classifier, kind)

    return Fitted(resized(size), classifier, resized, convergence=convergence)


def leading(first: np.ndarray, ranking: np.ndarray) -> np.ndarray:
    """A ranking with these SNPs put first."""
    return np.concatenate([first, ranking[~np.isin(ranking, first)]])
