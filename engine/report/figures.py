"""Figures of a discovery for a paper: all motifs in one panel, and the positions of their sites."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from motifnest.engine.motifs.consensus import core_word
from motifnest.engine.motifs.p_values import p_text
from motifnest.engine.report.logo import INK, draw_logo, letter_heights, saved
from motifnest.engine.report.motifs import core_motif
from motifnest.engine.report.sites import MotifSites, position_histogram
from motifnest.engine.report.theme import BLUE, GREY, PALETTE

Rows = Sequence[tuple[str, MotifSites]]  # each motif with its label

_COLUMN, _MIN_COLUMNS, _HISTOGRAM, _MARGIN = 0.2, 16, 2.2, 0.65  # inches, but for the count of columns
_ROW, _ABOVE, _BELOW = 1.75, 0.45, 0.5


def motif_panel(rows: Rows, kind: str) -> bytes:
    """A row for each motif: its core, the reverse complement, and where its sites lie. All letters are equally wide."""
    cores = [core_motif(located.motif) for _, located in rows]
    logo = _COLUMN * max(_MIN_COLUMNS, *(core.width for core in cores))
    strands = 1 + cores[0].alphabet.two_strands
    width, height = strands * (_MARGIN + logo) + _MARGIN + _HISTOGRAM + 0.2, _ROW * len(rows)
    figure = Figure(figsize=(width, height))
    for row, (core, (label, located)) in enumerate(zip(cores, rows, strict=True)):
        bottom, tall = (height - _ROW * (row + 1) + _BELOW) / height, (_ROW - _ABOVE - _BELOW) / height
        lefts = [(_MARGIN + column * (_MARGIN + logo)) / width for column in range(strands + 1)]
        versions = ((core, label), (core.reverse_complement(), "Reverse complement"))
        for left, (motif, heading) in zip(lefts[:strands], versions, strict=False):
            axes = figure.add_axes((left, bottom, _COLUMN * motif.width / width, tall))
            draw_logo(axes, letter_heights(motif), motif.alphabet)
            axes.set_title(heading, loc="left", size=9)
            axes.set_ylabel("bits", color=INK)
        histogram = position_histogram(located)
        axes = figure.add_axes((lefts[-1], bottom, _HISTOGRAM / width, tall))
        axes.stairs(histogram.density, histogram.edges, fill=True, color=BLUE)
        axes.axhline(histogram.even, color=GREY, linestyle="--", linewidth=1)
        axes.set_xlabel(histogram.titles[0], size=8)
        axes.set_ylabel(histogram.titles[1], size=7)
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
        if located.centrality:
            axes.set_title(f"Central enrichment: p = {p_text(located.centrality.log10_p)}", loc="left", size=9)
    return saved(figure, kind)


def position_plot(rows: Rows, kind: str) -> bytes:
    """Every motif's sites on one axis, relative to an even spread."""
    figure = Figure(figsize=(6, 3.4 + 0.2 * len(rows)), layout="constrained")
    axes = figure.add_subplot()
    for number, (_, located) in enumerate(rows):
        histogram = position_histogram(located)
        test = f" (central p = {p_text(located.centrality.log10_p)})" if located.centrality else ""
        axes.plot(
            (histogram.edges[1:] + histogram.edges[:-1]) / 2,
            histogram.density / (histogram.even or 1),
            color=PALETTE[number % len(PALETTE)],
            linestyle=("-", "--", ":")[number // len(PALETTE) % 3],
            label=core_word(located.motif) + test,
        )
    axes.axhline(1, color=GREY, linestyle="--", linewidth=1)
    axes.set(xlabel=histogram.titles[0], ylabel="Sites, relative to an even spread", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper left", frameon=False, fontsize=9)
    return saved(figure, kind)
