"""The scripts that the pages run in the browser."""

from typing import Any

import streamlit as st

# Streamlit adds a step to the history for each part of the address that it changes, so Back would show half-made
# addresses. With this, one click or key makes one step.
_HISTORY = """
if (!Object.hasOwn(history, "pushState")) {
    let acted = false;
    const push = history.pushState.bind(history);
    for (const event of ["click", "pointerdown", "keydown"]) addEventListener(event, () => { acted = true; }, true);
    history.pushState = (...step) => { acted ? push(...step) : history.replaceState(...step); acted = false; };
}
"""

# On a narrow screen the sidebar lies over the page, and Streamlit leaves it open after a link in it is followed.
_SIDEBAR = """
window.sidebarCloses ??= addEventListener("click", event => {
    const sidebar = event.target.closest?.("a")?.closest("[data-testid=stSidebar]");
    if (innerWidth < 768) sidebar?.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
}, true) ?? true;
"""

_REVEAL = """
export default function ({ parentElement }) {
    setTimeout(() => {
        const block = (parentElement.host ?? parentElement).closest("[data-testid=stVerticalBlock]");
        const top = block?.getBoundingClientRect().top;
        if (top < 60 || top > 0.6 * innerHeight) {
            block.style.scrollMarginTop = "8rem";
            block.scrollIntoView();
        }
    }, 400);
}
"""

# Keeps a secret, and reports one that the server did not get, as a proxy may strip cookies. A frame on another
# site may set only a partitioned cookie, which needs HTTPS, so the browser's own storage has the secret too.
_SECRET = """
export default function ({ data, setStateValue }) {
    const attempt = (step) => { try { return step(); } catch { return null; } };
    const pattern = new RegExp(`(?:^|; )${data.name}=([^;]+)`);
    const read = () =>
        attempt(() => document.cookie.match(pattern)?.[1]) ?? attempt(() => localStorage.getItem(data.name));
    const secret = (data.settled ? null : read()) ?? data.secret;
    const framed = window.top !== window ? "SameSite=None; Partitioned" : "SameSite=Lax";
    const scope = location.protocol === "https:" ? `Secure; ${framed}` : "SameSite=Lax";
    attempt(() => document.cookie = `${data.name}=${secret}; path=/; max-age=${data.seconds}; ${scope}`);
    attempt(() => localStorage.setItem(data.name, secret));
    if (secret !== data.secret) setStateValue("secret", secret);
    else if (!read() && !data.forgetful) setStateValue("forgetful", true);
}
"""


def keep_secret(name: str, secret: str, days: int, settled: bool) -> None:
    """Have the browser keep a secret. Until it is `settled`, one that the browser has already takes its place."""
    forgetful = bool(reported("forgetful"))
    data = {"name": name, "secret": secret, "seconds": days * 86_400, "settled": settled, "forgetful": forgetful}
    keeper = st.components.v2.component("cookie", js=_HISTORY + _SIDEBAR + _SECRET)
    keeper(data=data, key="cookie", on_secret_change=lambda: None, on_forgetful_change=lambda: None)


def bring_into_view(key: str) -> None:
    """Scroll to the top of the container that is being drawn, unless that is in view. Each `key` does so once."""
    st.components.v2.component("reveal", js=_REVEAL)(key=f"reveal_{key}")


def reported(name: str) -> Any:
    """What the script has said: the `secret` that the browser had, or that it is `forgetful`."""
    return st.session_state.get("cookie", {}).get(name)
