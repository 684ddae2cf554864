"""Small results of `classify` and `predict`, with names that would be markup or formulas."""

from dataclasses import replace
from functools import cache

import numpy as np

from motifnest.engine.snps.data.simulate import Population
from motifnest.engine.snps.data.study import Covariate
from motifnest.engine.snps.job import classify
from motifnest.engine.snps.predict.job import predict
from motifnest.engine.snps.predict.result import PredictInput
from motifnest.engine.snps.settings import ClassifySettings

NAMES = ("CYP2D6*4/CYP2D6*10", "<b>x", "=1+1")
PERSON = "secret-person"


@cache
def study(classes=2):
    drawn = Population(snps=3, causal=3, effect=2.0, classes=classes).sample(150)
    return replace(
        drawn,
        samples=tuple(f"{PERSON}{sample % 149}" for sample in range(150)),
        markers=replace(drawn.markers, ids=NAMES),
        causal=NAMES,
        notes=(f"Left out 1 sample: '{PERSON}'.",),
        covariates=(Covariate("<i>site", np.arange(150) % 2.0, ("a", "b")),),
    )


@cache
def panel(kind="auto"):
    if kind == "values":
        data = replace(study(3), genotypes=None, values=np.float32(study(3).genotypes.calls()) + 0.5)
        return classify(data, ClassifySettings(folds=2, method="cmim-ibcs", generations=3, population=4))
    return classify(study(), ClassifySettings(folds=2, permutations=3))


@cache
def predictions():
    others = replace(study(), samples=tuple(f"{name}b" for name in study().samples))
    return predict(PredictInput(panel().model, others))


def new_sample_auc(model, new):
    """A model's AUC on a labelled study that it has not seen."""
    measured = predict(PredictInput(model, new)).measured
    assert measured, "The new samples must have labels of every class."
    return measured.auc.value
