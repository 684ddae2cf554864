"""What a session has read from a visitor's files, so that a rerun reads nothing again."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from motifnest.engine.runtime.errors import InputError

T = TypeVar("T")


def kept(name: str, version: Any, make: Callable[[], T]) -> T:
    """What `make` gave or raised, which this session keeps until the version changes."""
    if _all().get(name, (None,))[0] != version:
        forget(name)  # so that two studies are never in memory at once
        try:
            _all()[name] = version, make(), ""
        except InputError as error:
            _all()[name] = version, None, str(error)
    _, made, refusal = _all()[name]
    if refusal:
        raise InputError(refusal)
    return made


def forget(*names: str) -> None:
    for name in names:
        _all().pop(name, None)


def forget_refusals() -> None:
    """Have refused files read again, as the server may only have been busy."""
    forget(*[name for name, (_, _, refusal) in _all().items() if refusal])


def _all() -> dict[str, tuple[Any, Any, str]]:
    return st.session_state.setdefault("kept", {})
