"""The enrichment of known motifs, with one row for each family."""

from collections.abc import Iterator, Sequence

import pandas as pd
import plotly.graph_objects as go

from motifnest.engine.motifs.consensus import core_word
from motifnest.engine.motifs.known.jaspar import species_of
from motifnest.engine.motifs.known.result import FamilyEnrichment
from motifnest.engine.motifs.p_values import p_text
from motifnest.engine.report.enrichment import enrichment_bars
from motifnest.engine.report.parts import Chart, Part, Table
from motifnest.engine.report.theme import escape_html

_PLOTTED, _LISTED = 10, 50
_FORMATS = {"with a site": "percent", "in the control": "percent", "fold": "%.1f", "threshold (bits)": "%.1f"}
_HELPS = {
    "best motif": "The family's most enriched member. Related factors bind alike, so another may be the one.",
    "with a site": "The fraction of segments (sequences, cut to at most 250 letters) that reach the threshold.",
    "E-value": "How many of the known motifs would be as enriched by chance.",
}


def family_rows(known: Sequence[FamilyEnrichment]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "family": row.family,
            "best motif": row.motif.name,
            "core": core_word(row.motif),
            "fold": row.fold,
            "E-value": p_text(row.log10_e) if row.log10_e < 1 else f"{10**row.log10_e:.0f}",
            "with a site": row.hits / row.segments,
            "in the control": row.control_hits / row.control_segments,
            "threshold (bits)": row.threshold,
            "species": species_of(row.motif),
            "accession": row.motif.accession,
            "members": row.members,
            "enriched": "yes" if row.significant else "no",
        }
        for row in known
    )


def family_parts(known: Sequence[FamilyEnrichment], controlled: bool) -> Iterator[Part]:
    if not known:
        yield "Enrichment was not tested. That takes known motifs, and 20 sequences or 5,000 letters."
        return
    control = "the control" if controlled else "shuffled sequences"
    if not (enriched := [row for row in known if row.significant]):
        yield f"None of {len(known):,} families of known motifs is enriched over {control}."
        return
    yield (
        f"{len(enriched):,} of {len(known):,} families of known motifs {'is' if len(enriched) == 1 else 'are'} "
        f"enriched over {control}, led by {enriched[0].family} ({enriched[0].fold:.1f}-fold, "
        f"E = {p_text(enriched[0].log10_e)})."
    )
    yield Chart("", _figure(enriched[:_PLOTTED], control))
    caption = (
        f"Each row's fractions and fold are at its one threshold, in {known[0].segments:,} segments (a sample, where "
        f"the set is large) and {known[0].control_segments:,} of the control. A motif that overlaps a stronger one's "
        "sites can be enriched through them."
    )
    yield Table("", family_rows(enriched[:_LISTED]).drop(columns="enriched"), caption, _FORMATS, _HELPS)


def _figure(rows: Sequence[FamilyEnrichment], control: str) -> go.Figure:
    labels = [f"{escape_html(row.motif.name[:16])}<br>{core_word(row.motif)[:16]}" for row in rows]
    fractions = [(row.hits / row.segments, row.control_hits / row.control_segments) for row in rows]
    return enrichment_bars(labels, fractions, control, 130 + 40 * len(rows))
