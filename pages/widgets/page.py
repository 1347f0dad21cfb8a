"""The frame of an analysis page: its question, tabs, and what shows while there is no result."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from pages.server import browser
from pages.server.jobs import Job
from pages.server.runner import Pending
from pages.server.visit import current
from pages.widgets import address, finder, text
from pages.widgets.navigation import come_through_app, script_of
from tdscore.data import DataError
from tdscore.sections import MissingData
from tdscore.sections.context import AllExcluded

_POLL_SECONDS = 0.5
_MEASURE = "measure"
_NARROWEST, _USUAL_WIDTH, _WIDEST = 600, 1060, 2400


def heading(title: str, question: str, *, has_charts: bool = False) -> None:
    """Draw the title, its question and the search box in one row, and then any messages."""
    come_through_app()
    st.session_state["is_held"] = False
    with st.container(key="heading", horizontal=True, vertical_alignment="center", wrap=False):
        st.title(title, anchor=False, width="content")
        st.caption(question, width="stretch")
        if current().study.imported:
            finder.show()
    if has_charts and browser.is_present():
        with st.sidebar:  # It draws nothing, and would leave a gap on the page.
            browser.ask("measure", _MEASURE, on_answer=text.say_again, width=width())
    text.show_messages()


def width() -> int:
    """Return the pixels that the page has across, as far as the browser has told."""
    measured = st.session_state.get(_MEASURE, {}).get("answer")
    if isinstance(measured, int):
        st.session_state["page_width"] = min(max(measured, _NARROWEST), _WIDEST)
    return st.session_state.get("page_width", _USUAL_WIDTH)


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


def tab_link(stem: str, tab: str, label: str, **view: str | list[str]) -> None:
    """Link to a tab. `view` has more of what `pages.widgets.address` reads."""
    query = {"tab": tab, **view}
    st.page_link(script_of(stem), label=label, icon=":material/arrow_forward:", query_params=query)


def demo_button() -> None:
    button("Open the simulated demo study", current().open_demo, icon=":material/science:")


def row() -> Any:
    """Return a container for a line of controls."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def tabs(name: str, drawers: Mapping[str, Callable[[], None]], usual: str = "") -> None:
    """Draw the open tab alone. It is still the open one after a visit to another page.

    A page opens on the `usual` tab, or on its first. A single tab needs no bar.
    """
    state, key, usual = st.session_state, f"tabs/{name}", usual or next(iter(drawers))
    last_open = state.setdefault("open_tabs", {})
    defaults = state.setdefault("tabs_on_arrival", {})
    if address.has_just_arrived():
        asked = address.tab_asked(name)
        state[key] = defaults[name] = asked if asked in drawers else usual
    elif key not in state:  # The default is part of the tabs' identity, so it stays as they show.
        defaults[name] = last_open.get(name)
    label, place = usual, st.container()
    if len(drawers) > 1:
        default = defaults.get(name) if defaults.get(name) in drawers else usual
        shown = place.tabs(list(drawers), default=default, key=key, on_change="rerun")
        label, place = next(one for one in zip(drawers, shown, strict=True) if one[1].open)
    last_open[name], state["slot"] = label, (name, label)
    if label != usual:
        address.note_tab(label)
    with place, until_ready():
        drawers[label]()


@contextmanager
def until_ready() -> Iterator[None]:
    """End a block early, with the reason, where its data or its result is missing."""
    try:
        yield
    except DataError as refusal:
        refuse(refusal)
    except Pending as pending:
        _show_pending(pending)


def refuse(refusal: DataError) -> None:
    """Say why there is no result, and where that can be mended."""
    if isinstance(refusal, AllExcluded):
        st.info(text.literal(refusal), icon=":material/block:")
        tab_link("data", "Exclusions", "Go to the exclusions")
    elif isinstance(refusal, MissingData):
        st.info(text.literal(refusal), icon=":material/upload_file:")
        with row():
            demo_button()
            link("data", "Go to the Data page")
    else:
        st.warning(text.message(refusal), icon=":material/info:")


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
