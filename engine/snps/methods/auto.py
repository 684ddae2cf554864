"""The default method, which chooses its steps by a cross-validation inside the training set.

Picking the best of many noisy scores costs more accuracy than it finds. So one candidate, which is hard to beat where
effects add up, holds the title, and a challenger must beat it by more than noise. Challengers that trail are dropped
after each inner fold.
"""

from dataclasses import dataclass, replace

import numpy as np

from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.tasks import Progress, part
from motifnest.engine.snps.data.call_rates import unevenly_called
from motifnest.engine.snps.data.counts import class_sizes
from motifnest.engine.snps.filters.cmim import cmim
from motifnest.engine.snps.methods.interactions import Interactions, find_interactions
from motifnest.engine.snps.methods.panel import Fitted, Panel, coding_kind, features_of, fit_panel, front_sizes, leading
from motifnest.engine.snps.methods.shrunk import Shrunk, shrink
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.metrics import placements
from motifnest.engine.snps.searches.cuckoo import ibcs
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.scorer import SubsetScorer
from motifnest.engine.snps.settings import CLASSIFIERS, ClassifySettings

SHRINKAGE = "shrinkage"
_BARS = (0.0, 1.0, 2.0, 3.0)  # the lead that a challenger needs after each inner fold, in standard errors
_BAR_AMONG_CHALLENGERS = 1.0
_CONTEST_SAMPLES = 3000  # enough to choose by, and an SVM's cost grows with their square
_INNER_POOL = 400
_CMIM_POOL = 30


@dataclass(frozen=True)
class Candidate:
    filter: str
    size: int  # 0 leaves it to the shrinkage
    classifier: str
    pruned: bool = False


HOLDER = Candidate("trend test", 0, SHRINKAGE)
CHALLENGERS = (  # the simpler first
    Candidate("trend test", 3, "logistic"),
    Candidate("CMIM", 3, "naive-bayes"),
    Candidate("CMIM", 3, "svm"),
    Candidate("trend test", 10, "logistic"),
    Candidate("CMIM", 10, "naive-bayes"),
    Candidate("CMIM", 10, "svm"),
    Candidate("CMIM", _CMIM_POOL, "naive-bayes"),
    Candidate("CMIM", _CMIM_POOL, "svm"),
    Candidate("trend test", 100, "logistic"),
)


def fit(training: Training, settings: ClassifySettings, progress: Progress) -> Fitted:
    uneven = training.eligible & unevenly_called(training.counts, class_sizes(training.labels), training.trend())
    training = replace(training, eligible=training.eligible & ~uneven)
    if not training.eligible.any():
        raise InputError(
            "At every SNP, calls fail more often in one class, so genotypes cannot be told from batch effects. "
            "Call all samples together, or leave out those with many missing calls."
        )
    pairs = find_interactions(training, settings.pair_snps, part(progress, 0, 0.5))

    candidates = [HOLDER, *CHALLENGERS]
    if settings.classifier != "default":
        candidates = list(dict.fromkeys(replace(each, classifier=settings.classifier) for each in candidates))
    winner = _contest(training.at_most(_CONTEST_SAMPLES), pairs, candidates, part(progress, 0.5, 0.9))

    builder = _Builder(training, pairs, shrink(training, pairs))
    ranking, size = builder.ranking(winner, part(progress, 0.9, 1))
    choices = {
        "Filter": winner.filter + " and interacting pairs" * bool(pairs.p_values),
        "Pool": f"{winner.size} SNPs" if winner.size else "sized by the estimated number of effects",
        "Pruning": "by IBCS" if winner.pruned else "none" if winner.size else "by weight",
        "Classifier": CLASSIFIERS.get(winner.classifier, "a linear model with Bayesian shrinkage"),
    }
    return Fitted(
        builder.panel(winner, ranking, size),
        "logistic" if winner.classifier == SHRINKAGE else winner.classifier,
        lambda count: builder.panel(winner, ranking, count),
        front_sizes(len(ranking) if winner.classifier == SHRINKAGE else min(len(ranking), 100)),
        choices,
        pairs=pairs.p_values,
        notes=_notes(int(uneven.sum()), pairs.scanned, int(training.eligible.sum())),
    )


class _Builder:
    """Builds candidates in one training set, running each filter once."""

    def __init__(self, training: Training, pairs: Interactions, shrunk: Shrunk) -> None:
        self._training, self._pairs, self._shrunk = training, pairs, shrunk
        self._orders = {"trend test": shrunk.by_trend}

    def ranking(self, candidate: Candidate, progress: Progress) -> tuple[np.ndarray, int]:
        """The SNPs in order, with those of interacting pairs first, and how many of them make the panel."""
        if not candidate.size:
            return self._shrunk.ranking, self._shrunk.size()
        training, paired = self._training, self._pairs.snps
        if candidate.filter not in self._orders:
            self._orders["CMIM"] = cmim(training.genotypes, training.labels, _CMIM_POOL, eligible=training.eligible)[0]
        order = self._orders[candidate.filter]
        chosen = order[: candidate.size]
        chosen = leading(paired, self._prune(chosen, progress) if candidate.pruned else chosen)
        return leading(chosen, order), len(chosen)

    def panel(self, candidate: Candidate, ranking: np.ndarray, size: int) -> Panel:
        if candidate.classifier == SHRINKAGE:
            return self._shrunk.panel(size)
        kind = coding_kind(self._training, candidate.classifier, as_published=False)
        return fit_panel(self._training, ranking[:size], candidate.classifier, kind, self._pairs.positions)

    def _prune(self, pool: np.ndarray, progress: Progress) -> np.ndarray:
        training = self._training
        features, folds = features_of(training, pool, "drawn"), training.folds(2)[training.rows]
        plan = SearchPlan(population=10, generations=8, accuracy_weight=0.98, start_size=len(pool), seed=training.seed)
        return pool[ibcs(SubsetScorer(features, training.classes, folds, balanced=True), plan, progress).chosen]


def _contest(training: Training, pairs: Interactions, candidates: list[Candidate], progress: Progress) -> Candidate:
    folds: list[tuple[_Builder, np.ndarray]] = []
    parts: dict[Candidate, list[np.ndarray]] = {}

    def lead(one: Candidate, other: Candidate) -> float:
        """How far one's AUC is above the other's on the folds so far, in standard errors of the difference."""
        for candidate in (one, other):
            done = parts.setdefault(candidate, [])
            for builder, rows in folds[len(done) :]:
                report = part(progress, len(folds) / len(_BARS), len(folds) / len(_BARS))
                report(0, "Comparing candidates")
                scores = builder.panel(candidate, *builder.ranking(candidate, report)).scores(training.data, rows)
                done.append(placements(scores, training.labels[rows]))
        differences = np.concatenate(parts[one]) - np.concatenate(parts[other])
        return float(differences.sum() / (2 * np.linalg.norm(differences) + 1e-12))

    winner, *challengers = candidates
    for (inner, rows), bar in zip(training.splits(len(_BARS)), _BARS, strict=False):
        folds.append((_Builder(inner, pairs, shrink(inner, pairs, _INNER_POOL)), rows))
        challengers = [each for each in challengers if lead(each, winner) > bar]
        if not challengers:
            break
    if not challengers or len(folds) < len(_BARS):
        return winner

    winner, *challengers = challengers
    for each in challengers:
        winner = each if lead(each, winner) > _BAR_AMONG_CHALLENGERS else winner
    pruned = replace(winner, pruned=True)
    return pruned if winner.size > 3 and lead(pruned, winner) > 0 else winner


def _notes(uneven: int, scanned: int, eligible: int) -> tuple[str, ...]:
    notes = []
    if uneven:
        notes.append(f"SNPs left out because their calls fail more often in one class: {uneven:,}.")
    if 0 < scanned < eligible:
        notes.append(
            f"Pairs were tested among the {scanned:,} SNPs that tell most alone, so a pair with no effect alone may "
            "have been missed."
        )
    return tuple(notes)
