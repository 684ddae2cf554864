import pytest

from motifnest.datastore.downloads import geo
from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.runtime.errors import InputError
from tests.cohort import assert_clean
from tests.geo_server import geo_server


@pytest.fixture(autouse=True)
def requested(monkeypatch):
    with geo_server(monkeypatch) as paths:
        yield paths


def test_a_series_is_downloaded_once(requested):
    assert_clean(read_study(geo.local_source("gse16125")))
    assert geo.fetch_series("GSE16125").name == "GSE16125_series_matrix.txt.gz"
    folder = "/series/GSE16nnn/GSE16125/matrix/"
    assert requested == [folder, folder + "GSE16125_series_matrix.txt.gz"]


def test_several_platforms_are_offered():
    assert geo.matrices("GSE9222") == [geo.Matrix(f"GSE9222-GPL{id}", 1_572_864) for id in (3718, 3720)]
    for accession in ("GSE9222", "GSE9222-GPL1"):
        with pytest.raises(InputError, match="Choose GSE9222-GPL3718 or GSE9222-GPL3720"):
            geo.fetch_series(accession)
    assert_clean(read_study(geo.fetch_series("GSE9222-GPL3720")))


@pytest.mark.parametrize(
    ("accession", "limit", "words"),
    [("GSE12", None, "Could not download"), ("GSE13", None, "no series matrix"), ("GSE14", None, "404"),
     ("GSE16125", 100, "over the limit")],
)  # fmt: skip
def test_a_failed_download_leaves_no_file(home, accession, limit, words):
    with pytest.raises(InputError, match=words):
        geo.fetch_series(accession, limit)
    assert not [file for file in (home / "downloads").iterdir() if file.suffix != ".html"]


def test_other_text_is_never_requested(requested, tmp_path, monkeypatch):
    for text in ("GSM1", "GSE1/../x", "GSE", "GSE1-"):
        assert geo.local_source(text) == text
        with pytest.raises(InputError, match="such as GSE9222"):
            geo.fetch_series(text)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "GSE16125").touch()
    assert geo.local_source("GSE16125") == "GSE16125"
    assert not requested
