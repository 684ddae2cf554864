"""Applying a model, the one on the page or a saved one, to a new cohort."""

from dataclasses import replace
from typing import Any

import streamlit as st

from motifnest.datastore.jobs.request import Request
from motifnest.datastore.store.run import Run
from motifnest.engine.formats.models import read_model
from motifnest.engine.jobs.predict import reading_for
from motifnest.engine.snps.predict.result import PredictInput
from motifnest.engine.snps.predict.settings import PredictSettings
from motifnest.pages.widgets.frame import messages
from motifnest.pages.widgets.inputs.chosen import Chosen
from motifnest.pages.widgets.inputs.data_set import choose_part, launch_button
from motifnest.pages.widgets.inputs.kept import kept
from motifnest.pages.widgets.inputs.study_input import study_input
from motifnest.pages.widgets.inputs.uploads import kept_uploads
from motifnest.pages.widgets.run_labels import file_name
from motifnest.pages.widgets.text import escape_markdown
from motifnest.pages.widgets.visitor.background import read_in_worker
from motifnest.pages.widgets.visitor.identity import current_visitor
from motifnest.pages.widgets.visitor.links import start_runs
from motifnest.pages.widgets.visitor.server import service

PANEL, SAVED = "The panel on this page", "A saved model or scoring file"


def predict_input(panel: Run | None) -> None:
    model, file = None, ""
    with messages():  # a wrong model file leaves the cohort below in place
        model, file = _choose_model(panel if panel and panel.status == "done" else None)
    if model and model.covariates:
        names = ", ".join(term.name for term in model.covariates)
        st.caption(escape_markdown(f"This model also uses {names}. Give them as the new samples' covariates."))
    cohort = _choose_cohort(model)
    settings = _class_names(model.classes, cohort.data.classes) if model and cohort else PredictSettings()
    if not launch_button("Predict"):
        return
    if model and cohort:
        data = PredictInput(model, cohort.data)
        request = Request("predict", data, settings, cohort.name, (file, *cohort.files), cohort.reading)
        start_runs([request], beside=True)
    st.warning(f"There is nothing to predict {'' if model else 'with '}yet. Give {'samples' if model else 'a model'}.")


def _choose_model(panel: Run | None) -> tuple[Any, str]:
    chosen = choose_part("The model", "panel_model" if panel else "model", "predict", [*[PANEL] * bool(panel), SAVED])
    if chosen.run:
        st.caption(escape_markdown(chosen.run.recipe.files[0]))
        return _stored(chosen.run).model, chosen.run.recipe.files[0]
    if panel and chosen.way == PANEL:
        st.caption(escape_markdown(panel.recipe.origin(panel.job)))
        return service().result(panel).model, file_name(panel, "panel.motifnest-model")
    label = "A model, as downloaded from a panel or saved by the command, or a PGS Catalog scoring file"
    files = kept_uploads(label, "model", current_visitor().upload_limit)
    if not files:
        return None, ""
    return kept("model", files[0].version, lambda: read_in_worker(read_model, files[0].source())), files[0].name


def _choose_cohort(model: Any) -> Chosen | None:
    visitor, needed = current_visitor(), reading_for(model) if model else {}
    run = choose_part("The new samples", "samples", "predict", ["Your data"]).run
    if run is None:
        return study_input(key="cohort", local=visitor.local, limit=visitor.upload_limit, need_labels=False, **needed)
    files = run.recipe.files[1:]
    st.caption(escape_markdown(replace(run.recipe, files=files).sources(run.job)))
    if model and needed != reading_for(_stored(run).model):
        st.warning(
            "These samples were read for a model with other covariates or another kind of label. Give them anew."
        )
        return None
    return Chosen(_stored(run).study, run.name, files, run.recipe.reading)


def _stored(run: Run) -> PredictInput:
    return kept("prediction", run.data, lambda: service().data(run))


def _class_names(ours: tuple[str, ...], theirs: tuple[str, ...]) -> PredictSettings:
    """Ask only where the file names a class that the model does not."""
    if not ours or set(theirs) <= set(ours):
        return PredictSettings()
    option = PredictSettings.options()["rename"]
    example = f"{theirs[-1]}={ours[-1]},{theirs[0]}={ours[0]}"
    key = f"rename_{hash((ours, theirs))}"
    text = st.text_input(option.label, placeholder=example, help=option.help, key=key, persist_state="session")
    return PredictSettings(rename=text)
