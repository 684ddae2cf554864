import subprocess
from dataclasses import replace

import numpy as np
import pytest
from bed_reader import open_bed

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.runtime.errors import InputError
from tests.cohort import CALLS, LABELS, SAMPLES, assert_clean, noted, plink, upload


def test_bed_agrees_with_bed_reader(shared):
    path = shared / "genotypes" / "for_exercise" / "for_exercise.bed"
    study, peer = read_study(path), open_bed(path)
    np.testing.assert_array_equal(study.genotypes.calls(), np.maximum(peer.read(dtype="int8").T, -1))
    markers = study.markers
    assert (markers.ids, markers.chromosomes, study.samples) == tuple(map(tuple, (peer.sid, peer.chromosome, peer.iid)))
    assert [allele or "0" for allele in markers.counted] == list(peer.allele_1)
    np.testing.assert_array_equal(markers.positions, peer.bp_position)


@pytest.mark.parametrize(
    ("recode", "suffix"),
    [("", "ped"), ("tab", "ped"), ("compound-genotypes", "ped"), ("A", "raw"), ("AD include-alt", "raw"),
     ("A-transpose", "traw"), ("vcf-iid", "vcf"), ("vcf bgz", "vcf.gz")],
)  # fmt: skip
def test_what_plink_exports_is_the_same_study(shared, tmp_path, recode, suffix):
    prefix = shared / "genotypes" / "asthma" / "asthma"
    command = ["plink1.9", "--bfile", prefix, "--memory", "256", "--recode", *recode.split(), "--out", tmp_path / "x"]
    subprocess.run(command, check=True, capture_output=True)
    original = read_study(prefix)
    study = read_study(tmp_path / f"x.{suffix}", labels=None if suffix in ("ped", "raw") else f"{prefix}.fam")
    assert (study.markers.ids, study.classes) == (original.markers.ids, original.classes)
    np.testing.assert_array_equal(study.labels, original.labels)
    swapped = np.array(study.markers.counted) != original.markers.counted
    assert (np.array(study.markers.counted) == original.markers.other)[swapped].all()
    calls = study.genotypes.calls()
    np.testing.assert_array_equal(
        np.where(swapped[:, None] & (calls >= 0), 2 - calls, calls), original.genotypes.calls()
    )


@pytest.mark.parametrize("kind", ["bed", "ped"])
def test_phenotypes_of_0_and_minus_9_are_unlabelled(kind):
    study = read_study(*plink([0, -9, *LABELS[2:] + 1], kind=kind))
    assert (study.samples, study.classes) == (SAMPLES[2:], ("control", "case"))
    assert noted(study, "Left out 2 samples without a label")
    np.testing.assert_array_equal(study.genotypes.calls(), CALLS[:, 2:])


def test_phenotypes_of_only_0_and_1():
    with pytest.raises(InputError, match=r"PLINK reads 0 as missing.*--positive 1"):
        read_study(*plink(LABELS))
    assert_clean(read_study(*plink(LABELS), positive="1"))
    assert read_study(*plink(LABELS), need_labels=False).classes == ()


def test_families_that_reuse_ids_hold_distinct_samples():
    study = read_study(*plink(families=np.arange(70) // 2 + 1, samples=np.arange(70) % 2 + 1))
    assert (study.samples[:3], study.families[:3]) == (("1_1", "1_2", "2_1"), ("1", "1", "2"))


def test_any_file_of_a_set_or_its_prefix_finds_the_others(tmp_path):
    for file in plink():
        (tmp_path / f"v1.{file.name}").write_bytes(file.content)
    for name in ("v1.set.bed", "v1.set.fam", "v1.set"):
        assert_clean(read_study(str(tmp_path / name)))
    assert_clean(read_study(*plink()[::-1]))


def test_a_set_that_does_not_fit_together():
    bed, bim, fam = plink()
    ped, places = plink(kind="ped")
    sets = {
        "lacks its .fam": [bed, bim],
        "lacks its .map": [ped],
        "set.bed is cut short": [replace(bed, content=bed.content[:-1]), bim, fam],
        "set.bed is too long": [bed, replace(bim, content=bim.content.partition(b"\n")[2]), fam],
        "set.bim, line 2, has 5 fields": [bed, replace(bim, content=bim.content.replace(b"rs101\t", b"")), fam],
        "11 SNPs of set.map need": [ped, replace(places, content=places.content.partition(b"\n")[2])],
        "intervals": [upload("chr1\t5\t9\n", "peaks.bed")],
        "not one PLINK set": [bed, bim, fam, upload("a,b\n")],
    }
    for words, files in sets.items():
        with pytest.raises(InputError, match=words):
            read_study(*files)


def test_ped_with_indels_numbered_alleles_and_half_calls():
    ped = "a a 0 0 1 1 A AT 1 1 C 0\nb b 0 0 1 2 AT AT 1 2 C C\nc c 0 0 1 2 A A 2 2 C T\n"
    study = read_study(upload(ped, "x.ped"), upload("1 rs1 5\n1 rs2 1e+05\n1 rs3 7\n", "x.map"))
    assert study.genotypes.calls().tolist() == [[1, 0, 2], [0, 1, 2], [-1, 0, 1]]
    assert (study.markers.counted, study.markers.other) == (("A", "2", "T"), ("AT", "1", "C"))
    assert study.markers.positions.tolist() == [5, 100_000, 7]
