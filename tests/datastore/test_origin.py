import pytest

from motifnest.datastore.jobs.request import run_name
from motifnest.datastore.store.run import Recipe


@pytest.mark.parametrize(("genome", "shown"), [("/home/someone/cow.fa", "cow.fa"), ("hg38", "hg38")])
def test_a_report_names_its_files_without_their_folders(genome, shown):
    recipe = Recipe(("/home/someone/hits.vcf",), {"genome": genome, "effect": "log(A/B)"}, {})
    assert recipe.origin("effects") == f"From hits.vcf. Genome: {shown}. Effect: log(A/B)."


def test_a_setting_of_release_1_that_did_not_apply_is_not_named():
    recipe = Recipe(("study.csv",), {}, {"method": "auto", "panel": 50}, version=1)
    assert recipe.origin("classify") == "From study.csv. Method: auto."


def test_several_sets_are_not_named_after_one_of_them():
    for job in ("motifs", "sets"):
        assert run_name(job, ["peaks/a.bed", "b.bed", "c.bed"]) == "a.bed and 2 more"
    assert run_name("scan", ["motifs.meme", "peaks/a.bed"]) == "a.bed"
