"""The address at which a session left each page, so that the sidebar leads back to what the page showed."""

import streamlit as st

# These set a form up on arrival or carry a secret, and are no part of what the page shows.
_PASSING = ("own", "from", "share", "token")


def record(page: str) -> None:
    """Note that this page is being drawn, and at which address."""
    state = st.session_state
    state["arrived"], state["page"] = state.get("page") != page, page
    address = {name: value for name, value in st.query_params.items() if name not in _PASSING}
    state.setdefault("addresses", {})[page] = address


def just_arrived() -> bool:
    """Whether the page is drawn for the first time since another was."""
    return st.session_state.get("arrived", True)


def last_address(page: str) -> dict[str, str]:
    return st.session_state.get("addresses", {}).get(page, {})


def forget_addresses() -> None:
    """After a deletion, when an address may name a run that is gone, or an example that it would start again."""
    st.session_state.pop("addresses", None)
