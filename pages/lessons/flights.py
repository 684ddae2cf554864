"""Lévy flights and the cuckoo search."""

import numpy as np
import streamlit as st

from motifnest.engine.report.theme import BLUE, method_colour, new_figure
from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.searches.cuckoo import bcs, ibcs, levy_steps
from motifnest.engine.snps.searches.plan import SearchPlan
from motifnest.engine.snps.searches.scorer import SubsetScorer
from motifnest.pages.lessons import Check
from motifnest.pages.widgets.sections import show_chart

STEPS = 500

QUESTION = (
    "In a cuckoo search each nest is a subset of SNPs, and a new egg is laid a random step away. The steps are a Lévy "
    "flight: mostly short, and now and then very long. The exponent sets how rare the long ones are, and the search "
    "uses 1.5. **What do the long steps buy?**"
)
CHECK = Check(
    "The improved search shrinks its steps as the generations pass. Why?",
    "To explore first and refine later",
    {
        "To explore first and refine later": "Long steps escape a poor region, and short ones polish a good subset.",
        "To end with fewer SNPs": "The objective rewards small panels. The step is how far an egg is laid.",
        "To prevent overfitting": "No step size does that. The next lesson shows what does.",
    },
)


def explore() -> None:
    beta = st.slider("Exponent", 1.0, 1.9, 1.5, 0.1)
    steps = levy_steps(np.random.default_rng(1), (STEPS, 2), beta)
    path, lengths = steps.cumsum(axis=0), np.hypot(*steps.T)
    flight = new_figure("One coordinate of a nest", "Another")
    flight.add_scatter(x=path[:, 0], y=path[:, 1], mode="lines", line={"color": BLUE, "width": 1.5})
    flight.update_yaxes(scaleanchor="x")
    search = new_figure("Generation", "Best fitness so far")
    for method, fitness in _searches().items():
        search.add_scatter(y=fitness, name=method, line_color=method_colour(method))
    left, right = st.columns(2)
    with left:
        show_chart(flight)
    left.write(f"The longest of these {STEPS} steps is {lengths.max() / np.median(lengths):.0f} times the typical one.")
    with right:
        show_chart(search)
    right.write(
        "Both searches at 1.5, on 100 simulated SNPs: `cmim-bcs` has a fixed step, `cmim-ibcs` a shrinking one."
    )


@st.cache_resource(show_spinner="Searching")
def _searches() -> dict[str, np.ndarray]:
    study = Population(100, causal=8, effect=1.0).sample(200)
    assert study.genotypes
    scorer = SubsetScorer(study.genotypes.calls().T, study.labels, np.arange(len(study.labels)) % 2)
    plan = SearchPlan(generations=60, start_size=20)
    return {"cmim-bcs": bcs(scorer, plan).fitness, "cmim-ibcs": ibcs(scorer, plan).fitness}
