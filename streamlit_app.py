"""The home page: what the two jobs give, with an example of each one click away."""

from pathlib import Path

import streamlit as st

from motifnest.pages.widgets.frame import BENCHMARKS, LEARN, MOTIFS, SNPS, start_page

PICTURES = Path(__file__).parent / "pages" / "pictures"


def card(title: str, promise: str, picture: str, caption: str, page: str, example: str, button: str) -> None:
    st.subheader(title, anchor=False)
    st.write(promise)
    st.image((PICTURES / picture).read_text(encoding="utf-8"), caption, width="stretch")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(button, type="primary"):
            st.switch_page(page, query_params={"example": example})
        st.page_link(page, label="Use your own data", icon=":material/upload:", query_params={"own": "data"})


start_page("MotifNest")
st.write("Motifs in sequences and SNP panels in genotypes: answers in seconds, with numbers that hold on new data.")

left, right = st.columns(2, border=True)
with left:
    card(
        "Motif discovery",
        "Bring promoters, ChIP-seq peaks or proteins. Learn which motifs are real, which factor binds them "
        "and where they lie, and explore the Pareto front.",
        "motif.svg",
        "The CRP binding site, as found in 18 E. coli sequences",
        MOTIFS,
        "crp",
        "Find the CRP motif",
    )
with right:
    card(
        "SNP classification",
        "Bring PLINK, VCF, GEO or table files. Get a small panel of SNPs, its score on samples that it never saw, "
        "and a model for your next cohort.",
        "panel.svg",
        "The panel of a simulated study, and its held-out ROC curve",
        SNPS,
        "study",
        "Classify a simulated study",
    )

with st.container(horizontal=True):
    st.page_link(LEARN, label="Learn how it works, in seven short lessons", icon=":material/school:")
    st.page_link(BENCHMARKS, label="See how the methods compare", icon=":material/leaderboard:")
