"""The settings of the `predict` job."""

from dataclasses import dataclass

from motifnest.engine.runtime.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class PredictSettings(Settings):
    """The settings of `predict`. Each keyword is a flag of the command."""

    rename: str = setting(
        "",
        "The file's classes in the model's words",
        "Where the known classes are spelled otherwise, such as AD=case,HC=control.",
    )
