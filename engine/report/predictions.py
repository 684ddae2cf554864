"""A model's predictions for new samples, as sections for a page, as a report and as files."""

import numpy as np
import pandas as pd

from motifnest.engine.report.document import html_report
from motifnest.engine.report.export import Export, as_csv
from motifnest.engine.report.parts import Chart, Part, Table
from motifnest.engine.report.scores import HEIGHT, score_parts
from motifnest.engine.report.theme import class_colour, escape_html, new_figure
from motifnest.engine.snps.predict.result import Predictions

_REPORTED_SAMPLES = 5000


def exports(result: Predictions) -> list[Export]:
    return [
        Export("report.html", "Report (HTML)", lambda: report(result), private=True),
        Export("predictions.csv", "Each sample's prediction (CSV)", lambda: as_csv(sample_rows(result)), private=True),
    ]


def report(result: Predictions) -> bytes:
    cut = f"These are the first {_REPORTED_SAMPLES:,}." * (len(result.samples) > _REPORTED_SAMPLES)
    samples = Table("Samples", sample_rows(result)[:_REPORTED_SAMPLES], cut)
    parts: list[Part] = [result.headline(), *result.notes, *overview(result), *scores(result), samples]
    return html_report("Predictions", parts)


def overview(result: Predictions) -> list[Part]:
    return [_probabilities(result), _matching(result)]


def scores(result: Predictions) -> list[Part]:
    return score_parts(result.measured, result.rocs, result.classes) if result.measured else []


def sample_rows(result: Predictions) -> pd.DataFrame:
    classes = np.array([*result.classes, ""], object)  # UNLABELLED is -1, the last
    columns = {"Sample": result.samples, "Predicted": classes[result.predicted]}
    columns |= {"Known class": classes[result.labels]} if (result.labels >= 0).any() else {}
    columns |= {f"Probability of {name}": result.probabilities[:, at] for at, name in enumerate(result.classes)}
    return pd.DataFrame(columns | {"SNPs with a value": result.called})


def _probabilities(result: Predictions) -> Chart:
    two = len(result.classes) == 2
    shown = result.probabilities[:, 1] if two else result.probabilities.max(axis=1)
    figure = new_figure(
        f"Probability of {escape_html(result.classes[1]) if two else 'the predicted class'}", "Samples", HEIGHT
    )
    for label, name in enumerate(result.classes):
        members = shown[result.predicted == label]
        heights, edges = np.histogram(members, 20, (0, 1))
        legend = f"Predicted {escape_html(name)}: {len(members):,}"
        figure.add_bar(x=(edges[1:] + edges[:-1]) / 2, y=heights, name=legend, marker_color=class_colour(label))
    figure.update_layout(barmode="stack", bargap=0.05).update_xaxes(range=[0, 1])
    caption = "These hold where the classes are equally common. For a rare disease they are not a person's risk."
    return Chart("Predicted probabilities", figure, caption)


def _matching(result: Predictions) -> Table:
    def some(ids: tuple[str, ...]) -> str:
        return ", ".join(ids[:10]) + ", …" * (len(ids) > 10)

    rows = [
        ("Matched", result.matched, ""),
        ("Matched, counting the other allele", result.swapped, ""),
        ("Matched, on the other strand", result.flipped, ""),
        ("Absent from the file", len(result.absent), some(result.absent)),
        ("With other alleles", len(result.mismatched), some(result.mismatched)),
    ]
    table = pd.DataFrame(rows, columns=["The model's SNPs", "Count", "Which"])
    caption = "SNPs are matched by id and allele. One that is not matched counts as missing in every sample."
    return Table("Matching", table if result.matched < result.snps else table.drop(columns="Which"), caption)
