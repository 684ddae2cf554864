"""Sequence logos, with the heights that WebLogo 3 draws by default (Crooks et al. 2004)."""

import io
from functools import cache, lru_cache

import logomaker
import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from scipy.special import digamma

from motifnest.engine.motifs.consensus import iupac
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import PROTEIN, Alphabet
from motifnest.engine.report.parts import Picture
from motifnest.engine.report.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED

# Letters take WebLogo's classic and chemistry groups, in colours that show on light and dark pages.
_NUCLEOTIDE_COLOURS = {"A": GREEN, "C": BLUE, "G": ORANGE, "TU": RED}
_PROTEIN_COLOURS = {"GSTYC": GREEN, "NQ": PINK, "KRH": BLUE, "DE": RED, "PAWFLIMV": GREY}
INK = "#7d7d7d"
# Percent of each amino acid in proteins at large, in alphabet order: the composition that WebLogo assumes.
_AMINO_ACIDS = (8.2, 1.7, 5.3, 6.2, 3.9, 7.2, 2.2, 5.2, 5.7, 9.0, 2.4, 4.4, 5.1, 4.0, 5.7, 6.9, 5.8, 6.6, 1.3, 3.2)
COLUMN, HEIGHT, LEFT, BOTTOM, EDGE = 0.3, 1.5, 0.5, 0.26, 0.08  # inches
_SIGNED = {"svg": ["Creator", "Date", "Format", "Type"], "png": ["Software"], "pdf": ["CreationDate"]}  # left out
KINDS = tuple(_SIGNED)
_MIN_BITS = 0.004  # a shorter letter is thinner than a pixel


def letter_heights(motif: Motif) -> np.ndarray:
    """Bits for each position and letter.

    A stack is as tall as the posterior mean of its relative entropy under a Dirichlet prior (Wolpert and Wolf
    1995), which corrects for few sites. Its letters divide that height by their observed frequencies.
    """
    size = motif.alphabet.size
    composition = np.array(_AMINO_ACIDS) / 100 if motif.alphabet == PROTEIN else np.full(size, 1 / size)
    posterior = motif.counts + size**0.5 * composition
    total = posterior.sum(axis=1, keepdims=True)
    log_ratio = digamma(posterior + 1) - digamma(total + 1) - np.log(composition / composition.sum())
    return motif.probabilities * (posterior / total * log_ratio).sum(axis=1, keepdims=True) / np.log(2)


def letter_colours(alphabet: Alphabet) -> dict[str, str]:
    groups = _PROTEIN_COLOURS if alphabet == PROTEIN else _NUCLEOTIDE_COLOURS
    return {letter: colour for letters, colour in groups.items() for letter in letters}


def logo_svg(motif: Motif, before: int = 0, after: int = 0) -> str:
    """A logo with no background. Empty columns `before` and `after` it line it up with another."""
    picture = _picture(letter_heights(motif).tobytes(), motif.alphabet, before, after, "svg").decode()
    return picture[picture.index("<svg") :]


def logo_picture(motif: Motif, before: int = 0, after: int = 0) -> Picture:
    return Picture(logo_svg(motif, before, after), f"Sequence logo of {iupac(motif)}")


def logo_file(motif: Motif, kind: str) -> bytes:
    """A logo as one of KINDS."""
    return (
        logo_svg(motif).encode()
        if kind == "svg"
        else _picture(letter_heights(motif).tobytes(), motif.alphabet, 0, 0, kind)
    )


def aligned_logos(query: Motif, target: Motif, offset: int) -> tuple[Picture, Picture]:
    """Two logos of one width, the target's first column under the query's column `offset`."""
    first, end = min(0, offset), max(query.width, offset + target.width)
    above = logo_picture(query, -first, end - query.width)
    return above, logo_picture(target, offset - first, end - offset - target.width)


@lru_cache(maxsize=128)
def _picture(content: bytes, alphabet: Alphabet, before: int, after: int, kind: str) -> bytes:
    heights = np.frombuffer(content).reshape(-1, alphabet.size)
    inches = LEFT + COLUMN * (before + len(heights) + after) + EDGE
    figure = Figure(figsize=(inches, HEIGHT))
    figure.subplots_adjust(LEFT / inches, BOTTOM / HEIGHT, 1 - EDGE / inches, 1 - EDGE / HEIGHT)
    draw_logo(figure.add_subplot(), heights, alphabet, before, after)
    figure.text(0.03 / inches, 0.56, "bits", color=INK, size=11, rotation=90, va="center")
    return saved(figure, kind)


def draw_logo(axes: Axes, heights: np.ndarray, alphabet: Alphabet, before: int = 0, after: int = 0) -> None:
    width = len(heights)
    axes.add_collection(_stacks(heights, alphabet), autolim=False)

    top = max(np.log2(alphabet.size), heights.sum(axis=1).max())
    axes.set(xlim=(0.5 - before, width + after + 0.5), ylim=(0, top))
    axes.set_xticks([1, *range(5, width + 1, 5)])
    axes.set_yticks(range(0, int(top) + 1, 1 if top < 3 else 2))
    axes.tick_params(colors=INK, labelsize=11, length=2, pad=2)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(INK)


def saved(figure: Figure, kind: str) -> bytes:
    """An SVG with no background, a PNG at 300 dots per inch, or a PDF with the fonts that journals ask for."""
    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format=kind, dpi=300, transparent=kind == "svg", metadata=dict.fromkeys(_SIGNED[kind]))
    return file.getvalue()


def _stacks(heights: np.ndarray, alphabet: Alphabet) -> PathCollection:
    """Each position's letters, the tallest on top."""
    colour_of = letter_colours(alphabet)
    outlines, colours = [], []
    for position, stack in enumerate(heights, 1):
        floor = 0.0
        for code in stack.argsort(kind="stable"):
            if stack[code] >= _MIN_BITS:
                into_position = Affine2D().scale(1, stack[code]).translate(position, floor)
                outlines.append(_glyph(alphabet.letters[code]).transformed(into_position))
                colours.append(colour_of[alphabet.letters[code]])
            floor += stack[code]
    return PathCollection(outlines, facecolors=colours, linewidths=0, clip_on=False)


@cache
def _glyph(letter: str) -> Path:
    """A letter's outline, one column wide and one bit tall. Shaping it once makes a logo several times quicker."""
    glyph = logomaker.Glyph(0, letter, 0, 1, ax=Figure().add_subplot(), width=0.92, font_name="DejaVu Sans")
    return glyph.patch.get_path()
