"""The filters and searches as scikit-learn selectors.

X is [samples, SNPs]: 0, 1 or 2 copies of an allele, or any real values. NaN is a missing call, and so is -1 among
0, 1 and 2.
"""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.model_selection import check_cv
from sklearn.preprocessing import scale
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from motifnest.engine.snps.data.counts import best_first
from motifnest.engine.snps.data.genotypes import MISSING, Genotypes
from motifnest.engine.snps.filters.cbfs import cbfs
from motifnest.engine.snps.filters.cmim import cmim
from motifnest.engine.snps.filters.pairs import pair_scan
from motifnest.engine.snps.filters.relieff import relieff
from motifnest.engine.snps.filters.rfs import rfs
from motifnest.engine.snps.filters.trend import trend_test
from motifnest.engine.snps.searches.baco import baco
from motifnest.engine.snps.searches.bga import bga
from motifnest.engine.snps.searches.bpso import bpso
from motifnest.engine.snps.searches.cuckoo import bcs, ibcs
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.rfe import rfe_ranking
from motifnest.engine.snps.searches.scorer import SubsetScorer
from motifnest.engine.snps.searches.search import Search


class _Selector(SelectorMixin, BaseEstimator):
    """After `fit`, `selected_` holds the chosen columns, best first where the method ranks them."""

    def fit(self, X: Any, y: Any) -> Self:
        """Choose columns of `X`, float[samples, SNPs], that tell the classes in `y` apart. Returns the selector."""
        X, y = validate_data(self, X, y, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y holds only one class. Selecting SNPs needs two or more.")
        self.selected_ = self._select(X, labels)
        return self

    def _select(self, X: np.ndarray, labels: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class _Filter(_Selector):
    """Keeps the `k` columns with the highest `scores_`."""

    _score: ClassVar[Callable[..., np.ndarray]]

    def __init__(self, k: int = 50) -> None:
        self.k = k

    def _select(self, X: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return self._best(X, labels, check_scalar(self.k, "k", Integral, min_val=1))

    def _best(self, X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
        self.scores_ = type(self)._score(_by_snp(X), labels)
        return best_first(self.scores_, k)


class TrendTest(_Filter):
    """The `k` SNPs with the highest Cochran-Armitage chi-square, which is in `scores_`."""

    _score = trend_test


class ReliefF(_Filter):
    """The `k` SNPs with the highest ReliefF weight, which is in `scores_`."""

    _score = relieff


class CBFS(_Filter):
    """The `k` SNPs with the highest clearness, which is in `scores_`."""

    _score = cbfs


class RFS(_Filter):
    """The `k` SNPs whose classes overlap least. `scores_` holds one minus each R-value."""

    _score = rfs


class CMIM(_Filter):
    """`k` SNPs that each add information to the others. `bits_` holds the score of each in `selected_`."""

    def __init__(self, k: int = 50, *, missing_as_state: bool = False) -> None:
        self.k = k
        self.missing_as_state = missing_as_state

    def _best(self, X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
        picks, self.bits_ = cmim(_by_snp(X), labels, k, missing_as_state=bool(self.missing_as_state))
        return picks


class PairScan(_Filter):
    """At most `k` SNPs, from the pairs that interact most. `pairs_` holds those pairs' tests."""

    def _best(self, X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
        self.pairs_ = pair_scan(_by_snp(X), labels, k)
        return np.array(list(dict.fromkeys(self.pairs_.snps.ravel()))[:k], np.int64)


class SVMRFE(_Filter):
    """The `k` SNPs that a linear SVM's recursive elimination drops last."""

    def _best(self, X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
        return rfe_ranking(_standardised(X), labels)[:k]


class _Wrapper(_Selector):
    """Searches for the subset on which an SVM cross-validates best. `search_` holds the convergence.

    `cv` is a number of stratified folds, or any scikit-learn splitter whose test sets partition the samples. `C` is
    the SVM's cost, and `balanced` gives every class the same weight. The rest are the fields of `SearchPlan`.
    """

    _search: ClassVar[Callable[..., Search]]

    def __init__(
        self,
        *,
        population: int = SearchPlan.population,
        generations: int = SearchPlan.generations,
        accuracy_weight: float = SearchPlan.accuracy_weight,
        start_size: int = SearchPlan.start_size,
        kernel: str = "rbf",
        C: float = 1.0,
        balanced: bool = False,
        cv: Any = 4,
        random_state: Any = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.accuracy_weight = accuracy_weight
        self.start_size = start_size
        self.kernel = kernel
        self.C = C
        self.balanced = balanced
        self.cv = cv
        self.random_state = random_state

    def _select(self, X: np.ndarray, labels: np.ndarray) -> np.ndarray:
        plan = SearchPlan(
            population=check_scalar(self.population, "population", Integral, min_val=2),
            generations=check_scalar(self.generations, "generations", Integral, min_val=1),
            accuracy_weight=check_scalar(self.accuracy_weight, "accuracy_weight", Real, min_val=0, max_val=1),
            start_size=check_scalar(self.start_size, "start_size", Integral, min_val=1),
            seed=check_random_state(self.random_state).randint(2**31 - 1),
        )
        cost = check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        tests = [test for _, test in check_cv(self.cv, labels, classifier=True).split(X, labels)]
        tested = np.concatenate(tests)
        if len(tests) < 2 or not np.array_equal(np.sort(tested), np.arange(len(X))):
            raise ValueError("cv must test every sample exactly once, as KFold and StratifiedKFold do.")
        folds = np.repeat(np.arange(len(tests)), list(map(len, tests)))[np.argsort(tested)]
        scorer = SubsetScorer(_standardised(X), labels, folds, kernel=self.kernel, cost=cost, balanced=self.balanced)
        self.search_ = type(self)._search(scorer, plan)
        return self.search_.chosen


class IBCS(_Wrapper):
    """Improved binary cuckoo search for the subset on which an SVM cross-validates best."""

    _search = ibcs


class BCS(_Wrapper):
    """Binary cuckoo search for the subset on which an SVM cross-validates best."""

    _search = bcs


class BPSO(_Wrapper):
    """Binary particle swarm optimisation for the subset on which an SVM cross-validates best."""

    _search = bpso


class BACO(_Wrapper):
    """Binary ant colony optimisation for the subset on which an SVM cross-validates best."""

    _search = baco


class BGA(_Wrapper):
    """A binary genetic algorithm for the subset on which an SVM cross-validates best."""

    _search = bga


def _by_snp(X: np.ndarray) -> Genotypes | np.ndarray:
    """Packed genotypes if that is what X holds, or else float32[snps, samples]."""
    calls = _calls(X)
    return np.ascontiguousarray(X.T, np.float32) if calls is None else Genotypes.from_calls(calls.T)


def _standardised(X: np.ndarray) -> np.ndarray:
    calls = _calls(X)
    values = X.astype(float) if calls is None else np.where(calls == MISSING, np.nan, calls)
    return scale(SimpleImputer(keep_empty_features=True).fit_transform(values))


def _calls(X: np.ndarray) -> np.ndarray | None:
    """X as int8 calls, or None if it holds other values. Without any 2, a -1 is taken for the coding -1, 0, 1."""
    lowest, highest = np.fmin.reduce(X, axis=None), np.fmax.reduce(X, axis=None)
    if highest > 2 or lowest < (MISSING if highest == 2 else 0):
        return None
    if X.dtype.kind != "f":
        return X.astype(np.int8, copy=False)
    calls = np.empty(X.shape, np.int8)
    for sample, values in enumerate(X):  # a row at a time, so that no float copy of X is made
        calls[sample] = filled = np.fmax(values, MISSING)
        if (calls[sample] != filled).any():
            return None
    return calls
