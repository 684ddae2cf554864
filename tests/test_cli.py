import json
import sys

import pytest

from motifnest import engine
from motifnest.datastore.command.parser import COMMANDS
from motifnest.datastore.store.store import Store
from motifnest.engine.formats.sequences import write_fasta
from motifnest.engine.jobs.declaration import Job


def test_front_prints_its_fields_and_then_answers_from_the_store(motifnest, monkeypatch):
    line = "front example:crp --strands forward --min-width 8 --max-width 12 --json"
    first = json.loads(motifnest(line)[1])
    assert {point["width"] for point in first["front"]} <= set(range(8, 13))
    assert {site["strand"] for point in first["front"] for site in point["sites"]} == {"+"}
    assert first["front"][0].keys() >= {"width", "support", "similarity", "consensus", "sites"}
    assert 0 < first["hypervolume"] < 1
    assert json.loads(motifnest(f"{line} --no-cache --threads 1")[1])["front"] == first["front"]
    monkeypatch.setattr(Job, "timed", lambda *_: pytest.fail("computed again"))
    assert json.loads(motifnest(line)[1]) == first | {"cached": True}


def test_found_motifs_are_exported_and_scanned_for(motifnest, tmp_path):
    code, table, _ = motifnest("motifs example:planted --count 1 --out found")
    assert code == 0
    assert "TGACCGATGC" in table or "GCATCGGTCA" in table
    assert b"<html" in (tmp_path / "found" / "report.html").read_bytes()
    sites = json.loads(motifnest("scan found/motifs.meme example:planted --json")[1])["sites"]
    assert len(sites) >= 15
    assert sites[0].keys() >= {"sequence", "start", "end", "strand"}


def test_a_saved_model_predicts(motifnest):
    panel = json.loads(motifnest("classify example:study --save-model kept --json")[1])
    assert (panel["samples"], panel["snps"]) == (600, 2000)
    assert panel["held_out"].keys() >= {"auc", "accuracy", "balanced_accuracy"}
    assert panel["selected"]
    predictions = json.loads(motifnest("predict kept example:study --json")[1])["predictions"]
    assert len(predictions) == 600
    assert predictions[0]["probabilities"].keys() == {"control", "case"}


def test_a_runs_command_and_python_reproduce_it(motifnest, tmp_path, monkeypatch, capsys):
    (tmp_path / "a'b c.fasta").write_bytes(write_fasta(engine.read_input("front", "example:lexa")))
    headline = motifnest('front "a\'b c.fasta" --mask-lower-case --no-archive --seed 3')[1].splitlines()[0]
    [run] = Store().runs()
    assert run.settings.changed() == {"seed": 3, "archive": False}
    assert json.loads(motifnest(f"{run.command().removeprefix('motifnest')} --json")[1])["cached"]
    monkeypatch.setitem(sys.modules, "motifnest.engine", engine)
    exec(run.python())
    assert capsys.readouterr().out.strip() == headline


def test_no_cache_stores_nothing(motifnest, home):
    assert motifnest("front example:lexa --no-cache")[0] == 0
    assert not home.exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("front gone.fasta", "gone.fasta"),
        ("front example:crp --method nothing", "must be one of mhabbo"),
        ("front example:crp --min-width x", "invalid int value"),
        ("front example:crp --threads 0", "at least 1"),
        ("front", "required"),
        ("classify example:crp", "example:study"),
        ("classify example:study --label x", "comes with its labels"),
        ("predict gone example:study", "gone"),
        ("scan jaspar:nothing example:crp", "nothing"),
        ("nothing", "invalid choice"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(motifnest, line, cause):
    code, out, err = motifnest(line)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(motifnest, command):
    code, out, _ = motifnest(f"{command} --help")
    assert code == 0
    assert f"usage: motifnest {command}" in out


@pytest.mark.parametrize("suffix", ["meme", "jaspar", "transfac", "homer"])
def test_motifs_are_not_tested_for_enrichment_in_the_sequences_that_they_came_from(motifnest, suffix):
    assert motifnest("motifs example:planted --count 2 --out found")[0] == 0
    own, other = (
        json.loads(motifnest(f"scan found/motifs.{suffix} example:{name} --json")[1]) for name in ("planted", "crp")
    )
    assert ["enrichment" in motif for motif in own["motifs"] + other["motifs"]] == [False, False, True, True]
    assert "no test" in own["headline"]
