"""Words on a page. Streamlit reads most of them as Markdown, and the analyst's must stay text."""

import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.server.admission import NoRoom
from tdscore.data import DataError

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji codes, links and arrows are found after unescaping, so an invisible joiner breaks them up.
_JOINTS = re.compile(r"(?<=:)(?=\S)|(?<=[-<>~])(?=[-=]|>\s)|(?<=www)(?=\.)|(?=@)", re.IGNORECASE)
_FOR_PROGRAMMERS = re.compile(r" \(in Python, [^()]*\)")


def literal(words: object) -> str:
    """Return Markdown that shows exactly these words."""
    return _PUNCTUATION.sub(r"\\\g<0>", _JOINTS.sub("\u2060", " ".join(str(words).split())))


def message(words: object) -> str:
    return literal(_FOR_PROGRAMMERS.sub("", str(words)))


def error(words: object) -> None:
    st.error(message(words), icon=":material/error:")


def try_again(refusal: Exception) -> None:
    st.warning(message(refusal), icon=":material/hourglass_top:")
    st.button("Try again", icon=":material/refresh:")


def caption(words: object) -> None:
    st.caption(literal(words))


def say(words: str, *, is_error: bool = False, offer: Callable[[], None] | None = None) -> None:
    """Leave a message for the next time that the page is drawn. `offer` draws its button."""
    st.session_state.setdefault("messages", []).append((words, is_error, offer))


def attempt(action: Callable[..., Any], *args: Any) -> None:
    """Carry out what a button asks for. A refusal becomes a message."""
    try:
        action(*args)
    except (DataError, NoRoom) as refusal:
        say(str(refusal), is_error=True)


def say_again() -> None:
    """Keep this run's messages for the next, where the page is about to draw itself anew."""
    st.session_state["messages"] = st.session_state.get("messages_shown", [])


def show_messages() -> None:
    st.session_state["messages_shown"] = st.session_state.pop("messages", [])
    with st.container():
        for words, is_error, offer in st.session_state["messages_shown"]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                if is_error:
                    error(words)
                else:
                    st.success(literal(words), icon=":material/check:")
                if offer:
                    offer()
