"""Whether a study's classes are populations. Ancestry is then what the panel is for, and no caveat."""

import re

import numpy as np

from motifnest.engine.snps.validation.nested_cv import Design

_POPULATION = re.compile(
    r"(sub|super)?(pop|population|species)(code|id|name)?|breed|ancestry|ethnicity|race|collection|repunit|"
    r"reportingunit|stock|origin|country|continent|variety|strain|lineage|ecotype"
)
_OUTCOME = re.compile(
    r".{0,2}|[-\d.]+|cases?|controls?|(un)?affected|healthy|diseased?|normal|tumou?r|high|low|yes|true|false|"
    r"pos(itive)?|neg(ative)?|(class|type|group|label)\d+|resistant|susceptible"
)
_MIN_SEPARATION = 0.7  # of the first component's variance, between the classes


def classes_are_populations(plan: Design) -> bool:
    """By the user's word, else by the label's name, else if the classes are the clusters of ancestry."""
    study, said = plan.study, getattr(plan.settings, "populations", "no")
    if said != "auto":
        return said == "yes"
    if _POPULATION.fullmatch(_plain(study.label)):
        return True
    outcomes = len(study.classes) <= 3 and any(_OUTCOME.fullmatch(_plain(name)) for name in study.classes)
    if outcomes or not plan.structure.ancestry.count:
        return False
    labels, first = study.labels[plan.rows], plan.structure.ancestry.scores[plan.rows, 0]
    means = np.bincount(labels, first) / np.bincount(labels)
    return bool(means[labels].var() >= _MIN_SEPARATION * first.var())


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
