"""The engine still gives the shipped results. A sample is computed again, so an edit that changes no result passes."""

from dataclasses import asdict
from functools import cache

import pytest

from motifnest.datastore.shipped import COMMAND
from motifnest.engine.benchmarks.cells import motif_cell, snp_cell
from motifnest.engine.benchmarks.grid import entries
from motifnest.engine.benchmarks.real_data import DE_NOVO, OURS
from motifnest.engine.benchmarks.records import NESTED, SELECT_FIRST, SHUFFLED
from motifnest.engine.benchmarks.shipped import real_data_scores, shipped
from motifnest.engine.benchmarks.suites import BUILT_IN, planted_set, simulated_set
from motifnest.engine.benchmarks.tompa import read_tompa_folder
from motifnest.engine.runtime.tasks import silent
from motifnest.engine.snps.settings import METHODS as SNP_METHODS

TOLERANCE = 0.001  # the page shows three decimals
# pymoo's searches are left out, as their random draws belong to whichever release of it is installed.
OWN_FRONTS = ("mhabbo", "mhabbo-paper", "dept", "abbo-de-gen", "random")
CELLS = [
    *(("planted", "w16-15pc", method, None) for method in (*OWN_FRONTS, "motifs", "motifs-de-novo")),
    *(("tompa", name, "mhabbo", None) for name in ("hm03r", "yst04r")),
    # A change to the search for significant motifs moves the first motif of only a few sets.
    *(("tompa", name, method, None) for name in BUILT_IN["tompa"] for method in ("motifs", "motifs-de-novo")),
    *(("simulated", "sim-124", method, NESTED) for method in SNP_METHODS),
    *(("simulated", name, "auto", NESTED) for name in ("sim-360", "sim-42")),
    *(("simulated", "sim-124", "cmim-ibcs", protocol) for protocol in (SELECT_FIRST, SHUFFLED)),
]
REAL_FIGURES = [
    *(("yeast", factor, program) for factor in ("Ace2", "Gcn4") for program in (OURS, DE_NOVO)),
    ("chipseq", "MYC", OURS),
    ("chipseq", "REST", OURS),
    ("clip", "PUM2", OURS),
    ("effects", "CTCF", OURS),
    ("traits", "wheat yield1", OURS),
    ("populations", "cattle-24", OURS),
]


@pytest.fixture(scope="module")
def data_set(request):
    @cache
    def made(suite, name):
        if suite == "tompa":
            return read_tompa_folder(request.getfixturevalue("shared") / "tompa/original")[name]
        return planted_set(name) if suite == "planted" else simulated_set(name, shipped(suite).settings.max_snps)

    yield made
    made.cache_clear()


def scores(cell):
    """What a shipped run and a new cell have in common, but for time."""
    if hasattr(cell, "auc"):
        return {name: getattr(cell, name) for name in ("auc", "accuracy", "snps")}
    return {"hypervolume": cell.hypervolume, "significant": cell.significant} | asdict(cell.sites.found)


def differences(result, data, name, method, protocol):
    """For each seed in turn, the scores that the engine no longer gives, as (shipped, now)."""
    grid = entries(result.suite, result.sets, result.settings)
    for entry, run in zip(grid, result.motif_runs or result.snp_runs, strict=True):
        if (run.set, run.method, getattr(run, "protocol", None)) == (name, method, protocol):
            now = scores((motif_cell if result.of_motifs else snp_cell)(data, entry.task, silent))
            yield {
                measure: (then, now[measure])
                for measure, then in scores(run).items()
                if now[measure] != pytest.approx(then, abs=TOLERANCE)
            }


def stale(seeds):
    """Another CPU's last digits can send one search down another path, so one seed may differ if the next two hold."""
    first = next(seeds)
    return first and (next(seeds) or next(seeds))


@pytest.mark.parametrize(("suite", "name", "method", "protocol"), CELLS)
def test_a_shipped_cell_is_what_the_engine_gives(data_set, suite, name, method, protocol):
    changed = stale(differences(shipped(suite), data_set(suite, name), name, method, protocol))
    assert not changed, f"Run `{COMMAND}`, and update docs/benchmarks.md."


def test_other_data_reads_as_stale(data_set):
    assert stale(differences(shipped("planted"), data_set("planted", "w12-10pc"), "w16-15pc", "random", None))


@pytest.mark.parametrize(("comparison", "name", "program"), REAL_FIGURES)
def test_a_figure_on_real_data_is_what_the_engine_gives(shared, comparison, name, program):
    from tests.speed.real_data import measured  # which reads the outside data

    rows = real_data_scores().query("comparison == @comparison and set == @name and program == @program")
    then = pytest.approx(dict(zip(rows["measure"], rows["value"], strict=True)), abs=2 * TOLERANCE)
    assert measured(comparison, name, program) == then, f"Run `python -m tests.speed.real_data {comparison}`."
