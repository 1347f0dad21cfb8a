"""The random token by which a browser finds its workspace again. It is never in the URL."""

import re
import secrets

import streamlit as st

_SCRIPT = """
export default function ({ data, setStateValue }) {
    let token = data
    try {
        token = localStorage.getItem("tdscore-workspace") ?? ""
        if (!/^[0-9a-f]{64}$/.test(token)) localStorage.setItem("tdscore-workspace", token = data)
    } catch {}  // Where storage is blocked, the workspace lasts until the page is reloaded.
    setStateValue("token", token)
}
"""


def browser_token() -> str | None:
    """Return the token, or None until the browser has answered."""
    state = st.session_state
    if "token" not in state:
        fresh = state.setdefault("fresh_token", secrets.token_hex(32))
        answer = fresh
        if st.context.url is not None:  # A client that is no browser has nowhere to keep one.
            keeper = st.components.v2.component("workspace_token", js=_SCRIPT)
            answer = keeper(key="token_keeper", data=fresh, on_token_change=lambda: None).token
        if not (isinstance(answer, str) and re.fullmatch("[0-9a-f]{64}", answer)):
            return None
        state["token"] = answer
    return state["token"]
