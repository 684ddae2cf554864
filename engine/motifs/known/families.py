"""Families of similar motifs, named after their members."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from motifnest.engine.motifs.known.clustering import clusters
from motifnest.engine.motifs.known.jaspar import entry_of
from motifnest.engine.motifs.known.organisms import JASPAR_GROUPS
from motifnest.engine.motifs.motif import Motif

_NAMED = 3  # members or gene stems in a family's name


def families(motifs: Sequence[Motif]) -> list[str]:
    """The name of each motif's family, such as ETV/ELK/ELF. Two motifs of one family have the same name.

    JASPAR's own matrices come clustered. Any other list is clustered here.
    """
    family_of = {motif: name for name, members in family_members(motifs).items() for motif in members}
    return [family_of[motif] for motif in motifs]


def family_members(motifs: Sequence[Motif]) -> dict[str, list[Motif]]:
    """Each family's members by its name, the most typical first."""
    if len(entries := [entry for motif in motifs if (entry := entry_of(motif))]) == len(motifs):
        standings = [(entry.cluster, entry.typicality) for entry in entries]
    else:
        standings = [(typical, typical == index) for index, typical in enumerate(clusters(motifs).tolist())]
    clustered: dict[int, dict[Motif, float]] = defaultdict(dict)
    for motif, (cluster, typicality) in zip(motifs, standings, strict=True):
        clustered[cluster][motif] = typicality
    named, uses = {}, Counter[str]()
    for members in sorted(clustered.values(), key=len, reverse=True):
        name = _family_name(_best_known(list(members)))
        uses[name] += 1
        named[name if uses[name] == 1 else f"{name} ({uses[name]})"] = sorted(members, key=lambda each: -members[each])
    return named


def _best_known(members: list[Motif]) -> list[str]:
    """The members' names. Of several organism groups, only those of the best studied that has many members."""
    ranks = [JASPAR_GROUPS.index(entry.group) if (entry := entry_of(motif)) else 0 for motif in members]
    first = min(rank for rank, count in Counter(ranks).items() if count >= len(ranks) / len(JASPAR_GROUPS))
    return [motif.name for motif, rank in zip(members, ranks, strict=True) if rank == first]


def _family_name(members: list[str]) -> str:
    """A few members in full. Of many, the commonest stems, as FOXA is of FOXA1 and FOXA2."""
    distinct = {name.upper(): name for name in reversed(members)}
    if len(distinct) <= _NAMED:
        return "/".join(distinct[name] for name in sorted(distinct))
    by_stem = defaultdict(list)
    for factor in (factor for name in members for factor in name.upper().split("::")):
        by_stem[letters[0] if (letters := re.match(r"[A-Z]\d[A-Z]+|[A-Z]{2,}", factor)) else factor].append(factor)
    commonest = sorted(by_stem, key=lambda each: -len(by_stem[each]))[:_NAMED]
    return "/".join(stem if len(set(by_stem[stem])) > 1 else by_stem[stem][0] for stem in commonest)
