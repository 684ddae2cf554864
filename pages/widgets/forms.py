"""A form for any job's settings, and the same settings in a link."""

import math
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import streamlit as st

from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.settings import Option, Settings

S = TypeVar("S", bound=Settings)

COLUMNS = 3


def settings_form(
    kind: type[S], *, key: str, start: S | None = None, fold: bool = True, without: Collection[str] = ()
) -> S:
    """Widgets for each setting, the expert ones folded away. Settings that do not go together raise InputError."""
    options = kind.options()
    values = {name: getattr(start, name) if start else option.default for name, option in options.items()}
    for name, option in options.items():
        try:
            option.check(values[name])
        except InputError:  # a stored run may name a retired method
            values[name] = option.default

    def draw(names: list[str]) -> None:
        columns: list[Any] = []
        for name in (name for name in names if name not in without):
            if not options[name].methods or set(options[name].methods) & set(str(values.get("method")).split(",")):
                columns = columns or list(st.columns(COLUMNS, vertical_alignment="bottom"))
                with columns.pop(0):
                    values[name] = _widget(options[name], values[name], f"{key}_{name}")
            else:
                values[name] = options[name].default

    draw([name for name, option in options.items() if not option.expert])
    with st.expander("Expert settings") if fold else st.container():
        draw([name for name, option in options.items() if option.expert])
    return kind(**values)


def as_link(job: str, settings: Settings) -> dict[str, str]:
    return {f"{job}.{name}": str(value) for name, value in settings.changed().items()}


def from_link(job: str, kind: type[S], link: Mapping[str, str]) -> S:
    values = {}
    for name, option in kind.options().items():
        if (text := link.get(f"{job}.{name}")) is not None:
            try:
                values[name] = text == "True" if isinstance(option.default, bool) else type(option.default)(text)
            except ValueError as error:
                raise InputError(f"This link gives {text!r} for {option.label}, which is no number.") from error
    return kind(**values)


def _widget(option: Option, value: Any, key: str) -> Any:
    common: dict[str, Any] = {"key": key, "help": option.help, "persist_state": "session"}
    if option.choices:
        return st.selectbox(option.label, option.choices, option.choices.index(value), **common)
    if isinstance(value, bool):
        return st.checkbox(option.label, value, **common)
    if isinstance(value, str):
        return st.text_input(option.label, value, **common)
    low, high = (None if limit is None else type(value)(limit) for limit in (option.low, option.high))
    if isinstance(value, float):
        step = 10.0 ** math.floor(math.log10(min(option.default or 0.01, 0.01)))  # a p-value needs a smaller one
        return st.number_input(option.label, low, high, value, step, "%g", **common)
    start = None if option.zero and not value else value
    return st.number_input(option.label, low, high, start, 1, "%d", placeholder=option.zero, **common) or 0
