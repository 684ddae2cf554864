"""What a scan is given, and what it finds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.p_values import p_text
from motifnest.engine.motifs.scan.settings import ScanSettings
from motifnest.engine.motifs.sequences import Alphabet, Sequences, Sites

LEVEL = 0.05  # the false discovery rate at which sites and enriched motifs are called
_ROWS = 20


@dataclass(frozen=True, eq=False)
class ScanInput:
    """The motifs to look for, the sequences to scan, and any control to test their enrichment against."""

    motifs: tuple[Motif, ...]
    sequences: Sequences
    control: Sequences | None = None  # without one, enrichment is against a shuffle


@dataclass(frozen=True)
class Enrichment:
    """How much more often the sequences hold a motif than the control does."""

    log10_p: float  # allows for the choice of `site_p_value`
    fold: float  # allows for unequal lengths
    site_p_value: float  # the threshold that best tells the sequences from the control
    share: float  # of the sequences' pieces that hold a site at that threshold
    control_share: float


@dataclass(frozen=True, eq=False)
class ScannedMotif:
    """The arrays hold the listed sites, best first. The counts include the sites past the limit."""

    motif: Motif
    sites: Sites
    words: np.ndarray  # uint8[sites, width]: each site's letters, read on its own strand
    scores: np.ndarray  # log odds in bits
    p_values: np.ndarray
    q_values: np.ndarray  # Benjamini and Hochberg's, among this motif's windows
    found: int
    confident: int  # how many have a q-value of at most LEVEL
    support: int  # how many sequences have a site
    expected: float  # how many sites background sequences would have
    enrichment: Enrichment | None
    log10_q: float = 0.0  # of the enrichment, among the scan's motifs

    @property
    def enriched(self) -> bool:
        return 10**self.log10_q <= LEVEL

    def row(self) -> dict[str, Any]:
        row = {
            "motif": self.motif.name,
            "accession": self.motif.accession,
            "consensus": self.motif.consensus,
            "sites": self.found,
            "by chance": round(self.expected, 1),
            "sequences": self.support,
        }
        if self.enrichment:
            row |= {"fold": round(self.enrichment.fold, 2), "enrichment q": p_text(self.log10_q)}
        return row


@dataclass(frozen=True, eq=False)
class Scan:
    """The result of `scan`: each motif with its sites and its enrichment, and the sequences' names and lengths."""

    motifs: tuple[ScannedMotif, ...]  # the most enriched first, and then those with the most sites
    alphabet: Alphabet
    names: tuple[str, ...]
    lengths: np.ndarray  # int64, of each sequence
    background: np.ndarray  # each letter's frequency
    controls: int  # how many control sequences the user gave
    settings: ScanSettings
    notes: tuple[str, ...]
    truth: Sites | None = None  # the known sites of an example

    @property
    def control_name(self) -> str:
        return "the control" if self.controls else "shuffled sequences"

    @property
    def tested(self) -> bool:
        """Whether any motif was tested for enrichment."""
        return any(each.enrichment for each in self.motifs)

    def headline(self) -> str:
        best, single = self.motifs[0], len(self.motifs) == 1
        found = sum(each.found for each in self.motifs)
        opening = (
            f"{found:,} site{'s' * (found != 1)} of {best.motif.name if single else f'{len(self.motifs):,} motifs'} "
            f"in {len(self.names):,} sequence{'s' * (len(self.names) != 1)} at p ≤ {self.settings.p_value:g}, "
            f"where chance gives about {sum(each.expected for each in self.motifs):,.0f}"
        )
        if not any(each.expected for each in self.motifs):
            opening = (
                f"No window can reach p ≤ {self.settings.p_value:g} with {'this motif' if single else 'these motifs'}"
                ", so there is no site: raise the site p-value, or give longer sequences"
            )
        if self.settings.enrichment and not self.tested:
            return f"{opening}; motifs fit the sequences that they were found in, so this is no test of them."
        if not best.enrichment:
            return f"{opening}."
        if not (count := sum(each.enriched for each in self.motifs)):
            return f"{opening}; {'the motif is not' if single else 'no motif is'} enriched over {self.control_name}."
        subject = "the motif is" if single else f"{best.motif.name} is" if count == 1 else f"{count:,} are"
        leader = f", led by {best.motif.name}" * (count > 1)
        figures = f"{best.enrichment.fold:.1f}-fold, q = {p_text(best.log10_q)}"
        return f"{opening}; {subject} enriched over {self.control_name}{leader} ({figures})."

    def rows(self) -> list[dict[str, Any]]:
        return [each.row() for each in self.motifs[:_ROWS]]

    def as_json(self) -> dict[str, Any]:
        return {
            "sequences": len(self.names),
            "background": dict(zip(self.alphabet.letters, self.background.tolist(), strict=True)),
            "motifs": [_motif_json(each) for each in self.motifs],
            "sites": [site for each in self.motifs for site in self._sites_json(each)],
            "notes": self.notes,
        }

    def _sites_json(self, scanned: ScannedMotif) -> list[dict[str, Any]]:
        named = {"motif": scanned.motif.name, "accession": scanned.motif.accession}
        columns = (scanned.scores.tolist(), scanned.p_values.tolist(), scanned.q_values.tolist())
        return [
            {**site, **named, "score": score, "p_value": p_value, "q_value": q_value}
            for site, score, p_value, q_value in zip(scanned.sites.as_json(self.names), *columns, strict=True)
        ]


def _motif_json(scanned: ScannedMotif) -> dict[str, Any]:
    fields = {
        "name": scanned.motif.name,
        "accession": scanned.motif.accession,
        "consensus": scanned.motif.consensus,
        "site_count": scanned.found,
        "expected": scanned.expected,
        "support": scanned.support,
    }
    if scanned.enrichment:
        fields["enrichment"] = vars(scanned.enrichment) | {"log10_q": scanned.log10_q, "enriched": scanned.enriched}
    return fields
