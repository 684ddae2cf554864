import io
from xml.etree import ElementTree

import numpy as np
import pytest
import weblogo
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import DNA, PROTEIN, RNA
from motifnest.engine.motifs.simulate import noisy_motif
from motifnest.engine.report.logo import aligned_logos, letter_colours, letter_heights, logo_file, logo_svg


@pytest.mark.parametrize("sites", [1, 10, 5000])
@pytest.mark.parametrize("alphabet", [DNA, RNA, PROTEIN], ids=lambda alphabet: alphabet.name)
def test_heights_are_weblogos(alphabet, sites):
    rng = np.random.default_rng(sites)
    counts = rng.multinomial(sites, rng.dirichlet([0.2] * alphabet.size, 6)).astype(float)
    theirs = weblogo.std_alphabets[alphabet.name.lower()]
    assert theirs.letters() == alphabet.letters
    bits = weblogo.LogoData.from_counts(theirs, counts, weblogo.parse_prior("auto", theirs)).entropy / np.log(2)
    np.testing.assert_allclose(letter_heights(Motif("", alphabet, counts)), counts / sites * bits[:, None], rtol=1e-9)


def test_letters_are_drawn_as_tall_as_their_heights_with_the_tallest_on_top():
    motif = Motif("", DNA, np.array([[900.0, 0, 0, 0], [0, 300, 600, 0]]))
    picture = imread(io.BytesIO(logo_file(motif, "png")))[:, :, :3]
    colours = letter_colours(DNA)
    rows = [np.flatnonzero((abs(picture - to_rgb(colours[each])).max(axis=2) < 0.1).any(axis=1)) for each in "ACG"]
    drawn, heights = np.array([len(each) for each in rows]), letter_heights(motif).max(axis=0)[:3]
    np.testing.assert_allclose(drawn / drawn[0], heights / heights[0], atol=0.01)
    assert rows[2].max() < rows[1].min()


@pytest.mark.parametrize("offset", [-3, 0, 4])
def test_aligned_logos_are_equally_wide(offset):
    logos = aligned_logos(noisy_motif("TGACGTCA"), noisy_motif("GACGT"), offset)
    assert len({ElementTree.fromstring(logo.svg).get("width") for logo in logos}) == 1


def test_a_motif_with_no_information_is_an_empty_logo():
    svg = logo_svg(Motif("", DNA, np.full((3, 4), 1e6)))
    assert svg.startswith("<svg") and not any(colour.lower() in svg for colour in letter_colours(DNA).values())
