import numpy as np
import pytest

from motifnest.engine.runtime.errors import Cancelled
from motifnest.engine.snps.searches.baco import baco
from motifnest.engine.snps.searches.bga import bga
from motifnest.engine.snps.searches.bpso import bpso
from motifnest.engine.snps.searches.cuckoo import bcs, ibcs, levy_steps
from motifnest.engine.snps.searches.plan import SearchPlan

each_search = pytest.mark.parametrize("search", [ibcs, bcs, bpso, baco, bga])


class Hidden:
    """A scorer whose accuracy rises with each of ten hidden SNPs, and that keeps what it was asked."""

    def __init__(self, snps):
        self.snps, self.asked = snps, []

    def accuracies(self, subsets, progress):
        self.asked.append(subsets.copy())
        return 0.5 + subsets[:, -10:].sum(axis=1) / 20


@each_search
def test_finds_the_hidden_subset_within_the_budget(search):
    scorer = Hidden(100)
    found = search(scorer, SearchPlan())
    assert set(range(90, 100)) <= set(found.chosen)
    assert len(found.chosen) <= 13
    asked = np.concatenate(scorer.asked)
    assert len(asked) == 25 * 100
    fitness = 0.8 * (0.5 + asked[:, -10:].sum(axis=1) / 20) + 0.2 * (1 - asked.mean(axis=1))
    assert found.fitness == pytest.approx(np.maximum.accumulate(fitness)[24::25])
    assert (found.accuracy[-1], found.sizes[-1]) == (1, len(found.chosen))


@each_search
def test_plain_accuracy_and_seeds(search):
    one, same, other = (search(Hidden(200), SearchPlan(generations=9, accuracy_weight=1, seed=s)) for s in (1, 1, 2))
    assert np.array_equal(one.fitness, one.accuracy)
    assert one.chosen.tolist() == same.chosen.tolist() != other.chosen.tolist()


@each_search
@pytest.mark.parametrize(("snps", "population", "generations"), [(1, 2, 3), (2, 4, 1), (3, 3, 20)])
def test_tiny_searches_never_try_an_empty_subset(search, snps, population, generations):
    scorer = Hidden(snps)
    found = search(scorer, SearchPlan(population=population, generations=generations, accuracy_weight=0))
    assert np.concatenate(scorer.asked).any(axis=1).all()
    assert (len(found.chosen), len(found.fitness)) == (1, generations)


@each_search
def test_cancelling(search):
    def cancel(fraction, stage):
        if fraction >= 0.03:
            raise Cancelled

    scorer = Hidden(20)
    with pytest.raises(Cancelled):
        search(scorer, SearchPlan(), cancel)
    assert len(scorer.asked) == 3


@pytest.mark.parametrize("beta", [1.0, 1.5])
def test_levy_steps_have_a_power_law_tail(beta):
    lengths = np.abs(levy_steps(np.random.default_rng(1), 400_000, beta))
    assert np.log((lengths > 5).sum() / (lengths > 20).sum()) / np.log(4) == pytest.approx(beta, abs=0.07)
