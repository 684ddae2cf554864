"""`motifnest regress`: a SNP panel that predicts a measured trait."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from motifnest.engine.jobs.classify import CLASSIFY
from motifnest.engine.jobs.declaration import Function, Job
from motifnest.engine.jobs.study_inputs import TRAIT, study_from
from motifnest.engine.snps.settings import RegressSettings

if TYPE_CHECKING:
    from motifnest.engine.snps.data.study import Study
    from motifnest.engine.snps.result import Regression


def _types() -> tuple[type[Study], type[Regression]]:
    from motifnest.engine.snps.data.study import Study
    from motifnest.engine.snps.result import Regression

    return Study, Regression


def _load() -> Function[Study, RegressSettings, Regression]:
    from motifnest.engine.snps.job import regress

    return regress


_SHARED: Job[Any, Any, Any] = CLASSIFY
REGRESS = replace(
    _SHARED,
    name="regress",
    title="SNP panel for a trait",
    summary="Choose a SNP panel for a measured trait, and score it by nested cross-validation.",
    files={"GENOTYPES...": "PLINK files, a VCF, a table, a GEO series matrix or accession, or example:yield."},
    keywords=TRAIT,
    read=partial(study_from, measured=True),
    settings=RegressSettings,
    types=_types,
    load=_load,
)
