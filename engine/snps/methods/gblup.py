"""Genomic best linear unbiased prediction (Meuwissen, Hayes and Goddard 2001; VanRaden 2008)."""

from motifnest.engine.runtime.tasks import Progress, part
from motifnest.engine.snps.methods.additive import background_of, fit_additive, targets_of
from motifnest.engine.snps.methods.linear import LinearPanels
from motifnest.engine.snps.methods.panel import Fitted, front_sizes
from motifnest.engine.snps.methods.terms import fit_terms
from motifnest.engine.snps.methods.training import Training
from motifnest.engine.snps.settings import PanelSettings


def fit(training: Training, settings: PanelSettings, progress: Progress) -> Fitted:
    background = background_of(training, part(progress, 0, 0.7))
    model = fit_additive(training, background, targets_of(training), False, part(progress, 0.7, 1))
    panels = LinearPanels(training, model, fit_terms(training, (), model.residuals))
    largest = len(panels.ranking)
    return Fitted(
        panels.panel(settings.panel or largest),
        "logistic",
        panels.panel,
        front_sizes(largest),
        details=(
            "Every SNP had a normal effect of the same variance, which was estimated from the restricted likelihood "
            f"(heritability {model.heritability:.2f}).",
        ),
    )
