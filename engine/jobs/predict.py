"""`motifnest predict`: a saved model applied to new samples."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from motifnest.engine.jobs.declaration import Function, Job
from motifnest.engine.jobs.study_inputs import GENOTYPES, STUDY, study_from
from motifnest.engine.runtime.settings import Settings

if TYPE_CHECKING:
    from motifnest.engine.formats.source import Source
    from motifnest.engine.report.export import Export
    from motifnest.engine.snps.predict.result import PredictInput, Predictions


def _read(model: Source, *sources: Source, **keywords: Any) -> PredictInput:
    from motifnest.engine.formats.models import read_model
    from motifnest.engine.snps.predict.result import PredictInput

    return PredictInput(read_model(model), study_from(*sources, need_labels=False, **keywords))


def _types() -> tuple[type[PredictInput], type[Predictions]]:
    from motifnest.engine.snps.predict.result import PredictInput, Predictions

    return PredictInput, Predictions


def _load() -> Function[PredictInput, Settings, Predictions]:
    from motifnest.engine.snps.predict.job import predict

    return predict


def _exports(result: Predictions) -> list[Export]:
    from motifnest.engine.report.predictions import exports

    return exports(result)


PREDICT = Job(
    name="predict",
    title="Predictions",
    summary="Apply a saved model to new samples.",
    files={"MODEL": "A model that classify saved."} | GENOTYPES,
    keywords=STUDY,
    downloads=("geo",),
    read=_read,
    settings=Settings,
    types=_types,
    load=_load,
    exports=_exports,
)
