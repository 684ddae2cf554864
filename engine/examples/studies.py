"""Simulated studies, whose causal SNPs are known."""

from typing import Any

from motifnest.engine.examples import Example
from motifnest.engine.snps.data.simulate import Population


def _simulated(title: str, description: str, samples: int, **population: Any) -> Example:
    return Example(title, description, lambda: Population(**population).sample(samples))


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
}
