"""The alleles that each reader records let a model from one format score the same people in another."""

import numpy as np
import pytest

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.snps.job import classify
from motifnest.engine.snps.predict.job import predict
from motifnest.engine.snps.predict.result import PredictInput
from motifnest.engine.snps.settings import ClassifySettings
from tests.cohort import CALLS, SAMPLES, SNPS, plink, read, tall, text, upload, vcf, wide

SWAPPED = [
    ["1", 1, snp, "G", "A", ".", ".", ".", "GT", *(("1/1", "0/1", "0/0", "./.")[call] for call in calls)]
    for snp, calls in zip(SNPS, CALLS, strict=True)
]
RAW = [["FID", "IID", *(f"{snp}_A" for snp in SNPS)], *([row[0], row[0], *row[2:]] for row in wide("210.")[1:])]
FILES = {
    "ped": plink(kind="ped"),
    "vcf, swapped and reordered": [upload(vcf(SWAPPED[::-1]))],
    "raw, counting the other allele": [upload(text(RAW, " "))],
    "letters": [upload(tall(("AA", "GA", "GG", "")))],
    "letters of the other strand": [upload(wide(("TT", "CT", "CC", "")))],
}


@pytest.fixture(scope="module")
def model():
    study = read_study(*plink(np.where(CALLS[0] + CALLS[1] > 1, 2, 1)))
    return classify(study, ClassifySettings(folds=2)).model


def probabilities(model, study):
    return predict(PredictInput(model, study)).probabilities


@pytest.mark.parametrize("kind", FILES)
def test_the_same_people_in_another_format(model, kind):
    expected = probabilities(model, read_study(*plink()))
    assert expected[:, 1].std() > 0.2
    np.testing.assert_allclose(probabilities(model, read_study(*FILES[kind], need_labels=False)), expected, atol=1e-6)


def test_one_person_alone_shows_one_allele_of_most_snps(model):
    expected = probabilities(model, read_study(*plink()))
    header, *rows = wide(("AA", "AG", "GG", ""))
    for sample in range(0, len(SAMPLES), 7):
        alone = read([header, rows[sample]], need_labels=False)
        np.testing.assert_allclose(probabilities(model, alone)[0], expected[sample], atol=1e-6)
