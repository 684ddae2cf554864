"""MHABBO, generation by generation."""

import streamlit as st

from motifnest.engine.report.theme import method_colour, new_figure
from motifnest.pages.lessons import Check
from motifnest.pages.lessons.searches import GENERATIONS, search
from motifnest.pages.widgets.sections import show_chart

QUESTION = (
    "MHABBO keeps 100 candidate motifs, called habitats. In each generation poor habitats take features from good "
    "ones, and some mutate. As published, a habitat takes the *average* of two start positions. The default passes on "
    "whole sites and realigns them. Hypervolume measures a whole front in one number. **Which way finds more?**"
)
CHECK = Check(
    "One habitat has a good site at position 10, and another at position 90. What does their average give?",
    "An unrelated window of DNA",
    {
        "A site with the best of both": "That works for heights and weights. Look at the letters at position 50.",
        "An unrelated window of DNA": "Position 50 has nothing to do with either site, so the search starts afresh.",
        "The better of the two sites": "That is closer to what the default does. An average keeps neither position.",
    },
)
METHODS = ("mhabbo-paper", "mhabbo")


def explore() -> None:
    number = st.slider("Generation", 0, GENERATIONS, 0)
    habitats, progress = (
        new_figure("Width (letters)", "Support (sequences with a site)"),
        new_figure("Generation", "Hypervolume"),
    )
    reached = {}
    for method, symbol in zip(METHODS, ("x", "circle"), strict=True):
        so_far = search(method)[: number + 1]
        population, marker = so_far[-1].population, {"color": method_colour(method), "symbol": symbol}
        scored = population.support > 0
        habitats.add_scatter(
            x=population.width[scored], y=population.support[scored], mode="markers", name=method, marker=marker
        )
        progress.add_scatter(y=[each.hypervolume for each in so_far], mode="lines+markers", name=method, marker=marker)
        reached[method] = so_far[-1].hypervolume
    habitats.update_layout(xaxis_range=[0, 62], yaxis_range=[0, 19])
    progress.update_layout(xaxis_range=[-1, GENERATIONS + 1], yaxis_range=[0, 1])
    for column, figure in zip(st.columns(2), (habitats, progress), strict=True):
        with column:
            show_chart(figure)
    st.write(f"The hypervolume is {' and '.join(f'{value:.3f} for `{method}`' for method, value in reached.items())}.")
