"""Applying a model, the one on the page or a saved one, to a new cohort."""

from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.engine.formats.models import read_model
from motifnest.engine.formats.source import name_of
from motifnest.engine.snps.predict.result import PredictInput
from motifnest.engine.snps.predict.settings import PredictSettings
from motifnest.pages.widgets.inputs.sequence_input import uploaded
from motifnest.pages.widgets.inputs.study_input import study_input
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.links import start_runs
from motifnest.pages.widgets.visitor.server import service

SHOWN, SAVED = "The panel on this page", "A saved model"


def predict_input(panel: Run | None) -> None:
    model, file = _choose_model(panel if panel and panel.status == "done" else None)
    st.markdown("**The new samples**")
    visitor = current_visitor()
    cohort = study_input(key="cohort", local=visitor.local, limit=visitor.upload_limit, need_labels=False)
    if st.button("Predict", type="primary", disabled=not (model and cohort)) and cohort:
        data = PredictInput(model, cohort.data)
        start_runs(
            [Request("predict", data, PredictSettings(), cohort.name, (file, *cohort.files), cohort.reading)],
            beside=True,
        )


def _choose_model(panel: Run | None) -> tuple[Any, str]:
    if panel and st.segmented_control("Model", [SHOWN, SAVED], default=SHOWN, required=True) == SHOWN:
        return service().result(panel).model, "panel.motifnest-model"
    source, _ = uploaded("A model, as downloaded from a panel or saved by the command", "model")
    return (read_model(source), name_of(source)) if source else (None, "")
