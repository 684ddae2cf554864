"""What a result says of its study's relatives, ancestry and chromosomes."""

import numpy as np

from motifnest.engine.runtime.wording import counted
from motifnest.engine.snps.data import ancestry, kinship
from motifnest.engine.snps.validation.nested_cv import Design


def structure_methods(plan: Design) -> list[str]:
    """Sentences for the methods paragraph."""
    structure, sentences = plan.structure, []
    if structure.relatives.estimated:
        sentences.append(
            "Kinship was estimated from common autosomal SNPs (KING-robust, rescaled for inbred lines), and samples "
            "were clustered into families down to the second degree."
        )
    if count := structure.ancestry.count:
        sentences.append(
            f"Ancestry was measured by {counted(count, 'principal component')}, a number chosen by how many "
            "both halves of the genome showed."
        )
    return sentences


def structure_notes(plan: Design) -> list[str]:
    structure, rows, notes = plan.structure, plan.rows, []
    sizes = np.bincount(plan.groups[rows])
    if related := int(sizes[sizes > 1].sum()):
        kinds = "relatives, duplicates or in one group with" if plan.study.groups else "relatives or duplicates of"
        notes.append(
            f"{related:,} samples are {kinds} others. Each such group stayed in one fold: "
            f"{np.sum(sizes > 1):,} in all, of up to {sizes.max():,} samples."
        )
    parted = np.isin(structure.relatives.groups, structure.relatives.groups[plan.groups != structure.relatives.groups])
    if parted[rows].any():
        notes.append(
            f"{parted[rows].sum():,} samples are in families too large or too few to be held out whole, so their "
            "scores hold for further members of those families. Differences between the families count as ancestry."
        )
    if not structure.common:
        notes.append("Relatives and ancestry were not looked for, since that needs calls or dosages of autosomal SNPs.")
    elif len(structure.common.snps) < ancestry.MIN_SNPS:
        notes.append(f"Relatives and ancestry were not looked for, since that needs {ancestry.MIN_SNPS} or more SNPs.")
    elif not structure.relatives.estimated:
        notes.append(f"Relatives were not looked for, since that needs {kinship.MIN_SNPS} common SNPs. Use --groups.")
    if left_out := int(np.sum(~structure.inherited.modelled)):
        notes.append(f"SNPs left out as they are on Y or MT, which mark sex and lineage: {left_out:,}.")
    return notes
