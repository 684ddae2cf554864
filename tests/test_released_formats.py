"""What users stored with each released format version opens whole. These fixtures are never regenerated."""

import json
import shutil
from dataclasses import is_dataclass, replace
from pathlib import Path

import duckdb
import msgspec
import pytest

from motifnest.datastore.jobs.limits import Limits
from motifnest.datastore.service import Service
from motifnest.datastore.store.run import LOCAL
from motifnest.datastore.store.store import Store
from motifnest.engine import ClassifySettings, FrontSettings, PredictInput, predict, read_model
from motifnest.engine.benchmarks.cells import MotifCell, SnpCell
from motifnest.engine.jobs.registry import JOBS
from motifnest.engine.motifs.front.settings import METHODS as FRONT_METHODS
from motifnest.engine.runtime.codec import encode
from motifnest.engine.runtime.stored import load
from motifnest.engine.snps.settings import METHODS
from motifnest.pages.widgets.frame import RUNS
from motifnest.pages.widgets.visitor import identity as visitor
from tests.pages.drive import text_of, visit

VERSION_1 = Path(__file__).parent / "fixtures" / "version_1"
EXPECTED = json.loads((VERSION_1 / "expected.json").read_text())


@pytest.fixture
def service(home):
    shutil.unpack_archive(VERSION_1 / "home.zip", home)
    return Service(Store(), Limits())


def holds(value, old):
    """Whether all that version 1 stored is still there. New fields may have joined it, and a step may move one."""
    if is_dataclass(value):
        for _, step in sorted(getattr(value, "UPGRADES", {}).items()):
            old = step(old)
        return all(holds(getattr(value, name), each) for name, each in old.items())
    if isinstance(value, dict):
        return value.keys() == old.keys() and all(holds(value[name], old[name]) for name in old)
    if isinstance(value, tuple | list):
        return len(value) == len(old) and all(map(holds, value, old))
    return encode(value) == encode(old) or value == old


def test_a_store_opens_with_every_result_and_data_set(service):
    runs = service.runs(LOCAL)
    assert {run.job for run in runs} >= {"motifs", "front", "scan", "classify", "predict"}
    assert [run.command() for run in runs] == EXPECTED["commands"]
    for run in runs:
        stored = (service.store.outcome(run.key).content, service.store.data(run.data))
        for value, content in zip((service.result(run), service.data(run)), stored, strict=True):
            assert holds(value, msgspec.msgpack.decode(content))
        assert all(export.build() for export in JOBS[run.job].exports(service.result(run)))
    assert service.shared(EXPECTED["share"]).job == "front"


@pytest.mark.parametrize(("name", "kind"), [("motif", MotifCell), ("snp", SnpCell)])
def test_a_benchmark_cell_opens(home, name, kind):
    shutil.unpack_archive(VERSION_1 / "home.zip", home)
    content = (VERSION_1 / f"{name}.cell").read_bytes()
    with duckdb.connect(home / "store.duckdb") as version_1:
        version_1.execute("UPDATE cells SET content = ?", [content])
    assert holds(load(Store().cells(["cell"])["cell"], kind), msgspec.msgpack.decode(content))


def test_a_run_of_a_retired_method_opens(service, monkeypatch):
    monkeypatch.setattr(visitor, "_is_local", lambda: True)
    for settings, methods, name in ((FrontSettings, FRONT_METHODS, "mhabbo"), (ClassifySettings, METHODS, "cmim-ibcs")):
        monkeypatch.delitem(methods, name)
        option = replace(settings.options()["method"], choices=tuple(methods), default=next(iter(methods)))
        monkeypatch.setattr(settings.__dataclass_fields__["method"], "metadata", {"option": option})
    for run in service.runs(LOCAL):
        assert all(export.build() for export in JOBS[run.job].exports(service.result(run)))
        assert run.message in text_of(visit(RUNS, run=run.id))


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
