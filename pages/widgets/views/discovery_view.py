"""Significant motifs: the ranked list with logos, and then one motif in detail."""

import streamlit as st

from motifnest.engine.motifs.discovery.result import Discovery, FoundMotif
from motifnest.engine.motifs.known.jaspar import CREDIT, jaspar_url
from motifnest.engine.motifs.known.match import Match
from motifnest.engine.report.discovery import (
    MATCH_CAUTION,
    NOT_SIGNIFICANT,
    evidence,
    guidance,
    match_evidence,
    motif_sites,
)
from motifnest.engine.report.logo import aligned_logos, logo_picture
from motifnest.engine.report.motifs import title
from motifnest.pages.widgets.sections import show_picture
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.views import motif_panel
from motifnest.pages.widgets.visitor.access import fragment


def show(result: Discovery, *, key: str, private: bool) -> None:
    for rank, found in enumerate(result.motifs, 1):
        _summary(result, rank, found)
    if result.motifs:
        _detail(result, key, private)
    for note in result.notes:
        st.caption(escape_markdown(note))
    with st.expander("How this was found"):
        st.write(escape_markdown(result.method))


def _summary(result: Discovery, rank: int, found: FoundMotif) -> None:
    with st.container(border=True):
        words, logo = st.columns([2, 3], vertical_alignment="center")
        verdict = ":green-badge[Significant]" if found.significant else ":orange-badge[Not significant]"
        lines = [f"**{'Motif' if found.significant else 'Candidate'} {rank}** {verdict}", evidence(result, found)]
        if found.matches and found.significant:
            best = found.matches[0]
            lines.append(f"Most like {_named(best)}" if best.convincing else "No known motif is a close match.")
        if found.guide and found.significant:
            lines.append(f"Found with the help of {escape_markdown(found.guide)}")
        words.markdown("  \n".join(lines))
        with logo:
            show_picture(logo_picture(found.motif))


@fragment
def _detail(result: Discovery, key: str, private: bool) -> None:
    ranks = range(1, len(result.motifs) + 1)
    rank = st.segmented_control(
        "Look closer at", ranks, default=1, required=True, key=f"{key}_motif", bind="query-params"
    )
    found = result.motifs[rank - 1]
    if not found.significant:
        st.warning(NOT_SIGNIFICANT)
    matches = {"Known motifs": lambda: _matches(found)}
    motif_panel.show(motif_sites(result, found), key=key, private=private, more_tabs=matches)


def _matches(found: FoundMotif) -> None:
    if not found.matches:
        st.caption("No known motif is like this one. JASPAR has only DNA motifs; you can give a file of your own.")
        return
    if found.guide:
        st.info(escape_markdown(guidance(found)))
    for match in found.matches:
        st.markdown(f"This motif, above {_named(match)}")
        logos = aligned_logos(found.motif, match.aligned, match.offset)
        with st.container(gap=None):
            for logo in logos:
                show_picture(logo)
    credit = CREDIT * any(jaspar_url(match.motif) for match in found.matches)
    st.caption(f"E is how many of the known motifs would match as well by chance. {MATCH_CAUTION} {credit}")


def _named(match: Match) -> str:
    name, url = escape_markdown(title(match.motif)), jaspar_url(match.motif)
    return f"{f'[{name}]({url})' if url else name} ({match_evidence(match)})"
