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
    shipped = [entry.cluster for motif in motifs if (entry := entry_of(motif))]
    numbers = shipped if len(shipped) == len(motifs) else clusters(motifs).tolist()
    members = defaultdict(list)
    for number, motif in zip(numbers, motifs, strict=True):
        members[number].append(motif)
    names, uses = {}, Counter[str]()
    for number in sorted(members, key=lambda each: -len(members[each])):
        name = _family_name(_best_known(members[number]))
        uses[name] += 1
        names[number] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return [names[number] for number in numbers]


def typical_members(motifs: Sequence[Motif], names: Sequence[str]) -> tuple[Motif, ...]:
    """One motif to stand for each of the named families: the member of median width."""
    members = defaultdict(list)
    for name, motif in zip(names, motifs, strict=True):
        members[name].append(motif)
    return tuple(sorted(each, key=lambda motif: motif.width)[(len(each) - 1) // 2] for each in members.values())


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
