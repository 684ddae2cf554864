"""Who is looking. A visitor is known by a random cookie, which no link carries."""

import hashlib
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st

from motifnest.datastore.store.run import LOCAL, new_token
from motifnest.engine.formats.source import MEGABYTE, Upload
from motifnest.pages.widgets.visitor.server import launched_locally, service

COOKIE = "motifnest"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")

# Sets the cookie, and reports one that a proxy kept from the server.
_SCRIPT = """
export default function ({ data, setStateValue }) {
    const kept = document.cookie.match(new RegExp(`(?:^|; )${data.name}=([0-9a-f]{32})`))?.[1];
    const secure = location.protocol === "https:" ? "; Secure" : "";
    document.cookie = `${data.name}=${kept ?? data.secret}; path=/; max-age=${data.seconds}; SameSite=Lax${secure}`;
    if (kept && kept !== data.secret) setStateValue("secret", kept);
}
"""


@dataclass(frozen=True)
class Visitor:
    id: str

    @property
    def local(self) -> bool:
        """Whether this is the person at the computer, who sees the whole store and may read paths."""
        return self.id == LOCAL

    @property
    def upload_limit(self) -> int | None:
        """The bytes that an upload may hold once unzipped."""
        return None if self.local else service().limits.unzipped_mb * MEGABYTE

    @property
    def upload_mb(self) -> int | None:
        return None if self.local else service().limits.upload_mb

    def upload(self, name: str, content: bytes) -> Upload:
        return Upload(name, content, self.upload_limit)


def current_visitor() -> Visitor:
    """The visitor that `identify` found at the top of this page."""
    return Visitor(st.session_state["visitor"])


def identify() -> Visitor:
    st.session_state["visitor"] = LOCAL if _is_local() else hashlib.sha256(_secret().encode()).hexdigest()
    return current_visitor()


def _is_local() -> bool:
    """Only the `motifnest` launch counts, and only when it is reached directly, not through a tunnel or proxy."""
    headers = st.context.headers
    return (
        launched_locally()
        and st.get_option("server.address") in _LOOPBACK
        and urlsplit(f"//{headers.get('Host', 'localhost')}").hostname in _LOOPBACK
        and not any(name in headers for name in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip"))
    )


def _secret() -> str:
    state = st.session_state
    offered = (state.get("cookie", {}).get("secret"), state.get("secret"), st.context.cookies.get(COOKIE))
    valid = (each for each in offered if isinstance(each, str) and re.fullmatch("[0-9a-f]{32}", each))
    state["secret"] = secret = next(valid, None) or new_token()
    data = {"name": COOKIE, "secret": secret, "seconds": service().limits.keep_days * 86_400}
    st.components.v2.component("cookie", js=_SCRIPT)(data=data, key="cookie", on_secret_change=lambda: None)
    return secret
