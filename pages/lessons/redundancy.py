"""CMIM and redundancy."""

import numpy as np
import streamlit as st

from motifnest.engine.report.theme import BLUE, GREY, ORANGE, new_figure
from motifnest.engine.snps.data.simulate import BLOCK, Population
from motifnest.engine.snps.filters.cmim import cmim, mutual_information
from motifnest.pages.lessons import Check
from motifnest.pages.widgets.sections import show_chart

CAUSAL, SNPS, SAMPLES = 5, 200, 1000

QUESTION = (
    f"Five SNPs cause this simulated disease, and you may keep five of {SNPS}. Neighbouring SNPs are inherited "
    "together, which is called linkage. A simple filter keeps the SNPs that tell most on their own. CMIM keeps those "
    "that tell most *beyond each SNP already kept*. **What happens to each as linkage grows?**"
)
CHECK = Check(
    "The best SNP has a perfect copy next to it. Once the best is kept, what does CMIM score the copy?",
    "Zero",
    {
        "As much as the best": "That is its score alone. CMIM asks what it adds to a SNP that is already kept.",
        "Half as much": "The two do not share the credit. Given the first, the copy has nothing left to tell.",
        "Zero": "It adds nothing, so the next pick comes from another place in the genome.",
    },
)


def explore() -> None:
    linkage = st.select_slider("Linkage (correlation of neighbours)", (0.0, 0.5, 0.8, 0.9, 0.95, 0.99), 0.95)
    information, picks, causal_blocks = _filter(linkage)
    figure = new_figure("SNP, in order along the genome", "Information about the class (bits)")
    figure.add_bar(y=information, marker_color=GREY, name="Each SNP alone")
    markers = (
        {"color": ORANGE, "symbol": "x", "size": 10},
        {"color": BLUE, "symbol": "circle-open", "size": 16, "line_width": 3},
    )
    for (name, kept), marker in zip(picks.items(), markers, strict=True):
        figure.add_scatter(x=kept, y=information[kept], mode="markers", name=name, marker=marker)
    show_chart(figure)
    for name, kept in picks.items():
        st.write(f"{name} covers {len(causal_blocks & set(kept // BLOCK))} of the {CAUSAL} causal regions.")


@st.cache_resource(show_spinner="Filtering")
def _filter(linkage: float) -> tuple[np.ndarray, dict[str, np.ndarray], set[int]]:
    study = Population(SNPS, causal=CAUSAL, effect=1.0, linkage=linkage).sample(SAMPLES)
    assert study.genotypes
    information = mutual_information(study.genotypes, study.labels)
    picks = {
        "The simple filter": np.argsort(-information)[:CAUSAL],
        "CMIM": cmim(study.genotypes, study.labels, CAUSAL)[0],
    }
    return information, picks, {study.markers.ids.index(name) // BLOCK for name in study.causal}
