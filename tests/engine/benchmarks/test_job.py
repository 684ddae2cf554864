import io
import json
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from motifnest.datastore.jobs.cluster import processes
from motifnest.engine import run, threads
from motifnest.engine.benchmarks import job
from motifnest.engine.benchmarks.result import Benchmark
from motifnest.engine.benchmarks.settings import ABLATION_STEPS, BenchmarkSettings
from motifnest.engine.benchmarks.suites import planted_set
from motifnest.engine.formats.sequences import write_fasta
from motifnest.engine.formats.sites import write_bed
from motifnest.engine.formats.source import Upload
from motifnest.engine.report.benchmarks import exports
from motifnest.engine.runtime.cache import Cache, caching
from motifnest.engine.runtime.codec import decode, encode
from motifnest.engine.runtime.errors import Cancelled, InputError
from tests.engine.benchmarks.test_imported import MEME, SET

SMALL = BenchmarkSettings(method="mhabbo,random", sets="w20-10pc", repeats=2, generations=5)


@pytest.fixture
def computed(monkeypatch):
    """How many cells each benchmark of a test had to compute."""
    counts, spread = [], job.spread

    def counting(task, work, *rest):
        counts.append(len(work))
        return spread(task, work, *rest)

    monkeypatch.setattr(job, "spread", counting)
    return counts


class InMemory(Cache):
    def __init__(self):
        self.kept = {}

    def get(self, keys):
        return {key: self.kept[key] for key in keys if key in self.kept}

    def put(self, key, content):
        self.kept[key] = content


def run_benchmark(suite, files=(), settings=SMALL, **options):
    return run("benchmark", suite, *files, **vars(settings), **options)


def untimed(result):
    return [row | {"seconds": 0} for row in result.as_json()["rows"]]


def own_files(name="mine"):
    sequences = planted_set("w20-10pc")
    bed = write_bed(sequences.truth, sequences.names)
    return [Upload(f"{name}.fasta", write_fasta(sequences)), Upload(f"{name}.sites.bed", bed)]


def check_exports(result):
    files = {export.name: export.build() for export in exports(result)}
    assert len(pd.read_csv(io.BytesIO(files["runs.csv"]))) == len(result.as_json()["rows"])
    names = zipfile.ZipFile(io.BytesIO(files["tables.zip"])).namelist()
    assert len(set(names)) == len(names) == files["tables.tex"].count(b"\\begin{tabular}")
    assert decode(encode(result), Benchmark).as_json() == result.as_json()
    json.dumps(result.as_json(), allow_nan=False)
    return files


def test_the_planted_motif_is_found_and_random_sites_miss_it():
    result = run_benchmark("planted", settings=replace(SMALL, method="mhabbo,motifs,random", generations=30))
    rows = {row["method"]: row for row in result.rows()}
    assert min(rows["mhabbo"]["nCC"], rows["motifs"]["nCC"]) > 0.8
    assert max(abs(row["random nCC"]) for row in rows.values()) < 0.05
    assert rows["mhabbo"]["hypervolume"] > rows["random"]["hypervolume"] + 0.1
    assert rows["motifs"]["hypervolume"] is None
    check_exports(result)


def test_a_stopped_benchmark_resumes_and_a_new_method_adds_only_its_cells(computed):
    def stop(_, stage):
        if stage.startswith("3 of"):
            raise Cancelled

    with caching(InMemory()), threads(1):
        with pytest.raises(Cancelled):
            run_benchmark("planted", progress=stop)
        resumed = run_benchmark("planted")
        run_benchmark("planted", settings=replace(SMALL, method="mhabbo,random,dept"))
        run_benchmark("planted")
    fresh = run_benchmark("planted")
    assert computed == [4, 1, 2, 0, 4]
    assert untimed(resumed) == untimed(fresh)


def test_the_ablations_ends_share_their_methods_cells(computed):
    result = run_benchmark("planted", settings=replace(SMALL, method="mhabbo,ablation", repeats=1))
    assert computed == [len(ABLATION_STEPS)]
    assert tuple(result.tables.sections(result)["Ablation"][0].rows["step"]) == ABLATION_STEPS


def test_processes_give_the_same_result():
    here = run_benchmark("planted")
    with processes(2):
        assert untimed(run_benchmark("planted")) == untimed(here)


def test_own_files_score_as_the_same_built_in_set_does():
    own = run_benchmark("sequences", own_files("=a_b&<i>"), replace(SMALL, sets=""))
    built_in = run_benchmark("planted", settings=SMALL)
    assert [row | {"set": ""} for row in untimed(own)] == [row | {"set": ""} for row in untimed(built_in)]
    files = check_exports(own)
    assert b"'=a_b" in files["runs.csv"]
    assert rb"=a\_b\&$<$i$>$" in files["tables.tex"]
    assert b"=a_b&<i>" not in files["report.html"]


@pytest.mark.parametrize("method", ["random", "motifs"])
def test_sequences_without_known_sites(method):
    result = run_benchmark("sequences", own_files()[:1], replace(SMALL, sets="", method=method, repeats=1))
    assert "nCC" not in result.rows()[0]
    check_exports(result)


def test_an_imported_result_is_scored_alike():
    files = [Upload("two.fa", write_fasta(SET)), Upload("known.bed", b"a\t4\t9\nc\t0\t5\n")]
    settings = replace(SMALL, sets="", method="random")
    result = run_benchmark("sequences", files, settings, imports=[Upload("meme.txt", MEME.encode())])
    [row] = [row for row in result.as_json()["rows"] if row["method"] == "MEME (imported)"]
    assert (row["nSn"], row["nPPV"], row["F"]) == (0.5, 0.5, 0.5)
    check_exports(result)


def test_an_import_on_fewer_sets_does_not_lead_the_headline():
    files = [Upload("two.fa", write_fasta(SET)), Upload("two.bed", f"a\t4\t9\n{'b' * 30}\t2\t7".encode()), *own_files()]
    settings = replace(SMALL, sets="", method="random")
    result = run_benchmark("sequences", files, settings, imports=[Upload("meme.txt", MEME.encode())])
    assert [(row["sets"], row["nCC"] == 1) for row in result.rows()] == [(2, False), (1, True)]
    assert "MEME" not in result.headline()


def test_a_method_that_refuses_a_set_is_noted():
    files = [*own_files(), Upload("lone.fasta", b">a\nACGTACGTAGCTAGCTAGCATCGAT")]
    result = run_benchmark("sequences", files, replace(SMALL, sets=""))
    assert any(note.startswith("mhabbo did not run on lone") for note in result.notes)
    check_exports(result)
    with pytest.raises(InputError, match="did not run"):
        run_benchmark("sequences", files[2:], replace(SMALL, sets=""))


def test_the_papers_tables_from_a_folder(shared):
    settings = replace(SMALL, sets="hm03r", method="mhabbo,mhabbo-paper", generations=100, repeats=1)
    result = run_benchmark("tompa", [str(shared / "tompa/original")], settings)
    tables = {table.name: table.rows for table in result.tables.sections(result)["The paper's tables"]}
    points = tables["table-7"].dropna(subset="support")
    assert len(points) == 12 and (points["mhabbo"] >= points["published similarity"]).all()
    assert tables["table-10"]["source"].value_counts().to_dict() == {"published": 12, "measured here": 2}
    check_exports(result)


def test_selecting_first_finds_accuracy_in_shuffled_labels():
    settings = BenchmarkSettings(method="cmim-ibcs", sets="sim-124,sim-42", repeats=1, generations=30, max_snps=5000)
    result = run_benchmark("simulated", settings=settings)
    assert [row["method"] for row in result.rows()] == ["cmim-ibcs", "cmim-ibcs (accuracy)"]
    for row in result.rows():
        assert row["nested accuracy"] < 0.65 < 0.75 < row["select-first, shuffled labels"]
    check_exports(result)


def test_a_users_study_with_three_classes(shared):
    table = str(shared / "genotypes/gametes_3class/gametes_3class.csv")
    settings = BenchmarkSettings(method="lasso", repeats=1, folds=2)
    result = run_benchmark("study", [table], settings)
    assert [(each.rows, each.columns) for each in result.sets] == [(1600, 20)]
    check_exports(result)


@pytest.mark.parametrize(
    ("suite", "files", "changes", "cause"),
    [
        ("planted", [], {"method": "meme"}, "no method named 'meme'"),
        ("planted", [], {"sets": "hm03r"}, "no data set named"),
        ("planted", ["a.fasta"], {}, "takes no file"),
        ("nothing", [], {}, "no suite"),
        ("tompa", [], {}, "one folder"),
        ("sequences", [], {}, "needs files"),
        ("sequences", ["a.fa", "b.fa", "c.bed"], {}, r"c\.bed has no FASTA"),
        ("sequences", ["a.fa", "a.fasta.gz"], {}, "Rename one"),
    ],
)
def test_refusals(suite, files, changes, cause):
    with pytest.raises(InputError, match=cause):
        run_benchmark(suite, files, BenchmarkSettings(**changes))
