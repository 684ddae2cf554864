import numpy as np
import pytest
from scipy import stats

from motifnest.engine.motifs.significance import fisher_log_p, log_likelihood_ratio


@pytest.mark.parametrize("seed", range(20))
def test_fishers_test_equals_scipys(seed):
    rng = np.random.default_rng(seed)
    total, control_total = rng.integers(1, 10 ** rng.integers(1, 5), 2).tolist()
    hits, control_hits = int(rng.integers(total + 1)), int(rng.integers(control_total + 1))
    expected = stats.hypergeom.logsf(hits - 1, total + control_total, total, hits + control_hits)
    assert fisher_log_p(hits, total, control_hits, control_total) == pytest.approx(expected, rel=1e-6, abs=1e-8)


def test_the_log_likelihood_ratio_is_half_the_g_statistic():
    expected = stats.power_divergence([30, 20], [10, 40], lambda_="log-likelihood").statistic / 2
    assert log_likelihood_ratio(np.array(30), np.array(20), 0.25) == pytest.approx(expected)
