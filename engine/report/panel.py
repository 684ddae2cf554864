"""Figures and tables of the SNPs in a panel."""

from typing import Any

import numpy as np
import pandas as pd

from motifnest.engine.report.parts import Chart, Table
from motifnest.engine.report.scores import CHANCE, HEIGHT
from motifnest.engine.report.theme import GREEN, GREY, RED, SKY, class_colour, escape_html, new_figure
from motifnest.engine.snps.result import ChosenSnp, PanelResult

_MAX_BARS = 20
_FORMATS = {
    "p-value": "%.2g",
    "Fraction of weight": "percent",
    "Fraction of folds": "percent",
    "Odds ratio": "%.2f",
    "95% from": "%.2f",
    "95% to": "%.2f",
}


def manhattan(result: PanelResult) -> Chart:
    points = result.manhattan
    x_title = "Chromosome" if points.chromosomes else "Position in the file"
    figure = new_figure(x_title, "−log₁₀ p", HEIGHT)
    for parity, colour in enumerate((GREY, SKY)):
        shown = points.chromosome % 2 == parity
        figure.add_scatter(
            x=points.x[shown].astype(np.float32),
            y=points.log_p[shown],
            mode="markers",
            marker={"color": colour, "size": 4},
            hoverinfo="skip",
            showlegend=False,
        )
    marks = (
        (
            "In the panel",
            points.panel,
            [snp.id for snp in result.panel],
            {"color": RED, "size": 8 if len(result.panel) < 100 else 4, "symbol": "diamond"},
        ),
        (
            "Causal",
            points.causal,
            result.causal,
            {"color": GREEN, "size": 15, "symbol": "circle-open", "line_width": 2},
        ),
    )
    for name, at, ids, marker in marks:
        if len(at):
            text = [escape_html(snp) for snp in ids]
            position = {"x": points.x[at], "y": points.log_p[at]}
            figure.add_scatter(
                **position, text=text, hoverinfo="text", mode="markers", marker=marker, name=name, showlegend=True
            )
    figure.add_hline(points.threshold, line=CHANCE)
    figure.update_xaxes(showgrid=False, zeroline=False).update_yaxes(rangemode="tozero")
    if points.chromosomes:
        figure.update_xaxes(
            tickvals=points.centres, ticktext=[escape_html(name) for name in points.chromosomes], tickangle=0
        )
    caption = "Each SNP tested alone, in all samples. The dotted line is Bonferroni's threshold."
    return Chart("Manhattan plot", figure, caption)


def stability(result: PanelResult) -> Chart:
    leading = result.panel[:_MAX_BARS]
    figure = new_figure("", "Fraction of folds", HEIGHT)
    figure.add_bar(
        x=[escape_html(snp.id) for snp in leading],
        y=[snp.fold_share for snp in leading],
        marker_color=[GREEN if snp.causal else SKY for snp in leading],
        name="",
    )
    figure.update_xaxes(type="category").update_yaxes(range=[0, 1], tickformat=".0%")
    caption = "A SNP that few folds chose is unlikely to be chosen again in new data."
    caption += f" These are the first {_MAX_BARS}." * (len(result.panel) > _MAX_BARS)
    caption += " Green ones are causal." * any(snp.causal for snp in leading)
    return Chart("How often the folds chose each SNP", figure, caption)


def genotypes(result: PanelResult, snp: ChosenSnp) -> Chart:
    """The fraction of each class that has each genotype."""
    figure = new_figure("Genotype" if snp.counted and snp.other else "Copies", "Fraction of the class", HEIGHT - 70)
    calls = [escape_html(name) for name in _genotype_names(snp)]
    for label, (name, counts) in enumerate(zip(result.model.classes or ["All samples"], snp.counts, strict=True)):
        fractions = np.array(counts) / max(sum(counts), 1)
        figure.add_bar(
            x=calls,
            y=fractions,
            text=list(counts),
            textangle=0,
            name=escape_html(name),
            marker_color=class_colour(label),
        )
    figure.update_xaxes(type="category").update_yaxes(tickformat=".0%")
    allele = snp.counted or "the counted allele"
    caption = f"The odds ratio for each copy of {allele} is {snp.odds_ratio}." if snp.odds_ratio else ""
    return Chart(f"Genotypes of {snp.id}", figure, caption)


def _genotype_names(snp: ChosenSnp) -> list[str]:
    if not (snp.counted and snp.other):
        return ["0", "1", "2", "no call"]
    return [f"{snp.other}/{snp.other}", f"{snp.other}/{snp.counted}", f"{snp.counted}/{snp.counted}", "no call"]


def panel_rows(result: PanelResult) -> pd.DataFrame:
    """A row for each SNP, with numbers as numbers, and without the columns that the study cannot fill."""
    rows = []
    for snp in result.panel:
        ratio = snp.odds_ratio
        row = {
            "SNP": snp.id,
            "Causal": ("yes" if snp.causal else "no") if result.causal else None,
            "Chromosome": snp.chromosome or None,
            "Position": snp.position,
            "Counted allele": snp.counted or None,
            "Other allele": snp.other or None,
            "Fraction of weight": snp.importance,
            "Fraction of folds": snp.fold_share,
            "p-value": snp.p_value,
            "Odds ratio": ratio and ratio.value,
            "95% from": ratio and ratio.low,
            "95% to": ratio and ratio.high,
        }
        for name, counts in zip(result.model.classes or ["All samples"], snp.counts, strict=False):
            row[f"{name}: 0, 1, 2 copies, no call"] = " | ".join(map(str, counts))
        rows.append(row)
    return pd.DataFrame(rows).astype({"Position": "Int64"}).dropna(axis=1, how="all")


def panel_table(result: PanelResult, limit: int | None = None) -> Table:
    caption = "Counts, p-values and odds ratios use all samples, which also chose the panel, so they flatter it."
    rows = panel_rows(result)[:limit]
    if len(rows) < result.size:
        caption += f" These are the first {len(rows):,} of {result.size:,} SNPs, which panel.csv lists."
    return Table("The panel", rows, caption, _FORMATS)


def all_panel_rows(result: PanelResult) -> pd.DataFrame:
    """The rows of the whole panel. Past the leading SNPs of a very large one, there are no statistics."""
    rows, markers, importances = panel_rows(result), result.model.markers, result.model.importances[: result.size]
    rest = np.argsort(-importances, kind="stable")[len(rows) :]
    if not len(rest):
        return rows
    fields: dict[str, Any] = {
        "SNP": markers.ids,
        "Chromosome": markers.chromosomes,
        "Position": markers.positions,
        "Counted allele": markers.counted,
        "Other allele": markers.other,
        "Fraction of weight": importances,
    }
    others = pd.DataFrame({name: np.asarray(values)[rest] for name, values in fields.items() if name in rows})
    return pd.concat([rows, others], ignore_index=True)


def interaction_table(result: PanelResult) -> Table:
    rows = [(pair.first, pair.second, pair.p_value, pair.fold_share) for pair in result.interactions]
    table = pd.DataFrame(rows, columns=["SNP", "Partner", "p-value", "Fraction of folds"])
    caption = "The p-values are corrected for the number of pairs that were tested."
    return Table("Interacting pairs", table, caption, _FORMATS)
