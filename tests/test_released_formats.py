"""What users stored with each released format version opens whole. These fixtures are never regenerated."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.service import Service
from motifnest.datastore.store.run import LOCAL
from motifnest.datastore.store.store import Store
from motifnest.engine import PredictInput, predict, read_model
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.runtime.codec import encode
from motifnest.pages.widgets.frame import RUNS
from motifnest.pages.widgets.visitor import identity as visitor
from tests.pages.drive import text_of, visit

VERSION_1 = Path(__file__).parent / "fixtures" / "version_1"
EXPECTED = json.loads((VERSION_1 / "expected.json").read_text())


@pytest.fixture
def service(home):
    shutil.unpack_archive(VERSION_1 / "home.zip", home)
    return Service(Store(), Limits())


def holds(new, old):
    """Whether all that was stored is still there. New fields may have joined it."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old or (new != new and old != old)


def test_a_store_opens_with_every_result_data_set_and_cell(service):
    runs = service.runs(LOCAL)
    assert {run.job for run in runs} >= {"motifs", "front", "scan", "classify", "predict"}
    assert [run.command() for run in runs] == EXPECTED["commands"]
    for run in runs:
        stored = (service.store.outcome(run.key).content, service.store.data(run.data))
        for value, content in zip((service.result(run), service.data(run)), stored, strict=True):
            assert holds(msgspec.msgpack.decode(encode(value)), msgspec.msgpack.decode(content))
        assert all(export.build() for export in JOBS[run.job].exports(service.result(run)))
    assert service.shared(EXPECTED["share"]).job == "front"
    assert service.store.cells(["cell"]) == {"cell": b"content"}


def test_the_runs_page_shows_each_stored_run(service, monkeypatch):
    monkeypatch.setattr(visitor, "_is_local", lambda: True)
    for run in service.runs(LOCAL):
        assert run.message in text_of(visit(RUNS, run=run.id))


def test_a_run_file_opens(service):
    run = service.import_run(VERSION_1 / "front.motifnest-run", LOCAL)
    assert service.result(run).hypervolume == EXPECTED["hypervolume"]


@pytest.mark.parametrize("classifier", EXPECTED["probabilities"])
def test_a_model_predicts_as_it_did(service, classifier):
    [run] = service.runs(LOCAL, job="predict")
    model = read_model(VERSION_1 / f"{classifier}.motifnest-model")
    predictions = predict(PredictInput(model, service.data(run).study)).as_json()["predictions"]
    assert [each["probabilities"]["case"] for each in predictions] == pytest.approx(
        EXPECTED["probabilities"][classifier], abs=1e-4
    )
