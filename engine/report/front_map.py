"""A front as a map of width against support, alone or beside another method's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from motifnest.engine.motifs.discovery.result import Discovery
from motifnest.engine.motifs.front import grid
from motifnest.engine.motifs.front.distinct import distinct_points, support_in
from motifnest.engine.motifs.front.result import Front
from motifnest.engine.report.parts import Chart
from motifnest.engine.report.theme import BLUE, GREY, ORANGE, RED, SKY, new_figure

AXES = {"width": "Width (letters)", "similarity": "Similarity", "support": "Support (sequences)"}
LETTERS = "ABCD"  # that mark the distinct motifs

_HOVER = "Point %{customdata}<br>width %{x}<br>support %{y}<br>similarity %{hovertext}<extra></extra>"
_FAINT, _DEEP = "rgba(140,140,140,0.25)", "#0060A8"
_MIN_REACH = 5.0  # of the colours on either side of no lead


@dataclass(frozen=True)
class Landmark:
    """A significant motif's position on the map."""

    label: str
    width: int
    support: int


def landmarks(front: Front, discovery: Discovery) -> list[Landmark]:
    return [
        Landmark(f"Motif {rank}: {found.iupac}", len(found.iupac), support_in(front, discovery.names, found.sites))
        for rank, found in enumerate(discovery.motifs, 1)
        if found.significant
    ]


def front_map(front: Front, chosen: int | None = None, marks: Sequence[Landmark] = ()) -> Chart:
    """A marker for each point. A click gives back the point's number as its custom data."""
    points, numbers = front.points, front.ranking.argsort() + 1
    values, measure = (front.chance.lead, "Lead over chance") if front.chance else (points.similarity, "Similarity")
    size = float(np.clip(330 / (np.ptp(points.support) + 1), 5, 9))
    figure = new_figure(AXES["width"], AXES["support"], height=540)
    undimmed: dict[str, Any] = {"unselected": {"marker": {"opacity": 1}, "textfont": {"color": RED}}}
    beaten, keys = front.beats_chance, []
    for group, name, symbol, factor in (
        (~beaten, "Within chance" if front.chance else "Front", "circle", 0.6 if beaten.any() else 0.9),
        (beaten, "Beats chance", "square", 1.0),
    ):
        if group.any():
            figure.add_scatter(
                x=points.width[group],
                y=points.support[group],
                name=name,
                showlegend=False,  # where markers of many colours are drawn black, which a dark theme hides
                mode="markers",
                marker={
                    "color": values[group].round(2),
                    "coloraxis": "coloraxis",
                    "symbol": symbol,
                    "size": factor * size,
                },
                customdata=numbers[group].astype(np.int32),
                hovertext=points.similarity[group].round(3).tolist(),
                hovertemplate=_HOVER,
                **undimmed,
            )
            key = {"symbol": symbol, "size": 9 * factor, "color": BLUE if symbol == "square" else GREY}
            keys.append(go.Scatter(x=[None], y=[None], name=name, mode="markers", marker=key, legendrank=1))
    for letter, (point, _) in zip(LETTERS, distinct_points(front), strict=False):
        _label(figure, letter, points.width[point], points.support[point], ax=48, ay=12)
    if marks:
        star = {"symbol": "star", "size": 17, "color": RED, "line": {"color": "white", "width": 1}}
        x, y, text = zip(*((mark.width, mark.support, mark.label) for mark in marks), strict=True)
        look = {"mode": "markers", "marker": star, "hovertext": text, "hoverinfo": "text"}
        figure.add_scatter(x=x, y=y, name="Significant motifs", **look, **undimmed)
        for number, mark in enumerate(marks):
            _label(figure, mark.label.partition(":")[0], mark.width, mark.support, ax=40 * (number % 2), ay=-28)
    if chosen is not None:
        ring = {"color": RED, "size": size + 10, "symbol": "circle-open", "line": {"width": 3}}
        look = {"mode": "markers", "marker": ring, "hoverinfo": "skip"}
        figure.add_scatter(x=[points.width[chosen]], y=[points.support[chosen]], name="Chosen", **look, **undimmed)
    figure.add_traces(keys)
    bar = _bar(f"{measure} ({front.chance.unit})" if front.chance else measure)
    scale = _lead_scale(values) if front.chance else {"colorscale": [_FAINT, SKY, _DEEP]}
    figure.update_layout(coloraxis={"colorbar": bar} | scale, uirevision="map")
    figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False})
    caption = "Each marker is the motif of that width and support whose sites are most alike. "
    if front.chance:
        caption += f"Its colour shows its lead over {front.chance.null}. "
    caption += "Stars place the significant motifs, by the searched sequences that hold a site." * bool(marks)
    return Chart("", figure.update_xaxes(showgrid=False).update_yaxes(showgrid=False), caption.strip())


def overlaid(first: Front, second: Front, x: str, y: str) -> Chart:
    """Two methods' fronts of the same sequences, on two objectives."""
    figure = new_figure(AXES[x], AXES[y], height=420)
    for front, colour, symbol in ((first, BLUE, "circle"), (second, ORANGE, "x")):
        figure.add_scatter(
            x=getattr(front.points, x),
            y=getattr(front.points, y).round(3),
            name=f"{front.method} (hypervolume {front.hypervolume:.3f})",
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 6, "opacity": 0.7},
        )
    return Chart("Both fronts", figure)


def advantage(first: Front, second: Front) -> Chart:
    """By how much the first front's similarity leads at each width and support."""
    ours, theirs = (grid.attained(grid.as_grid(front.points, len(first.sequences))) for front in (first, second))
    narrowest = int(min(front.points.width.min() for front in (first, second) if len(front)))
    lead = np.where((ours > 0) | (theirs > 0), ours - theirs, np.nan)[narrowest:, 2:].T
    figure = new_figure(AXES["width"], AXES["support"], height=420).add_heatmap(
        z=lead.round(3),
        x0=narrowest,
        y0=2,
        zmid=0,
        colorscale=[[0, ORANGE], [0.5, f"rgba{(*bytes.fromhex(GREY[1:]), 0.15)}"], [1, BLUE]],
        colorbar=_bar("Difference in similarity"),
        hovertemplate="width %{x}, support %{y}: %{z}<extra></extra>",
        hoverongaps=False,
    )
    caption = (
        f"Blue where {first.method} reaches the higher similarity, and orange where {second.method} does. "
        "A method with no motif so wide and so common counts as 0."
    )
    return Chart("Which leads where", figure, caption)


def _lead_scale(leads: np.ndarray) -> dict[str, Any]:
    """Only a lead is blue. Grey deepens towards it, so a weak front still shows where it comes closest."""
    low, high = min(-_MIN_REACH, float(np.median(leads))), max(_MIN_REACH, float(leads.max()))
    zero = low / (low - high)
    return {"cmin": low, "cmax": high, "colorscale": [[0, _FAINT], [zero, GREY], [zero, SKY], [1, _DEEP]]}


def _bar(title: str) -> dict[str, Any]:
    """A colour bar under the plot, which leaves it a phone's whole width."""
    below = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
    return below | {"thickness": 10, "outlinewidth": 0, "title": {"text": title, "side": "bottom"}}


def _label(figure: go.Figure, text: str, x: int, y: int, **offset: int) -> None:
    box = {"bgcolor": "white", "bordercolor": GREY, "font": {"color": "black"}, "arrowcolor": RED, "arrowwidth": 1.5}
    figure.add_annotation(x=x, y=y, text=f"<b>{text}</b>", standoff=3, showarrow=True, **box, **offset)
