"""Access is checked on every read. A fragment or a download runs without the script above it, and so checks again.

A result's view uses these two in place of Streamlit's own.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec

import streamlit as st

from motifnest.engine.runtime.errors import InputError

P = ParamSpec("P")
Allowed = Callable[[], bool]

_allowed: ContextVar[Allowed] = ContextVar("allowed", default=lambda: True)


@contextmanager
def only_while(allowed: Allowed) -> Iterator[None]:
    """The fragments and downloads that are made inside the block work only for as long as `allowed()` is true."""
    token = _allowed.set(allowed)
    try:
        yield
    finally:
        _allowed.reset(token)


def fragment(function: Callable[P, None]) -> Callable[P, None]:
    @st.fragment
    @wraps(function)
    def checked(allowed: Allowed, /, *args: P.args, **kwargs: P.kwargs) -> None:
        if not allowed():
            st.rerun()  # the whole page says why
        with only_while(allowed):
            function(*args, **kwargs)

    return lambda *args, **kwargs: checked(_allowed.get(), *args, **kwargs)


def download_button(label: str, build: Callable[[], bytes], name: str, key: str, icon: str | None = None) -> None:
    """A button whose file is built when it is pressed."""
    allowed = _allowed.get()

    def checked() -> bytes:
        if not allowed():
            raise InputError("This run was deleted, or its link was revoked.")
        return build()

    st.download_button(label, checked, name, key=key, icon=icon, on_click="ignore", type="tertiary")
