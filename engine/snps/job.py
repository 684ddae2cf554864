"""The `classify` job: a panel and a model from all samples, and their method's scores on held-out ones."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from motifnest.engine.runtime.tasks import Progress, part, run_tasks, silent
from motifnest.engine.snps.data.study import Study
from motifnest.engine.snps.methods.panel import Fitted, Panel
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.methods_text import methods_paragraph, run_notes
from motifnest.engine.snps.metrics import accuracy, auc, balanced_accuracy, held_out, rocs
from motifnest.engine.snps.models.classifiers import class_weights
from motifnest.engine.snps.models.encoding import CELLS
from motifnest.engine.snps.models.model import Model, sample_digests, softmax
from motifnest.engine.snps.result import SIGNIFICANCE, Choice, Classification, HeldOutSamples, Interaction, SizeCurve
from motifnest.engine.snps.settings import ClassifySettings
from motifnest.engine.snps.validation.association import chosen_snps, manhattan, take_markers
from motifnest.engine.snps.validation.baselines import Baselines, FoldBaselines
from motifnest.engine.snps.validation.nested_cv import Design, design
from motifnest.engine.snps.validation.permutations import permutation_test

_CURVE_SIZES = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500)


@dataclass(frozen=True, eq=False)
class _Fold:
    """What is kept of one fold. The method's working arrays are not."""

    scores: np.ndarray
    scores_by_size: dict[int, np.ndarray]
    snps: np.ndarray
    pairs: set[tuple[int, int]]
    choices: dict[str, str]
    convergence: np.ndarray | None
    baselines: FoldBaselines


def classify(study: Study, settings: ClassifySettings | None = None, progress: Progress = silent) -> Classification:
    """Choose a SNP panel that tells a study's classes apart, and score the method by nested cross-validation.

    Takes a labelled `study` from `read_study`, the `settings` (None for the defaults), and a `progress` callback.
    Returns a `Classification`, whose `model` goes to `predict` or `write_model`. Raises `InputError` if a class is too
    small for the folds, or if no SNP passes the quality filters.
    """
    settings = settings or ClassifySettings()
    progress(0, "Dealing folds")
    plan = design(study, settings)
    baselines = Baselines(plan)
    fraction = 1 / (1 + settings.permutations)

    def run(fold: int, report: Progress) -> _Fold | tuple[Training, Fitted]:
        training = plan.training(fold)
        fitted = plan.fit(training, part(report, 0, 0.9))
        if fold == plan.count:
            return training, fitted
        return _test(training, fitted, plan.held_out(fold), baselines.fit(fold), part(report, 0.9, 1))

    outcomes: list = run_tasks(run, range(plan.count + 1), part(progress, 0, fraction))
    *folds, (training, fitted) = outcomes
    rows, panel = plan.rows, fitted.panel
    scores = plan.gather([fold.scores for fold in folds])
    labels, fold_numbers = study.labels[rows], plan.folds[rows]
    measured = held_out(scores, labels, fold_numbers, plan.groups[rows])

    permutations, p_value = None, measured.p_value
    if settings.permutations:
        permutations = permutation_test(study, settings, measured.auc.value, part(progress, fraction, 1))
        # Too few permutations cannot reach significance, but any that match the real labels count against it.
        if permutations.p_value > fraction:
            p_value = max(p_value, permutations.p_value)

    importances, names = _importances(training, panel), [study.samples[row] for row in rows]
    model = Model(
        classes=study.classes,
        markers=take_markers(study.markers, panel.snps),
        genotyped=training.genotyped,
        coding=panel.coding,
        classifier=panel.classifier,
        slope=_calibration(scores, labels),
        importances=importances,
        beats_chance=p_value <= SIGNIFICANCE and measured.auc.low > 0.5,
        held_out_auc=measured.auc.value,
        seen=sample_digests(names, training.values(panel.snps)),
    )

    ids, trend = study.markers.ids, training.trend()
    chosen = Counter(snp for fold in folds for snp in fold.snps.tolist())
    fractions = np.array([chosen[snp] for snp in panel.snps.tolist()]) / plan.count
    by_importance = panel.snps[np.argsort(-importances, kind="stable")]
    causal = np.array([snp for snp, name in enumerate(ids) if name in study.causal] if study.causal else [], np.int64)
    return Classification(
        method=settings.method,
        classes=study.classes,
        class_sizes=tuple(np.bincount(labels).tolist()),
        snps=len(ids),
        held_out=measured,
        rocs=rocs(scores, labels, fold_numbers, study.classes),
        size_curve=_size_curve(plan, folds),
        convergence=None if fitted.convergence is None else np.array([fold.convergence for fold in folds]),
        panel=chosen_snps(study, training, trend, panel.snps, importances, fractions),
        fold_panel_sizes=tuple(len(fold.snps) for fold in folds),
        interactions=tuple(
            Interaction(ids[pair[0]], ids[pair[1]], p, sum(pair in fold.pairs for fold in folds) / plan.count)
            for pair, p in fitted.pairs.items()
        ),
        choices=tuple(
            Choice(name, value, sum(fold.choices[name] == value for fold in folds) / plan.count)
            for name, value in fitted.choices.items()
        ),
        baselines=baselines.compare([fold.baselines for fold in folds], [fold.scores for fold in folds]),
        permutations=permutations,
        manhattan=manhattan(study, trend, training.eligible, by_importance, causal),
        causal=tuple(ids[snp] for snp in causal),
        methods=methods_paragraph(plan, training, fitted),
        notes=tuple(run_notes(plan, training, fitted)),
        held_out_samples=HeldOutSamples(
            names=tuple(names),
            labels=labels,
            folds=fold_numbers,
            predicted=scores.argmax(axis=1),
            scores=scores.astype(np.float32),
        ),
        model=model,
    )


def _test(training: Training, fitted: Fitted, rows: np.ndarray, baselines: FoldBaselines, progress: Progress) -> _Fold:
    by_size = {}
    for done, size in enumerate(_CURVE_SIZES):
        progress(done / len(_CURVE_SIZES), "Scoring held-out samples")
        panel = fitted.resized(size)
        by_size[len(panel.snps)] = panel.scores(training.data, rows)
        if len(panel.snps) < size:
            break
    scores = fitted.panel.scores(training.data, rows)
    return _Fold(scores, by_size, fitted.panel.snps, set(fitted.pairs), fitted.choices, fitted.convergence, baselines)


def _size_curve(plan: Design, folds: list[_Fold]) -> SizeCurve:
    """Up to the size that half the folds reach. A fold that ranked fewer SNPs stays at its largest panel."""
    largest = int(np.median([max(fold.scores_by_size) for fold in folds]))
    sizes = [*(size for size in _CURVE_SIZES if size < largest), largest]
    labels, numbers, points = plan.study.labels[plan.rows], plan.folds[plan.rows], []
    for size in sizes:
        nearest = [min(fold.scores_by_size.items(), key=lambda each: abs(each[0] - size))[1] for fold in folds]
        scores = plan.gather(nearest)
        points.append((accuracy(scores, labels), balanced_accuracy(scores, labels), auc(scores, labels, numbers)))
    return SizeCurve(np.array(sizes), *np.transpose(points))


def _calibration(scores: np.ndarray, labels: np.ndarray) -> float:
    """The slope that makes held-out scores likeliest as log odds, with Platt's softened labels. It stays above zero."""
    classes = scores.shape[1]
    sizes = np.bincount(labels)[labels, None]
    targets, weights = (np.eye(classes)[labels] * sizes + 1) / (sizes + classes), class_weights(labels)
    slopes = np.geomspace(1e-3, 30, 300) / (scores.std(axis=1).mean() or 1)
    losses = [-weights @ (targets * np.log(softmax(slope * scores) + 1e-12)).sum(axis=1) for slope in slopes]
    return float(slopes[np.argmin(losses)])


def _importances(training: Training, panel: Panel) -> np.ndarray:
    """Each SNP's fraction of a linear model's squared weights, or else of the squared covariances with the scores."""
    polynomial, snps = panel.classifier.polynomial, len(panel.snps)
    if polynomial and polynomial.squares is None:
        weights = polynomial.weights
    else:
        columns = panel.coding.training_columns(training.values(panel.snps))
        weights = (columns - columns.mean(axis=0)).T @ panel.classifier.scores(columns)
    singles, cells = np.split(weights.var(axis=1) + 1e-300, [len(weights) - CELLS * len(panel.coding.pairs)])
    fractions = singles.reshape(snps, -1).sum(axis=1)
    np.add.at(fractions, panel.coding.pairs, cells.reshape(-1, CELLS).sum(axis=1, keepdims=True) / 2)
    return fractions / fractions.sum()
