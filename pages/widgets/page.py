"""The frame of an analysis page: its question, tabs, and what shows while there is no result."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from pages.server.jobs import Job
from pages.server.runner import Pending
from pages.server.visit import current
from pages.widgets import text
from pages.widgets.navigation import come_through_app, script_of
from tdscore.data import DataError
from tdscore.sections import MissingData
from tdscore.sections.context import AllExcluded

_POLL_SECONDS = 0.5


def heading(title: str, question: str) -> None:
    come_through_app()
    st.session_state["is_held"] = False
    st.title(title, anchor=False)
    st.caption(question)
    text.show_messages()


def hold() -> None:
    """Keep the page from drawing itself anew, which would empty the boxes of an open dialog."""
    st.session_state["is_held"] = True


def draw_anew() -> None:
    """Run the whole page again, with its messages, unless it is held."""
    if not st.session_state.get("is_held"):
        text.say_again()
        st.rerun()


def button(label: str, action: Callable[..., Any], *args: Any, **looks: Any) -> None:
    st.button(label, on_click=text.attempt, args=(action, *args), **looks)


def link(stem: str, label: str) -> None:
    st.page_link(script_of(stem), label=label, icon=":material/arrow_forward:")


def tab_link(stem: str, tab: str, label: str) -> None:
    st.page_link(
        script_of(stem), label=label, icon=":material/arrow_forward:", query_params={"tab": tab}
    )


def demo_button() -> None:
    button("Open the simulated demo study", current().open_demo, icon=":material/science:")


def row() -> Any:
    """Return a container for a line of controls."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def more_settings() -> Any:
    return st.expander("More settings", icon=":material/tune:", type="compact")


def tabs(name: str, drawers: Mapping[str, Callable[[], None]]) -> None:
    """Draw the open tab alone. It is still the open one after a visit to another page."""
    state, key = st.session_state, f"tabs/{name}"
    last_open = state.setdefault("open_tabs", {})
    arrivals = state.setdefault("tabs_on_arrival", {})
    if key not in state:  # The default is part of the tabs' identity, so it stays while they show.
        arrivals[name] = st.query_params.pop("tab", None) or last_open.get(name)
    default = arrivals.get(name) if arrivals.get(name) in drawers else None
    shown = st.tabs(list(drawers), default=default, key=key, on_change="rerun")
    for label, tab in zip(drawers, shown, strict=True):
        if tab.open:
            last_open[name] = state["slot"] = label
            with tab, until_ready():
                drawers[label]()


@contextmanager
def until_ready() -> Iterator[None]:
    """End a block early, with the reason, where its data or its result is missing."""
    try:
        yield
    except AllExcluded as excluded:
        st.info(text.literal(excluded), icon=":material/block:")
        tab_link("data", "Exclusions", "Go to the exclusions")
    except MissingData as missing:
        st.info(text.literal(missing), icon=":material/upload_file:")
        with row():
            demo_button()
            link("data", "Go to the Data page")
    except DataError as refusal:
        st.warning(text.message(refusal), icon=":material/info:")
    except Pending as pending:
        _show_pending(pending)


def _show_pending(pending: Pending) -> None:
    jobs, job = current().workspace.jobs, pending.job
    key = f"pending/{st.session_state.get('slot')}/{id(job)}"  # A page may wait in two places.
    if job is None:
        st.info("Several calculations of yours are running. Come back when one is done.")
        st.button("Cancel them, and start this one", key, on_click=jobs.cancel_all)
    elif job.is_cancelled:
        st.info("Cancelled.")
        icon = ":material/play_arrow:"
        st.button("Start again", f"{key}/again", on_click=jobs.forget, args=(job,), icon=icon)
    else:
        _follow(job, pending.label, key)


@st.fragment(run_every=_POLL_SECONDS)
def _follow(job: Job, label: str, key: str) -> None:
    if not job.is_active:
        draw_anew()
    doing = "Waiting for other calculations" if job.done is None else label
    st.progress(min(job.done or 0.0, 1.0), f"{doing}… You can use other pages meanwhile.")
    st.button("Cancel", key, on_click=job.cancel, icon=":material/close:")
