"""Figures and tables of a motif's sites. A figure's size does not grow with the number of sites."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import Sites
from motifnest.engine.report.logo import letter_colours
from motifnest.engine.report.theme import BLUE, GREEN, GREY, ORANGE, escape_html, new_figure

MAPPED_SEQUENCES = 40
_MAPPED_SITES = 2000
_BINS = 50
_ALIGNMENT_STYLE = """
.alignment { max-height: 26rem; overflow: auto; white-space: nowrap }
.alignment td, .alignment th { padding: 0 1.2rem 0 0; border: 0; text-align: left }
.alignment tt { font: 1.05rem monospace; letter-spacing: .08em }
"""


@dataclass(frozen=True, eq=False)
class MotifSites:
    """A motif with its sites, and what a picture needs to know of the sequences."""

    motif: Motif
    sites: Sites
    words: np.ndarray  # uint8[sites, width]
    names: Sequence[str]
    lengths: np.ndarray
    truth: Sites | None = None
    measures: dict[str, np.ndarray] = field(default_factory=dict)  # further columns, with a value for each site


def matrix_table(motif: Motif) -> pd.DataFrame:
    """The frequency of each letter at each position."""
    table = pd.DataFrame(motif.probabilities, columns=list(motif.alphabet.letters))
    table.insert(0, "position", np.arange(1, motif.width + 1))
    return table


def site_columns(located: MotifSites, limit: int | None = None) -> dict[str, np.ndarray]:
    """The first sites as a table's columns, with 1-based positions on the forward strand."""
    sites, letters = located.sites, located.motif.alphabet.decode(located.words[:limit])
    return {
        "sequence": np.array([located.names[index] for index in sites.sequence[:limit].tolist()], object),
        "start": sites.start[:limit] + 1,
        "end": sites.end[:limit],
        "strand": np.where(sites.reverse[:limit], "-", "+"),
        "site": np.frombuffer(letters.encode(), f"S{located.motif.width}").astype(str),
    } | {name: values[:limit] for name, values in located.measures.items()}


def site_table(located: MotifSites, limit: int | None = None) -> pd.DataFrame:
    return pd.DataFrame(site_columns(located, limit))


def alignment_html(located: MotifSites, limit: int) -> str:
    """The first sites as a table, with their letters in columns and in the logo's colours."""
    table = site_table(located, limit)
    colours = letter_colours(located.motif.alphabet)
    coloured = {ord(letter): f'<b style="color:{colour}">{letter}</b>' for letter, colour in colours.items()}
    table["sequence"] = [escape(name) for name in table["sequence"]]
    table.insert(0, "site", [f"<tt>{letters.translate(coloured)}</tt>" for letters in table.pop("site")])
    rows = "".join(
        "<tr>" + "".join(f"<td>{cell:.3g}" if isinstance(cell, float) else f"<td>{cell}" for cell in row)
        for row in table.itertuples(index=False)
    )
    heads = "".join(f"<th>{name}" for name in table.columns)
    return f'<div class="alignment"><table><tr>{heads}{rows}</table></div><style>{_ALIGNMENT_STYLE}</style>'


def recovery(located: MotifSites) -> str:
    """A sentence on how many of the known sites were found, or nothing where none are known."""
    sites, truth = located.sites, located.truth
    if not truth:
        return ""
    # Doubled centres are whole numbers. Both widths are known, so a minimum overlap is a maximum distance.
    centres, known = ((each.sequence.astype(np.int64) << 34) + each.start + each.end for each in (sites, truth))
    centres.sort()
    widths = truth.end - truth.start
    reach = abs(widths - located.motif.width) + np.minimum(widths, located.motif.width) // 2
    found = np.count_nonzero(centres.searchsorted(known + reach, "right") > centres.searchsorted(known - reach))
    return f"This motif finds {found:,} of the {len(truth):,} known sites, overlapping by three quarters or more."


def site_map(located: MotifSites) -> tuple[go.Figure, str]:
    """Each sequence as a line that carries its sites, and a caption that says which are drawn."""
    count = len(located.names)
    rows = np.arange(count)
    if count > MAPPED_SEQUENCES:
        holders = np.bincount(located.sites.sequence, minlength=count) > 0
        rows = np.sort(np.argsort(~holders, kind="stable")[:MAPPED_SEQUENCES])
    row_of = np.full(count, -1)
    row_of[rows] = np.arange(len(rows))

    figure = new_figure(f"Position ({_unit(located)})", height=120 + 18 * len(rows))
    lines = {"x": located.lengths[rows], "base": 0.5, "width": 0.08, "marker_color": GREY}
    figure.add_bar(y=np.arange(len(rows)), orientation="h", hoverinfo="skip", showlegend=False, **lines)
    sites = located.sites
    drawn = np.flatnonzero(row_of[sites.sequence] >= 0)
    shown = drawn[:_MAPPED_SITES]
    if located.truth is not None:
        known = np.flatnonzero(row_of[located.truth.sequence] >= 0)[:_MAPPED_SITES]
        figure.add_trace(_bars(located.truth, known, row_of, "Known site", GREEN, hollow=True))
    forward = "Site, + strand" if located.motif.alphabet.two_strands else "Site"
    figure.add_trace(_bars(sites, shown[~sites.reverse[shown]], row_of, forward, BLUE))
    figure.add_trace(_bars(sites, shown[sites.reverse[shown]], row_of, "Site, − strand", ORANGE))
    labels = [escape_html(name if len(name := located.names[row]) <= 24 else f"{name[:23]}…") for row in rows.tolist()]
    figure.update_layout(barmode="overlay", xaxis={"showgrid": False, "zeroline": False})
    figure.update_yaxes(
        tickvals=np.arange(len(rows)), ticktext=labels, range=(len(rows) - 0.4, -0.6), showgrid=False, zeroline=False
    )
    caption = "Each line is a sequence."
    if len(rows) < count:
        caption += f" Of the {count:,}, the first {len(rows)} are drawn, taking those with a site first."
    if len(shown) < len(drawn):
        caption += f" The first {len(shown):,} of their {len(drawn):,} sites are drawn."
    return figure, caption


def _bars(sites: Sites, chosen: np.ndarray, row_of: np.ndarray, name: str, colour: str, hollow: bool = False) -> go.Bar:
    start, end = sites.start[chosen], sites.end[chosen]
    # The outline keeps a site visible on a sequence a thousand times as long.
    marker = {"color": "rgba(0,0,0,0)" if hollow else colour, "line": {"color": colour, "width": 1.5}}
    return go.Bar(
        name=name,
        orientation="h",
        y=row_of[sites.sequence[chosen]],
        base=start + 0.5,
        x=end - start,
        width=0.8 if hollow else 0.4,
        marker=marker,
        customdata=np.column_stack([start + 1, end]),
        hovertemplate="%{customdata[0]} to %{customdata[1]}",
    )


def position_figure(located: MotifSites) -> go.Figure:
    """Where sites lie along their sequences, beside an even spread. Sites of a ChIP-seq factor peak in the middle."""
    sites, width = located.sites, located.motif.width
    lengths = located.lengths[located.lengths >= width]
    if len(lengths) and lengths.min() == lengths.max():
        windows = int(lengths[0]) - width + 1
        edges = np.linspace(0, windows, min(windows, _BINS) + 1).round()
        positions, origin = sites.start + 0.5, windows / 2
        titles = f"Distance from the sequence's centre ({_unit(located)})", "Sites at each position"
    else:
        edges = np.linspace(0, 100, _BINS // 2 + 1)
        positions, origin = 100 * (sites.start + 0.5) / (located.lengths[sites.sequence] - width + 1), 0
        titles = "Position along the sequence (% of length)", "Sites in each 1%"
    spans = np.diff(edges)
    density = np.histogram(positions, edges)[0] / spans
    figure = new_figure(*titles, height=280)
    figure.add_bar(x=edges[:-1] + spans / 2 - origin, y=density, width=spans, name="Sites", marker_color=BLUE)
    even = {"mode": "lines", "line": {"color": ORANGE, "dash": "dash"}, "name": "If spread evenly"}
    figure.add_scatter(x=edges[[0, -1]] - origin, y=[len(sites) / edges[-1]] * 2, **even)
    return figure.update_xaxes(zeroline=False)


def _unit(located: MotifSites) -> str:
    return {"DNA": "bp", "RNA": "nt", "protein": "residues"}[located.motif.alphabet.name]
