import threading

import pytest

from motifnest.engine.runtime.errors import Cancelled
from motifnest.engine.runtime.tasks import part, run_tasks, threads


@pytest.mark.parametrize("count", [1, 2, 8])
def test_outcomes_keep_their_order_also_when_tasks_nest(count):
    def row(number, progress):
        return run_tasks(lambda other, _: number * other, range(4), progress)

    with threads(count):
        assert run_tasks(row, range(5)) == [[a * b for b in range(4)] for a in range(5)]


def test_one_thread_means_the_callers():
    with threads(1):
        assert set(run_tasks(lambda *_: threading.get_ident(), range(20))) == {threading.get_ident()}


def test_progress_adds_up_over_tasks_and_parts():
    seen = []
    with threads(1):
        run_tasks(
            lambda _, report: report(0.5, "half"), range(2), part(lambda fraction, _: seen.append(fraction), 0.2, 1)
        )
    assert seen == pytest.approx([0.4, 0.6, 0.8, 1.0])


def test_cancelling_stops_the_remaining_tasks():
    begun = []

    def progress(fraction, stage):
        raise Cancelled

    with threads(2), pytest.raises(Cancelled):
        run_tasks(lambda item, _: begun.append(item), range(100), progress)
    assert len(begun) <= 2
