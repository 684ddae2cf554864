import numpy as np
import pytest

from motifnest.engine.formats.genotypes.studies import read_study
from tests.cohort import LABELS, SAMPLES, WORDS, assert_clean, noted, plink, read, refusal, tall, text, upload, wide

COUNT = len(SAMPLES)
THREE = [str(sample % 3) for sample in range(COUNT)]


def sheet(delimiter="\t", ids=("IID",), header=True, name="sheet.txt", **columns):
    rows = [[*[sample] * len(ids), *cells] for sample, *cells in zip(SAMPLES, *columns.values(), strict=True)]
    return upload(text([[*ids, *columns]] * header + rows, delimiter), name)


def cycled(*cells):
    return [cells[sample % len(cells)] for sample in range(COUNT)]


def test_a_measured_trait():
    study = read(tall(), labels=sheet(height=cycled("1.5", "NA", "0", "-2e-1")), measured=True)
    assert (study.label, study.trait.name, study.classes, study.samples[:2]) == ("height", "height", (), ("s0", "s2"))
    assert study.trait.values[:3].tolist() == [1.5, 0, -0.2] and not study.labels.any()
    assert "Use regress" in refusal(tall(), labels=sheet(height=cycled("1.5", "2", "3")))
    assert "Use classify" in refusal(wide(), measured=True)
    assert read_study(*plink(cycled(0, 2.5, -9)), measured=True).trait.values[:3].tolist() == [0, 2.5, 0]


@pytest.mark.parametrize(
    ("cells", "values"),
    [(("950", "1,200"), [950, 1200]), (("1,200", "3,75"), [1.2, 3.75]), (("10 000", "1,200.5"), [10_000, 1200.5]),
     (("-999", "4"), [np.nan, 4]), (("-9", "-7"), [-9, -7]), (("−1", "1,000,000"), [-1, 10**6])],
)  # fmt: skip
def test_numbers_as_people_write_them(cells, values):
    study = read(wide(), covariates=sheet(ids=["sample"], weight=cycled(*cells)))
    np.testing.assert_array_equal(study.covariates[0].values[:2], values)


def test_points_that_group_thousands():
    weights = cycled("950", "1.200", "2.300", "3.400")
    assert "'1.200', whose point" in refusal(wide(), covariates=sheet(weight=weights))
    study = read(wide(), covariates=sheet(";", weight=weights, bmi=cycled("20,5", "21")))
    assert [each.values[1] for each in study.covariates] == [1200, 21]


def test_labels_as_numpy_saves_them():
    assert_clean(read(wide(label=[f"{label:.18e}" for label in LABELS])), ("0", "1"))


def test_a_comma_that_could_be_either_is_named():
    assert "'1,200', whose comma" in refusal(wide(), covariates=sheet(weight=cycled("1,200", "3")))


@pytest.mark.parametrize("ids", [("#IID",), ("IID",), ("FID", "IID")])
def test_plinks_phenotypes_of_0_1_and_2(ids):
    study = read(tall(), labels=sheet(ids=ids, PHENO1=THREE))
    assert (study.classes, len(study.samples)) == (("control", "case"), 46) and noted(study, "as PLINK reads it")
    severity = sheet(ids=ids, severity=THREE)
    assert "--classes 0 --classes 1 --classes 2" in refusal(tall(), labels=severity)
    assert read(tall(), labels=severity, classes=["0", "1", "2"]).labels[:4].tolist() == [0, 1, 2, 0]
    assert read(tall(), labels=severity, positive="2").samples == study.samples
    sex = read(tall(), labels=sheet(ids=ids, sex=THREE))
    assert (sex.classes, sex.labels[:2].tolist(), sex.checks) == (("female", "male"), [1, 0], ())


@pytest.mark.parametrize("count", [1, 4])
def test_a_headerless_covariate_file_gives_all_of_its_columns(count):
    file = sheet(" ", ("FID", "IID"), False, **{f"c{at}": THREE for at in range(count)})
    study = read_study(*plink(), covariates=file)
    assert [each.name for each in study.covariates] == [f"COVAR{at + 1}" for at in range(count)]
    assert study.covariates[0].values[:3].tolist() == [0, 1, 2]


def test_sex_age_batch_and_components_are_passed_on_unasked():
    file = sheet(status=WORDS, Gender=cycled("M", "f", ""), age=THREE, batch=THREE, PC1=THREE, coat=THREE)
    study = read(tall(), labels=file)
    assert [each.name for each in study.checks] == ["sex", "age", "batch", "PC1"] and not study.covariates
    assert study.checks[0].levels == ("female", "male") and study.checks[0].values[:2].tolist() == [1, 0]
    assert [each.name for each in read(tall(), labels=file, covariate_columns=["age"], ignore=["PC1"]).checks] == [
        "sex",
        "batch",
    ]


def test_a_family_column_counts_beside_a_fam_file():
    study = read_study(*plink(), labels=sheet(status=WORDS, family=[f"f{at // 14}" for at in range(COUNT)]))
    assert study.families[13:15] == ("f0", "f1")


def test_a_family_id_that_repeats_the_label_is_no_family():
    breeds = [f"b{at // 5}" for at in range(COUNT)]
    assert read_study(*plink(families=breeds), labels=sheet(breed=breeds)).families == ()


def test_groups():
    study = read(wide(herd=["", "", *THREE[2:]]), groups="Herd")
    assert_clean(study)
    assert study.groups[:4] == ("sample s0", "sample s1", "2", "0")


def test_two_hundred_classes():
    rows = [["sample", "label", "rs1"], *([f"s{at}", f"c{at % 200}", at % 3] for at in range(400))]
    assert len(read(rows).classes) == 200
    assert "2 to 200 classes" in refusal([*rows, ["last", "c200", 1]])


def test_healthy_controls_are_negative_and_the_positive_class_is_named():
    study = read(wide(label=[("HC", "AD")[label] for label in LABELS]))
    assert study.classes == ("HC", "AD") and noted(study, "The positive class is 'AD'")


def test_high_is_positive_though_low_comes_later():
    assert read(wide(label=[("low", "high")[label] for label in LABELS])).classes == ("low", "high")


def test_the_user_names_the_column_of_ids():
    assert_clean(read(wide(sample=[f"tube {at}" for at in range(COUNT)], animal=SAMPLES), id_column="animal"))


@pytest.mark.parametrize("keywords", [{"ignore": ["Chidren"]}, {"snp_columns": ["chidren"]}, {"id_column": "chidren"}])
def test_a_mistyped_column_is_refused(keywords):
    assert "Did you mean 'children'?" in refusal(wide(children=THREE), **keywords)


def test_a_column_may_be_named_in_any_file_that_has_it():
    labels = sheet(ids=["animal"], status=LABELS, Age=THREE)
    assert not read(tall(), labels=labels, id_column="animal", ignore=["age"]).checks
