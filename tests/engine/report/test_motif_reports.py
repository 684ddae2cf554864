import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from motifnest.engine.formats.motifs.readers import read_motifs
from motifnest.engine.formats.sites import read_sites
from motifnest.engine.formats.source import Upload
from motifnest.engine.motifs.sequences import PROTEIN, Sites
from motifnest.engine.motifs.simulate import noisy_motif
from motifnest.engine.report import discovery, scan
from motifnest.engine.report.motifs import motif_exports
from motifnest.engine.report.sites import MotifSites, alignment_html, position_figure, recovery, short_names, site_map
from tests.motif_results import SEQUENCES, discovered, in_context, scanned


def files(module, result):
    return {export.name: export.build() for export in module.exports(result)}


def located(sites, lengths, truth=None):
    names = [f"s{index}" for index in range(len(lengths))]
    return MotifSites(
        noisy_motif("A" * 10), sites, np.zeros((len(sites), 10), np.uint8), names, np.array(lengths), truth
    )


@pytest.fixture(scope="module", params=[(discovery, in_context), (scan, scanned)], ids=["discovery", "scan"])
def exported(request):
    module, make = request.param
    return make(), module.exports(make()), files(module, make())


def test_bed_is_0_based_and_csv_1_based(exported):
    result, _, built = exported
    expected = [site for each in result.motifs for site in each.sites.as_json(result.names)]
    assert read_sites(Upload("sites.bed", built["sites.bed"]), SEQUENCES).as_json(result.names) == expected
    table = pd.read_csv(io.BytesIO(built["sites.csv"]))
    assert table["start"].tolist() == [site["start"] + 1 for site in expected]
    assert table["site"][0] == result.alphabet.decode(result.motifs[0].words[0])
    assert "'=1+1" in set(table["sequence"])


def test_all_four_motif_formats_are_offered(exported):
    result, _, built = exported
    for suffix in ("meme", "jaspar", "transfac", "homer"):
        back = read_motifs(Upload("motifs", built[f"motifs.{suffix}"]))
        assert [motif.consensus for motif in back] == [each.motif.consensus for each in result.motifs]


def test_the_report_needs_no_network_and_shows_names_as_text(exported):
    body = exported[2]["report.html"].decode().partition("<body>")[2]
    assert "<svg" in body and "jaspar.elixir.no/matrix/MA0139.2" in body
    assert "&lt;b&gt;x" in body and "<b>x" not in body
    assert not re.search(r"<(script|img|link)[^>]* (src|href)=", body)


def test_only_private_files_name_a_sequence(exported):
    _, exports, built = exported
    assert all(export.private == (b"CYP2D6" in built[export.name]) for export in exports)


def test_the_report_marks_a_candidate():
    report = files(discovery, discovered())["report.html"].decode()
    assert re.search(r"<h2>Candidate 2: \w+</h2>\s*<p>Not significant", report)


def test_results_with_nothing_found_can_be_exported():
    assert list(files(discovery, replace(discovered(), motifs=()))) == ["report.html"]
    built = files(scan, scanned(p_value=1e-30))
    assert built["sites.bed"] == b"" and built["sites.csv"].count(b"\n") == 1


def test_a_protein_is_offered_only_in_formats_that_take_it():
    offered = motif_exports([noisy_motif("MKV", alphabet=PROTEIN)])
    assert [export.name for export in offered] == ["motifs.meme", "motifs.transfac"]


@pytest.mark.parametrize("lengths", [[200] * 100_000, [200, 300] * 50_000, [10**7]], ids=["equal", "unequal", "one"])
def test_pictures_stay_small_with_100_000_sites(lengths):
    many = located(Sites.of(np.arange(100_000) % len(lengths), np.arange(100_000) % 191, 10), lengths)
    figure, caption = site_map(many)
    assert len(figure.to_json()) < 100_000 and "first" in caption
    assert len(alignment_html(many, 200)) < 100_000
    bars = position_figure(many).data[0]
    assert len(bars.x) <= 50 and np.dot(bars.y, bars.width) == pytest.approx(100_000)


def test_figures_for_a_paper_and_tables_are_offered():
    offered = {export.name: export for export in discovery.exports(in_context())}
    assert {"motif_1_rc.svg", "motif_1.pdf", "positions.svg", "known.csv", "spacings.csv"} <= offered.keys()
    panel = offered["motifs.pdf"].build()
    assert panel.startswith(b"%PDF") and b"/Type3" not in panel


@pytest.mark.parametrize(
    "pattern",
    ["{}_ENSG00000141510_promoter_upstream", "Homo_sapiens_promoter_of_gene_{}", "a" * 30 + "{}" + "b" * 30, "s{}"],
)
def test_the_maps_labels_stay_distinct(pattern):
    names = [pattern.format(number) for number in range(100, 140)]
    for group in (names, [*names[1:], "other"]):
        labels = short_names(group)
        assert len(set(labels)) == 40 and max(map(len, labels)) <= 24
    assert all(str(number) in label for number, label in enumerate(short_names(names), 100))


def test_a_long_name_takes_no_width_from_the_map():
    figure, _ = site_map(replace(located(Sites.of([0], [10], 10), [30, 30]), names=["s", "long" * 20]))
    assert figure.layout.yaxis.ticklabelposition == "inside" and len(figure.layout.yaxis.ticktext) == 2


def test_a_width_is_given_only_beside_the_word_that_has_it():
    result = discovered()
    table = pd.read_csv(io.BytesIO(files(discovery, result)["motifs.csv"]))
    assert list(table.columns[-2:]) == ["consensus", "width"] and table.consensus.str.len().equals(table.width)
    assert "width" not in result.rows()[0]


def test_central_sites_peak_at_zero():
    bars = position_figure(located(Sites.of([0, 1], [10, 10], 10), [30, 30])).data[0]
    assert (bars.x[np.argmax(bars.y)], max(bars.y)) == (0, 2)


@pytest.mark.parametrize(("sequence", "start", "found"), [(0, 17, 0), (0, 18, 1), (0, 32, 1), (0, 33, 0), (1, 25, 0)])
def test_a_known_site_is_found_by_an_overlap_of_three_quarters(sequence, start, found):
    sentence = recovery(located(Sites.of([sequence], [start], 10), [60, 60], truth=Sites.of([0], [20], 20)))
    assert f"finds {found} of the 1 known" in sentence
