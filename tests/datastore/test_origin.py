import pytest

from motifnest.datastore.store.run import Recipe


@pytest.mark.parametrize(("genome", "shown"), [("/home/someone/cow.fa", "cow.fa"), ("hg38", "hg38")])
def test_a_report_names_its_files_without_their_folders(genome, shown):
    recipe = Recipe(("/home/someone/hits.vcf",), {"genome": genome, "effect": "log(A/B)"}, {})
    assert recipe.origin("effects") == f"From hits.vcf. Genome: {shown}. Effect: log(A/B)."
