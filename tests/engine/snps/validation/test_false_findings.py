from dataclasses import replace

import numpy as np
import pytest

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.report.checks import confounder_parts
from motifnest.engine.snps.data.study import Covariate
from motifnest.engine.snps.job import classify, regress
from motifnest.engine.snps.settings import ClassifySettings, RegressSettings
from motifnest.engine.snps.validation.nested_cv import design
from motifnest.engine.snps.validation.polygenic import half_scores
from motifnest.engine.snps.validation.structure_text import structure_notes
from tests.people import frequencies, sibships, study_of

QUICK = ClassifySettings(folds=5, pair_snps=0)
ORIGIN = np.arange(400) % 2


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def mixed(random):
    return random.binomial(2, frequencies(random, 600, 2, 0.1)[:, ORIGIN])


def test_a_label_of_families_scores_only_for_relatives(random):
    calls = sibships(random, random.uniform(0.2, 0.8, (800, 1)).repeat(40, axis=1), 8)
    result = classify(study_of(calls, np.arange(320) // 8 % 2), QUICK)
    assert not result.beats_chance and result.for_relatives.low > 0.6
    assert "unrelated" in result.headline() and confounder_parts(result)[-1].title == "Relatives"


def test_named_groups_stay_whole_and_are_no_relatives(mixed):
    study = study_of(mixed, groups=tuple(str(sample // 20) for sample in range(400)))
    assert not np.ptp(design(study, QUICK).folds.reshape(20, 20), axis=1).any()
    assert classify(study, QUICK).for_relatives is None


def test_ancestry_explains_classes_and_traits_but_not_a_real_effect(random, mixed):
    result = classify(study_of(mixed, random.random(400) < 0.15 + 0.7 * ORIGIN), QUICK)
    assert result.beats_chance and result.as_json()["explained_by"] == ["ancestry"]
    assert result.model.explained_by == ("ancestry",) and "beyond ancestry" in result.headline()
    for effect, expected in (0, ("ancestry",)), (1.5, ()):
        trait = Covariate("yield", 2 * ORIGIN + effect * mixed[7] + random.normal(size=400))
        study = study_of(mixed, 0 * ORIGIN, classes=(), trait=trait)
        result = regress(study, RegressSettings(folds=5, pair_snps=0))
        assert result.beats_chance and result.explained_by == expected


def test_a_column_is_checked_unasked_and_stays_out_of_the_model(random):
    batch = np.arange(400) % 2
    calls = random.binomial(2, 0.3, (40, 400))
    calls[:3] = random.binomial(2, 0.1 + 0.7 * batch, (3, 400))
    checks = Covariate("age", random.normal(size=400)), Covariate("plate", batch.astype(float), ("a", "b"))
    result = classify(study_of(calls, random.random(400) < 0.15 + 0.7 * batch, checks=checks), QUICK)
    assert result.beats_chance and result.explained_by == ("plate",) and not result.model.covariates


@pytest.mark.parametrize(
    ("fields", "said", "aim"),
    [
        ({"label": "Breed"}, "auto", True),
        ({"classes": ("CEU", "YRI")}, "auto", True),
        ({}, "auto", False),
        ({}, "yes", True),
    ],
)
def test_ancestry_is_the_aim_where_the_classes_are_populations(mixed, fields, said, aim):
    result = classify(study_of(mixed, ORIGIN, **fields), replace(QUICK, populations=said))
    assert result.populations == aim and result.explained_by == (() if aim else ("ancestry",))


@pytest.mark.parametrize("declared", [True, False])
def test_a_score_from_the_x_chromosome_is_put_down_to_sex(shared, declared):
    study = read_study(shared.parent / "cases" / "sex-chromosome" / "sexb.bed")
    assert classify(study if declared else replace(study, checks=()), QUICK).explained_by == ("sex",)


def test_a_tumour_shares_a_fold_with_its_normal_tissue(shared):
    study = read_study(shared.parent / "cases" / "tumour-normal-pairs" / "pairs_series_matrix.txt.gz", label="tissue")
    assert not np.ptp(design(study, QUICK).folds.reshape(-1, 2), axis=1).any()


def test_a_result_says_what_the_reader_left_out_but_names_no_sample(mixed):
    study = study_of(mixed[:20], label="status", notes=("Left out 2 samples without a label: 'Ann', 'Bo'.",))
    fields = classify(study, QUICK).as_json()
    assert (fields["label"], fields["positive"]) == ("status", "case")
    assert "Left out 2 samples without a label." in fields["notes"] and "Ann" not in str(fields)


def test_ancestry_explains_three_classes(random):
    origin = np.arange(300) % 3
    labels = np.where(random.random(300) < 0.7, origin, random.integers(3, size=300))
    calls = random.binomial(2, frequencies(random, 500, 3, 0.1)[:, origin])
    result = classify(study_of(calls, labels, classes=("mild", "severe", "control")), QUICK)
    assert result.beats_chance and result.explained_by == ("ancestry",) and result.baselines[0].alone.value > 0.8


@pytest.mark.parametrize("planted", [False, True])
def test_a_breed_that_the_components_miss_is_ancestry_but_a_real_effect_is_not(shared, random, planted):
    folder = shared / "genotypes/cattle"
    study = read_study(folder / "cattle.bed", need_labels=False)
    red = np.array([line.endswith("Rotbunt") for line in (folder / "traits.tsv").read_text().splitlines()[1:]])
    calls = study.genotypes.calls().clip(0)
    liability = 2 * red + calls[calls.std(axis=1).argmax()] + random.normal(size=len(red))
    labels = (liability > np.median(liability) if planted else red).astype(np.int32)
    result = classify(replace(study, labels=labels, classes=("control", "case"), checks=(), label=""))
    assert result.beats_chance and result.explained_by == (() if planted else ("ancestry",))
    assert planted or "polygenic score" in result.headline()


def test_markers_in_no_order_do_not_make_a_real_trait_pass_for_ancestry(shared):
    folder = shared / "genotypes/wheat"
    result = regress(read_study(folder / "wheat.bed", labels=folder / "traits.tsv", label="yield2", measured=True))
    assert result.beats_chance and not result.explained_by


def test_a_polygenic_score_never_sees_its_own_fold(random, mixed):
    study, rows, folds = study_of(mixed), np.arange(400), np.arange(400) % 5
    outcome, design = random.normal(size=400), np.column_stack([np.ones(400), ORIGIN])
    one, other = (half_scores(study.genotypes, rows, each, folds, design) for each in (outcome, outcome * (folds > 0)))
    assert np.allclose(one[:, folds == 0], other[:, folds == 0]) and not np.allclose(one, other)


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("asthma/asthma.csv", ("8 samples are duplicates of others.", "relatives other than duplicates")),
        ("for_exercise/for_exercise.bed", ("are as alike as relatives to others. The SNPs lie on one autosome",)),
    ],
)
def test_the_notes_claim_no_relatives_that_the_snps_cannot_show(shared, file, said):
    notes = " ".join(structure_notes(design(read_study(shared / "genotypes" / file), QUICK)))
    assert all(each in notes for each in said) and "relatives of" not in notes


def test_the_notes_tell_relatives_from_named_groups(random, mixed):
    study = study_of(sibships(random, np.full((800, 40), 0.5), 4))
    study = replace(study, markers=replace(study.markers, chromosomes=tuple(str(1 + snp // 40) for snp in range(800))))
    named = study_of(mixed, groups=tuple(str(sample // 20) for sample in range(400)))
    assert structure_notes(design(study, QUICK))[0].startswith("160 samples are relatives of others.")
    assert structure_notes(design(named, QUICK))[0].startswith("400 samples are in one named group with others.")
