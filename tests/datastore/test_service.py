import time
from dataclasses import replace

import pytest

from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.jobs.request import Request
from motifnest.datastore.service import DAY_SECONDS, Service
from motifnest.datastore.store.run import LOCAL
from motifnest.datastore.store.store import Store
from motifnest.engine.formats.source import Upload
from motifnest.engine.runtime.codec import fingerprint
from motifnest.engine.runtime.errors import InputError


def test_asking_again_computes_nothing(service, finish, request_of, monkeypatch):
    first = finish(request_of(), "ann")
    monkeypatch.setattr(Request, "compute", lambda *_: pytest.fail("computed again"))
    assert service.start(request_of(), "ann") == first
    others = Service(Store(), Limits()).start(request_of(), "bob")
    assert (others.status, others.message) == ("done", first.message)
    assert others.id != first.id


def test_data_settings_and_seed_are_in_the_key(request_of):
    requests = [request_of(), request_of(seed=2), request_of(text="ACGTTGACGTCATTGC")]
    assert len({request.as_run("ann").key for request in requests}) == 3


def test_a_visitor_sees_only_their_own_runs_and_the_local_user_all(service, finish, request_of):
    anns, local = finish(request_of(), "ann"), finish(request_of(2), LOCAL)
    assert service.runs("ann") == [anns]
    assert service.runs("bob") == service.runs("bob", owner="ann") == []
    assert service.find("bob", anns.id) is service.find("ann", local.id) is None
    assert service.runs(LOCAL) == [local, anns]


def test_a_link_works_from_sharing_until_revoking(service, finish, request_of):
    run = finish(request_of(), "ann")
    assert service.shared("") is service.shared(run.id) is None
    service.share(run)
    token = service.find("ann", run.id).share
    assert service.shared(token).id == run.id
    service.revoke(run)
    assert service.shared(token) is None


def test_deleting_the_last_run_deletes_its_result_and_data(service, finish, request_of):
    anns, bobs = finish(request_of(), "ann"), finish(request_of(), "bob")
    service.delete(anns)
    assert fingerprint(service.data(bobs)) == bobs.data
    assert service.store.outcome(bobs.key)
    service.delete(bobs)
    assert service.store.outcome(bobs.key) is None
    assert not list(service.store.folder.glob("data/*"))


def test_visitors_data_expires_and_local_data_never_does(service, finish, request_of, monkeypatch):
    anns, local = finish(request_of(), "ann"), finish(request_of(text="TTGACAGGCTATAAT"), LOCAL)
    service.store.save_cell("anns", b"1", "ann")
    service.store.save_cell("local", b"2")
    service.sweep()
    assert len(service.runs(LOCAL)) == 2
    later = time.time() + 7.1 * DAY_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    service.sweep()
    assert service.runs(LOCAL) == [local]
    assert service.store.cells(["anns", "local"]) == {"local": b"2"}
    assert (service.has_data(anns), service.has_data(local)) == (False, True)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (Limits(letters=10), "takes up to 10"),
        (Limits(runs_a_visitor=0), "may keep 0 runs"),
        (Limits(disk_mb=0), "disk allowance"),
    ],
)
def test_limits_bind_visitors_alone(service, finish, request_of, limits, message):
    service.limits = limits
    with pytest.raises(InputError, match=message):
        service.start(request_of(), "ann")
    assert finish(request_of(), LOCAL).status == "done"


def test_a_visitor_cannot_multiply_a_jobs_memory(service, request_of):
    request = request_of()
    with pytest.raises(InputError, match="Seeds pooled can be at most 5"):
        service.start(replace(request, settings=replace(request.settings, runs=6)), "ann")


def test_a_failed_run_keeps_its_message(finish, request_of):
    request = request_of()
    run = finish(replace(request, data=request.data.take([0])), "ann")
    assert run.status == "failed"
    assert "two" in run.message


def test_a_cancelled_run_shows_as_such_and_can_be_run_again(service, finish, request_of, monkeypatch):
    def endless(_request, progress):
        while True:
            progress(0, "")
            time.sleep(0.005)

    with monkeypatch.context() as patch:
        patch.setattr(Request, "compute", endless)
        run = service.start(request_of(), "ann")
        service.cancel(run)
        assert service.queue.ticket(run.key).finished.wait(20)
    assert service.find("ann", run.id).status == "cancelled"
    finish(request_of(), "ann")
    assert [run.status for run in service.runs("ann")] == ["done"]


def test_an_exported_run_opens_elsewhere_but_never_answers_a_request(service, finish, request_of, tmp_path):
    run = finish(request_of(), "ann")
    elsewhere = Service(Store(tmp_path / "elsewhere"), Limits())
    copy = elsewhere.import_run(Upload("run", service.export(run)), "bob")
    assert (copy.name, copy.message, copy.command()) == (run.name, run.message, run.command())
    assert elsewhere.result(copy).as_json() == service.result(run).as_json()
    assert elsewhere.store.outcome(run.key) is None
    with pytest.raises(InputError, match="not kept here"):
        elsewhere.data(copy)
