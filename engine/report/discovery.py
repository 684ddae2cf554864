"""The words, report and files of a search for significant motifs."""

from collections.abc import Iterator

import pandas as pd

from motifnest.engine.formats.motifs.writers import Evidence
from motifnest.engine.motifs.discovery.result import Discovery, FoundMotif
from motifnest.engine.motifs.known.jaspar import CREDIT, jaspar_url
from motifnest.engine.motifs.known.match import Match
from motifnest.engine.report.document import html_report
from motifnest.engine.report.export import Export, as_csv
from motifnest.engine.report.logo import aligned_logos, logo_picture
from motifnest.engine.report.motifs import logo_exports, motif_exports, site_exports, site_parts, title
from motifnest.engine.report.parts import Heading, Link, Part, Table
from motifnest.engine.report.sites import MotifSites

NOT_SIGNIFICANT = "Not significant: chance alone can give a candidate like this, so don't take it for a motif."
MATCH_CAUTION = "Related factors bind alike, so a match points to a family more surely than to one factor."


def motif_sites(result: Discovery, found: FoundMotif) -> MotifSites:
    return MotifSites(found.motif, found.sites, found.words, result.names, result.lengths, result.truth)


def evidence(result: Discovery, found: FoundMotif) -> str:
    sites = f"{len(found.sites):,} site{'s' * (len(found.sites) != 1)}"
    return f"p = {found.p_text}; {sites} in {found.support:,} of {len(result.names):,} sequences"


def match_evidence(match: Match) -> str:
    doubt = ", which may be chance" * (not match.convincing)
    return f"{'reverse complement, ' * match.reverse}E = {match.e_value:.2g}{doubt}"


def guidance(found: FoundMotif) -> str:
    """A warning against reading a match as confirmation, where a known motif led the search."""
    words = f"JASPAR's {found.guide} guided the search to this motif, so a match to it is no further evidence."
    return words if found.guide else ""


def exports(result: Discovery) -> list[Export]:
    motifs = [found.motif for found in result.motifs]
    tested = {each.motif: Evidence(each.log10_p, each.words, each.support, len(result.names)) for each in result.motifs}
    return [
        Export("report.html", "Report (HTML)", lambda: html_report("Significant motifs", _parts(result)), True),
        *([Export("motifs.csv", "Table of motifs (CSV)", lambda: as_csv(pd.DataFrame(result.rows())))] * bool(motifs)),
        *motif_exports(motifs, tested),
        *site_exports([motif_sites(result, found) for found in result.motifs]),
        *(file for rank, motif in enumerate(motifs, 1) for file in logo_exports(motif, f"motif_{rank}")),
    ]


def _parts(result: Discovery) -> Iterator[Part]:
    yield result.headline()
    yield from result.notes
    if result.motifs:
        yield Table("", pd.DataFrame(result.rows()))
    for rank, found in enumerate(result.motifs, 1):
        kind = "Motif" if found.significant else "Candidate"
        yield Heading(f"{kind} {rank}: {found.motif.consensus}")
        yield f"{'Significant.' if found.significant else NOT_SIGNIFICANT} {evidence(result, found)}."
        yield logo_picture(found.motif)
        yield from filter(None, [guidance(found)])
        for number, match in enumerate(found.matches):
            words = f"{'Also like' if number else 'Best match:'} {title(match.motif)} ({match_evidence(match)})"
            yield Link(words, url) if (url := jaspar_url(match.motif)) else words
            if not number:
                yield "The motif, and the known motif below it:"
                yield from aligned_logos(found.motif, match.aligned, match.offset)
        yield from site_parts(motif_sites(result, found))
    yield Heading("Method")
    control = f"{result.controls:,} control sequences" if result.controls else "a background made from them"
    yield f"MotifNest compared {len(result.names):,} {result.alphabet.name} sequences with {control}. {result.method}"
    yield Table("Settings", pd.DataFrame([vars(result.settings)]))
    if any(jaspar_url(match.motif) for found in result.motifs for match in found.matches):
        yield f"{MATCH_CAUTION} {CREDIT}"
