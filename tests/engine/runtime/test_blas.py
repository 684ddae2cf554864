import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from motifnest import engine
from motifnest.engine.runtime.blas import one_blas_thread


def counts():
    assert np.linalg.det(np.eye(2))
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_block_ends_and_leaves_no_trace():
    first, second, environment = one_blas_thread(), one_blas_thread(), dict(os.environ)
    with threadpool_limits(2):
        usual = counts()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() == usual
    assert os.environ == environment


def test_a_direct_call_of_a_job_is_limited_too():
    seen = []
    with threadpool_limits(2):
        engine.find_motifs(engine.read_input("motifs", "example:crp"), None, lambda *_: seen or seen.append(counts()))
    assert seen[0] <= {1}


def test_a_block_leaves_other_threads_free_to_set_the_limit():
    def elsewhere():
        with threadpool_limits(2), one_blas_thread():
            return counts()

    with one_blas_thread():
        pass
    with ThreadPoolExecutor() as pool:
        assert pool.submit(elsewhere).result() <= {1}
