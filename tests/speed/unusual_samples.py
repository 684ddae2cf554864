"""How often `predict` marks samples of the model's own populations as unusual, and how often those of another."""

from dataclasses import replace

import numpy as np

from motifnest.engine.formats.genotypes.studies import read_study
from motifnest.engine.snps.job import classify
from motifnest.engine.snps.predict.job import predict
from motifnest.engine.snps.predict.result import PredictInput
from motifnest.engine.snps.settings import ClassifySettings
from tests.speed.measure import DATA, print_table

FOLDER = DATA / "genotypes" / "hapmap3"
MODELS = ("ASW CEU CHB YRI", "CEU JPT LWK MEX", "CHD MKK TSI YRI")


def row(study, classes, random):
    population = np.array(study.classes)[study.labels]
    labels = np.int32([classes.index(name) if name in classes else -1 for name in population])
    fitted = (labels >= 0) & (random.random(len(labels)) < 0.7)
    rows = np.flatnonzero(fitted)
    samples, genotypes = tuple(study.samples[each] for each in rows), study.genotypes.take_samples(rows)
    training = replace(study, samples=samples, genotypes=genotypes, labels=labels[rows], classes=classes, checks=())
    model = classify(training, ClassifySettings(panel=96, folds=3)).model

    new = replace(study, labels=np.full(len(labels), -1), classes=())
    panel = np.flatnonzero(np.isin(new.markers.ids, model.markers.ids))
    bare = replace(new, markers=new.markers.take(panel), genotypes=new.genotypes.take_snps(panel))
    whole, alone = (predict(PredictInput(model, each)).unusual for each in (new, bare))
    return {
        "Model": ", ".join(classes),
        "Its own populations": f"{whole[(labels >= 0) & ~fitted].mean():.0%}",
        "Gujarati": f"{whole[population == 'GIH'].mean():.0%}",
        "Gujarati, with only the panel's SNPs": f"{alone[population == 'GIH'].mean():.0%}",
    }


if __name__ == "__main__":
    hapmap = read_study(FOLDER / "hapmap3.bed", labels=FOLDER / "traits.tsv", label="population")
    print_table([row(hapmap, tuple(each.split()), np.random.default_rng(1)) for each in MODELS])
