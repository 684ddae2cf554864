"""The chart that a scan and the enrichment of known motifs both show."""

from collections.abc import Sequence

import plotly.graph_objects as go

from motifnest.engine.report.theme import BLUE, GREY, new_figure


def enrichment_bars(
    labels: Sequence[str], fractions: Sequence[tuple[float, float]], control: str, height: int
) -> go.Figure:
    """For each motif, the fraction of segments with a site in the sequences and in the control. Labels are HTML."""
    rows = list(range(len(labels)))
    figure = new_figure("Segments with a site (%)", height=height)
    for side, (name, colour) in enumerate((("Sequences", BLUE), (control.capitalize(), GREY))):
        percents = [100 * pair[side] for pair in fractions]
        figure.add_bar(y=rows, x=percents, name=name, orientation="h", marker_color=colour, hovertemplate="%{x:.1f}%")
    return figure.update_yaxes(tickvals=rows, ticktext=labels, autorange="reversed", showgrid=False, zeroline=False)
