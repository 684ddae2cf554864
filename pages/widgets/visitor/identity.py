"""Who is looking. A visitor is known by a random secret that their browser keeps, and that no link carries."""

import hashlib
import re
from dataclasses import dataclass
from hmac import compare_digest
from urllib.parse import quote, unquote, urlsplit

import streamlit as st

from motifnest.datastore.store.run import LOCAL, new_token
from motifnest.engine.formats.source import MEGABYTE, Upload
from motifnest.pages.widgets.visitor.browser import keep_secret, reported
from motifnest.pages.widgets.visitor.server import launch_token, service

COOKIE = "motifnest"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")

LAUNCH_DAYS = 365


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


def warnings() -> list[str]:
    """What will not work for this visitor, and why."""
    found = []
    if launch_token() and _is_direct() and not current_visitor().local:
        found.append("You are a guest here. To see this computer's runs, open the address that `motifnest` printed.")
    if reported("forgetful"):
        found.append("This browser lets the page keep nothing, so a reload loses your runs. Download what you need.")
    elif _lacks_upload_cookie():
        found.append(
            "Cookies do not reach this server, so it may refuse uploads. Examples and pasted sequences work. "
            "If this page is inside another, open it in a tab of its own."
        )
    return found


def _lacks_upload_cookie() -> bool:
    """Streamlit wants its own cookie with each upload. A browser names the page's origin, and a script need not."""
    from_browser = "Origin" in st.context.headers
    return from_browser and st.get_option("server.enableXsrfProtection") and "_streamlit_xsrf" not in st.context.cookies


def _is_local() -> bool:
    """Only the `motifnest` launch counts, reached directly by a browser that has been given its secret."""
    token = launch_token()
    if not token or not _is_direct():
        return False
    offered = [st.query_params.pop("token", ""), st.session_state.get("token", "")]
    offered += map(unquote, st.context.cookies.values())
    if not any(compare_digest(each.encode(), token.encode()) for each in offered):
        return False
    st.session_state["token"] = token
    # Cookies ignore ports, and each store has its own secret.
    keep_secret(f"{COOKIE}-{hashlib.sha256(token.encode()).hexdigest()[:8]}", quote(token), LAUNCH_DAYS, settled=True)
    return True


def _is_direct() -> bool:
    """Whether the request came to a server on loopback through no tunnel or proxy."""
    headers = st.context.headers
    return (
        st.get_option("server.address") in _LOOPBACK
        and urlsplit(f"//{headers.get('Host', 'localhost')}").hostname in _LOOPBACK
        and not any(name in headers for name in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip"))
    )


def _secret() -> str:
    state = st.session_state
    from_browser = reported("secret")
    offered = (from_browser, state.get("secret"), st.context.cookies.get(COOKIE))
    valid = (each for each in offered if isinstance(each, str) and re.fullmatch("[0-9a-f]{32}", each))
    state["secret"] = secret = next(valid, None) or new_token()
    keep_secret(COOKIE, secret, service().limits.keep_days, settled=from_browser is not None)
    return secret
