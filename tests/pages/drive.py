"""The whole app under AppTest, as a visitor who follows a link."""

import time
from pathlib import Path

from streamlit.testing.v1 import AppTest

from motifnest.pages.widgets.visitor.server import service

APP = Path(__file__).parents[2] / "streamlit_app.py"
ANN, BOB = "a" * 32, "b" * 32


def visit(page=None, secret=ANN, **link):
    app = AppTest.from_file(APP, default_timeout=300)
    app.session_state["secret"] = secret
    if page:
        app.switch_page(page)
    app.query_params.update(link)
    return settled(app.run())


def settled(app):
    """The page once the jobs that it shows have ended."""
    assert not app.exception
    while any(button.label == "Cancel" for button in app.button):
        while service().queue.busy:
            time.sleep(0.02)
        assert not app.run().exception
    return app


def named(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    return settled(named(app.button, label).click().run())


def text_of(app):
    """What the page says, without Markdown's escapes."""
    parts = [*app.markdown, *app.caption, *app.subheader, *app.error, *app.warning, *app.info, *app.success]
    return "\n".join(part.value for part in parts).replace("\\", "").replace("\u2060", "")


def link_of(app):
    return {name: value[0] if isinstance(value, list) else value for name, value in app.query_params.items()}


def table_of(study):
    rows = [["sample", "label", *study.markers.ids]]
    for name, label, calls in zip(study.samples, study.labels, study.genotypes.calls().T, strict=True):
        rows.append([name, study.classes[label], *(str(call) if call >= 0 else "NA" for call in calls)])
    return "\n".join(map(",".join, rows)).encode()
