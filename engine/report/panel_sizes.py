"""The Pareto front of held-out score against panel size."""

import pandas as pd

from motifnest.engine.report.parts import Chart, Table
from motifnest.engine.report.scores import HEIGHT
from motifnest.engine.report.theme import BLUE, GREEN, GREY, RED, new_figure
from motifnest.engine.snps.result import PanelResult


def front_chart(result: PanelResult) -> Chart:
    """Each point's `customdata` is its size."""
    name, points = result.held_out.name, result.front
    figure = new_figure("SNPs in the panel", f"Held-out {name}", HEIGHT + 40)
    best = [point for point in points if point.pareto]
    line = {"color": BLUE, "shape": "hv"}
    figure.add_scatter(
        x=[*(point.snps for point in best), points[-1].snps],
        y=[*(point.score for point in best), best[-1].score],
        mode="lines",
        line=line,
        hoverinfo="skip",
        showlegend=False,
    )
    series = [
        ("Pareto front", [(each.snps, each.score) for each in best], BLUE, "circle"),
        (
            "A smaller panel does as well",
            [(each.snps, each.score) for each in points if not each.pareto],
            GREY,
            "circle",
        ),
    ]
    if len(result.model.classes) > 2:
        accuracies = result.size_curve.series()["Balanced accuracy"].tolist()
        sized = [(point.snps, each) for point, each in zip(points, accuracies, strict=True)]
        series.append(("Balanced accuracy", sized, GREEN, "diamond"))
        figure.update_yaxes(title="Held-out AUC or accuracy")
    for label, pairs, colour, symbol in series:
        sizes = [size for size, _ in pairs]
        figure.add_scatter(
            x=sizes,
            y=[score for _, score in pairs],
            customdata=sizes,
            name=label,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 10},
            unselected={"marker": {"opacity": 1}},
            hovertemplate="%{x:,} SNPs: %{y:.3f}<extra></extra>",
        )
    own = {"color": RED, "symbol": "circle-open", "size": 18, "line": {"width": 3}}
    figure.add_scatter(
        x=[result.size],
        y=[result.held_out.score.value],
        name="This panel",
        mode="markers",
        marker=own,
        unselected={"marker": {"opacity": 1}},
        hoverinfo="skip",
    )
    ticks = [10**power for power in range(9)] if points[-1].snps > 300 else [1, 2, 5, 10, 20, 50, 100, 200]
    figure.update_xaxes(type="log", tickvals=ticks, tickformat=",")
    low, high = min(result.fold_panel_sizes), max(result.fold_panel_sizes)
    caption = "Each point is that size's score in all folds. The best of many points is flattered by the choice. "
    if low < high:
        caption += f"The headline is not: each fold chose its own size, from {low:,} to {high:,} SNPs, in training."
    return Chart("Score against panel size", figure, caption.strip())


def front_table(result: PanelResult) -> Table:
    series = result.size_curve.series()
    rows = pd.DataFrame({"SNPs": result.size_curve.sizes} | series | {"Pareto": [each.pareto for each in result.front]})
    return Table("The front", rows, formats=dict.fromkeys(series, "%.3f"))
