"""Simulated studies, whose causal SNPs are known."""

from dataclasses import replace
from typing import Any

import numpy as np

from motifnest.engine.examples import Example
from motifnest.engine.examples.variants import COHORT_EXAMPLE
from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.data.study import Covariate, Study


def _simulated(title: str, description: str, samples: int, **population: Any) -> Example:
    return Example(title, description, lambda: Population(**population).sample(samples))


def _yield_trial() -> Study:
    study, random = Population(1500, causal=0, linkage=0.9).sample(700), np.random.default_rng(1)
    assert study.genotypes
    causal = random.choice(1500, 103, replace=False)
    effects = np.append([0.6, -0.5, 0.4], random.normal(0, 0.08, 100))
    tonnes = 8 + effects @ study.genotypes.calls(causal) + random.normal(0, 0.6, 700)
    return replace(
        study,
        samples=tuple(f"plant{number + 1}" for number in range(700)),
        labels=np.zeros(700, np.int32),
        classes=(),
        trait=Covariate("yield", tonnes.round(2)),
        causal=tuple(study.markers.ids[snp] for snp in np.sort(causal[:3])),
    )


EXAMPLES = {
    "study": _simulated(
        "Six risk SNPs (simulated)",
        "600 people and 2,000 SNPs, of which six change the odds of disease.",
        600,
        snps=2000,
        causal=6,
        effect=1.1,
        missing=0.01,
    ),
    "interaction": _simulated(
        "A pure interaction (simulated)",
        "800 people and 1,000 SNPs. Two SNPs matter together, and neither has any effect alone.",
        800,
        snps=1000,
        causal=0,
        pairs=1,
    ),
    "noise": _simulated(
        "Pure noise (simulated)",
        "200 people and 5,000 SNPs, none of which bears on disease. An honest method finds nothing.",
        200,
        snps=5000,
        causal=0,
    ),
    "subtypes": _simulated(
        "Three subtypes (simulated)",
        "600 people and 1,000 linked SNPs, of which six tell three subtypes apart.",
        600,
        snps=1000,
        causal=6,
        effect=1.3,
        linkage=0.8,
        classes=3,
    ),
    "yield": Example(
        "A measured trait (simulated)",
        "700 plants and 1,500 linked SNPs. Yield follows three large effects and a hundred small ones.",
        _yield_trial,
    ),
} | COHORT_EXAMPLE
MEASURED = ("yield",)  # the examples of `regress`
