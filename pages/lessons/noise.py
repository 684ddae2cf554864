"""How to get 90% accuracy from pure noise, and how nested validation exposes it."""

import streamlit as st

from motifnest.engine.report.theme import BLUE, GREY, ORANGE, new_figure
from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.settings import ClassifySettings
from motifnest.engine.snps.validation.permutations import nested_score, select_first_score, shuffled_labels
from motifnest.pages.lessons import Check
from motifnest.pages.widgets.sections import show_chart

SAMPLES, KEPT = 160, 30

QUESTION = (
    f"Take {SAMPLES} simulated people, keep the {KEPT} SNPs that best tell cases from controls, and cross-validate an "
    "SVM on those. Then shuffle the labels, so that there is nothing to find, and do it again. Nested validation "
    "differs in one way: it chooses the SNPs anew inside each fold. **Which accuracy would you publish?**"
)
CHECK = Check(
    "Selecting first scores far above 50% on shuffled labels. Where is the leak?",
    "The held-out people helped to choose the SNPs",
    {
        "The SVM is too flexible": "The nested figure uses the same SVM, and stays near 50%.",
        "The held-out people helped to choose the SNPs": "Of thousands of SNPs some fit any labels, theirs too.",
        "There are too few folds": "More folds would not help, as the SNPs were chosen before any fold was made.",
    },
)


def explore() -> None:
    snps = st.select_slider("SNPs to choose from", (30, 100, 300, 1000, 3000, 10_000, 30_000), 100, "{:,}".format)
    scores = _accuracies(snps)
    figure = new_figure("", "Cross-validated accuracy")
    for (way, accuracies), colour in zip(scores.items(), (ORANGE, BLUE), strict=True):
        texts = [f"{accuracy:.0%}" for accuracy in accuracies]
        figure.add_bar(x=["Real labels", "Shuffled labels"], y=accuracies, name=way, text=texts, marker_color=colour)
    figure.add_hline(0.5, line={"color": GREY, "dash": "dash"})
    figure.update_yaxes(range=[0, 1], tickformat=".0%")
    show_chart(figure)
    first, nested = (accuracies[1] for accuracies in scores.values())
    st.write(f"On pure noise, selecting first claims {first:.0%}, and nested validation {nested:.0%}. A coin gets 50%.")


@st.cache_resource(show_spinner="Validating")
def _accuracies(snps: int) -> dict[str, list[float]]:
    study = Population(snps, causal=4, effect=1.5).sample(SAMPLES)
    settings = ClassifySettings(method="cmim-rfe", pool=KEPT, panel=KEPT, folds=5)
    ways = {"Select first, then cross-validate": select_first_score, "Nested": nested_score}
    both = (study, shuffled_labels(study, seed=1))
    return {way: [score(each, settings).accuracy for each in both] for way, score in ways.items()}
