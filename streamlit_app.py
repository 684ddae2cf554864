"""The home page: what the jobs give, with an example of each one click away."""

from pathlib import Path

import streamlit as st

from motifnest.pages.widgets.frame import BENCHMARKS, EFFECTS, LEARN, MOTIFS, SCAN, SNPS, start_page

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
        "Bring peaks, a list of genes, or DNA, RNA or protein sequences. Learn which motifs are real, "
        "which factor binds them and where they lie, and explore the Pareto front.",
        "motif.svg",
        "The CRP binding site, as found in 18 E. coli sequences",
        MOTIFS,
        "crp",
        "Find the CRP motif",
    )
with right:
    card(
        "SNP classification",
        "Bring PLINK, VCF, GEO or table files. Get a panel of SNPs for classes or a measured trait, its score on "
        "samples that it never saw, and a model for your next cohort.",
        "panel.svg",
        "The panel of a simulated study, and its held-out ROC curve",
        SNPS,
        "study",
        "Classify a simulated study",
    )

left, right = st.columns(2, border=True)
with left:
    st.subheader("Scan", anchor=False)
    st.write("Find the sites of any motif, from JASPAR, a run or a typed word, in sequences, peaks or a whole genome.")
    st.page_link(SCAN, label="Scan for motifs", icon=":material/arrow_forward:")
with right:
    st.subheader("Variant effects", anchor=False)
    st.write("Bring a VCF, a list of SNPs or a panel, and learn which binding sites each variant creates or breaks.")
    with st.container(horizontal=True):
        example, own = {"example": "reb1"}, {"own": "data"}
        st.page_link(EFFECTS, label="See a simulated example", icon=":material/arrow_forward:", query_params=example)
        st.page_link(EFFECTS, label="Score your own variants", icon=":material/upload:", query_params=own)

with st.container(horizontal=True):
    st.page_link(LEARN, label="Learn how it works, in short lessons", icon=":material/school:")
    st.page_link(BENCHMARKS, label="See how the methods compare", icon=":material/leaderboard:")
