"""Columns of yes and no that hide among a table's genotype counts."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from motifnest.engine.formats.genotypes.cohort import Cohort, Column, counted, listed
from motifnest.engine.formats.genotypes.headings import is_snp, without_digits
from motifnest.engine.snps.data.genotypes import Genotypes
from motifnest.engine.snps.data.study import Markers

_FEW_NAMES = 20


def without_flags(cohort: Cohort) -> Cohort:
    """Counts look like any small numbers, so only its name can give a feature away.

    Among ids with digits, a word over two values, such as diabetes with 0 and 1, is no SNP. Other names that stand
    out stay, and the user is told.
    """
    ids, markers, data = cohort.markers.ids, cohort.markers, cohort.data
    if markers.positions is not None or markers.chromosomes:
        return cohort
    stems = without_digits(ids)
    usual, count = Counter(stems).most_common(1)[0]
    wordy = list(compress(range(len(ids)), map(str.__eq__, ids, stems)))
    wordy = wordy if isinstance(data, Genotypes) and 2 * len(wordy) <= len(ids) else []
    unusual = set(wordy)
    if is_snp(ids[stems.index(usual)]) and len(ids) - count <= min(_FEW_NAMES, count):
        unusual |= set(compress(range(len(ids)), map(usual.__ne__, stems)))
    if markers.counted:  # letters are calls, whatever their name
        unusual = {snp for snp in unusual if not markers.other[snp] and not markers.counted[snp]}
        wordy = [snp for snp in wordy if snp in unusual]
    if not unusual:
        return cohort
    calls = zip(wordy, data.calls(np.array(wordy, int)) if isinstance(data, Genotypes) else [], strict=True)
    flags = {snp: row for snp, row in calls if len(np.unique(row[row >= 0])) <= 2}
    if doubtful := [ids[snp] for snp in sorted(unusual - flags.keys()) if not is_snp(ids[snp])]:
        note = f"Read as {counted(len(doubtful), 'SNP')}, though not named like the others: {listed(doubtful)}."
        cohort = replace(cohort, notes=(*cohort.notes, note))
    if not flags or not isinstance(data, Genotypes):
        return cohort
    kept = np.delete(np.arange(len(ids)), list(flags))
    columns = {ids[snp]: Column([str(call) if call >= 0 else "" for call in row]) for snp, row in flags.items()}
    names, counted_alleles, others = (
        field and tuple(field[snp] for snp in kept) for field in (ids, markers.counted, markers.other)
    )
    markers = Markers(names, counted_alleles, others)
    return replace(cohort, markers=markers, data=data.take_snps(kept), columns=cohort.columns | columns)
