"""From peaks and a cohort to a broken binding site."""

from dataclasses import replace

import numpy as np
import streamlit as st

from motifnest.engine.effects.job import variant_effects
from motifnest.engine.effects.panel import panel_variants
from motifnest.engine.effects.result import EffectsInput
from motifnest.engine.examples import variants as story
from motifnest.engine.genome.catalogue import open_genome
from motifnest.engine.report.alleles import alleles_picture
from motifnest.engine.report.effects import change_table, evidence
from motifnest.engine.report.logo import logo_picture
from motifnest.pages.lessons import Check
from motifnest.pages.widgets.sections import show_part, show_picture
from motifnest.pages.widgets.text import escape_markdown

QUESTION = (
    "This story is simulated, on the real yeast genome. Peaks of a factor give its motif, and a cohort of strains "
    "gives a panel of SNPs that predict a trait. A SNP that spoils one of the factor's sites would explain why. But "
    "neighbouring SNPs are inherited together, so the panel may hold a bystander in place of the cause. "
    "**How far must you look beyond the panel to find every broken site?**"
)
CHECK = Check(
    "A SNP of the panel predicts the trait well, and lies in no site of any motif. What follows?",
    "A neighbour in linkage may be the cause",
    {
        "The panel is wrong": "A SNP that only travels with the cause still predicts. The panel never claimed more.",
        "A neighbour in linkage may be the cause": "Linked SNPs predict about equally, so chance picks one.",
        "The trait does not act through binding": "It may not, but the SNP's neighbours have not been looked at yet.",
    },
)


def explore() -> None:
    with st.spinner("Finding the motif and the panel"):
        motif, panel, study = story.found_motif(), story.found_panel(), story.cohort()
    first, second = st.columns(2)
    with first:
        st.markdown(f"**1. {story.PEAKS} peaks give a motif**")
        show_picture(logo_picture(motif))
    with second:
        st.markdown(f"**2. {story.STRAINS} strains give a panel**")
        names = ", ".join(snp.id for snp in panel.panel)
        st.markdown(escape_markdown(f"Of {story.SNPS:,} SNPs it chose {names}. Held-out AUC: {panel.held_out.auc}."))

    st.markdown("**3. Their alleles are scored with the motif**")
    r2 = st.slider("Also take neighbours with an r² of at least", 0.5, 1.0, 0.8, 0.05)
    variants = panel_variants(panel, study, r2)
    result = variant_effects(EffectsInput.of([motif], variants, open_genome(story.GENOME)))
    called = np.flatnonzero(result.changes.called)
    broken = {variants.ids[at] for at in result.changes.variant[called]}
    st.markdown(
        f"Of these {len(variants)} SNPs, {len(broken)} break a site. They include {len(broken & set(study.causal))} "
        f"of the {len(study.causal)} that the simulation made causal."
    )
    if len(called):
        table = change_table(result, called)
        show_part(replace(table, rows=table.rows[["variant", "panel SNP", "site", "change", "p-value"]]), "broken")
        st.caption(escape_markdown(evidence(result, 0)))
        show_picture(alleles_picture(result, 0), scale=1.3)
