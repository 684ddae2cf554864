"""Dominance and the Pareto front."""

import numpy as np
import streamlit as st

from motifnest.engine.report.theme import BLUE, GREY, ORANGE, new_figure
from motifnest.pages.lessons import Check
from motifnest.pages.lessons.searches import search
from motifnest.pages.widgets.sections import show_chart

QUESTION = (
    "A good motif is wide, and its sites are alike, but widening a motif usually makes its sites less alike. One motif "
    "*dominates* another if it is no worse in any way and better in one. Below are motifs that a search met in the "
    "CRP sequences, all with ten sites. **Which of them could you drop without regret?**"
)
CHECK = Check(
    "Motif A has width 8 and similarity 0.95. Motif B has width 20 and similarity 0.75. Which dominates?",
    "Neither",
    {
        "A": "A's sites are more alike, but B is wider, so A is worse in one way.",
        "B": "B is wider, but A's sites are more alike, so B is worse in one way.",
        "Neither": "Each wins on one objective, so both can be on the front. Choosing between them is up to you.",
    },
)
SUPPORT = 10


def explore() -> None:
    width, similarity = _motifs().T
    beats = (width[:, None] >= width) & (similarity[:, None] >= similarity) & ~np.eye(len(width), dtype=bool)
    on_front = ~beats.any(axis=0)
    chosen = st.slider("Motif", 1, len(width), int(beats.sum(axis=0).argmax()) + 1) - 1
    figure = new_figure("Width (letters)", "Similarity")
    corner = {"x0": width[chosen], "y0": similarity[chosen], "x1": width.max() + 1, "y1": 1.0}
    figure.add_shape(type="rect", fillcolor=ORANGE, opacity=0.15, line_width=0, **corner)
    for name, shown, marker in (
        ("Dominated", ~on_front, {"color": GREY, "size": 7, "symbol": "circle-open"}),
        ("On the front", on_front, {"color": BLUE, "size": 9}),
        ("Your motif", [chosen], {"color": ORANGE, "size": 16, "symbol": "star"}),
    ):
        figure.add_scatter(x=width[shown], y=similarity[shown], mode="markers", name=name, marker=marker)
    show_chart(figure)
    rivals = int(beats[:, chosen].sum())
    verdict = f"holds {rivals} that dominate it" if rivals else "is empty, so it is on the Pareto front"
    st.write(f"Your motif has width {width[chosen]:.0f} and similarity {similarity[chosen]:.2f}.")
    st.write(f"The shaded corner {verdict}.")


def _motifs() -> np.ndarray:
    """The distinct (width, similarity) of the fronts of all generations, at one support."""
    fronts = [generation.front for generation in search("mhabbo")]
    met = [np.column_stack([front.width, front.similarity])[front.support == SUPPORT] for front in fronts]
    return np.unique(np.concatenate(met), axis=0)
