import numpy as np
import pytest

from motifnest.engine.snps.data.genotypes import Genotypes, pack_bits
from motifnest.engine.snps.models.genotype_features import paper_code


@pytest.mark.parametrize(("snps", "samples"), [(1, 1), (3, 63), (5, 64), (1000, 567), (70, 5000), (0, 10)])
@pytest.mark.parametrize("order", "CF")
def test_packing_keeps_every_call_and_leaves_the_padding_clear(snps, samples, order):
    calls = np.random.default_rng(1).integers(-1, 3, (snps, samples), np.int8).copy(order)
    genotypes = Genotypes.from_calls(calls)
    assert np.array_equal(genotypes.calls(), calls)
    assert np.array_equal(genotypes.planes[1].T, pack_bits(calls > 0))
    assert np.array_equal(genotypes.planes[0].T, pack_bits((calls == 0) | (calls == 1)))
    assert genotypes.planes.flags.c_contiguous


def test_taking_samples_and_snps():
    calls = np.random.default_rng(2).integers(-1, 3, (5000, 70), np.int8)
    chosen = np.array([69, 3, 3, 64])
    taken = Genotypes.from_calls(calls).take_samples(chosen).take_snps(np.array([4999, 0]))
    assert np.array_equal(taken.calls(), calls[[4999, 0]][:, chosen])


def test_the_papers_code():
    genotypes = Genotypes.from_calls(np.array([[0, 1, 2, -1]], np.int8))
    assert paper_code(genotypes, np.array([0]))[:, 0].tolist() == [[1, 1], [0, 1], [1, 0], [0, 0]]
