"""Findings, charts and tables on the page."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.server.memory import room_for
from pages.server.needs import TO_DRAW
from pages.widgets import page, text
from tdscore.charts.figure import Figure, Pick, Spec, can_stretch, in_rows
from tdscore.charts.live import made_live
from tdscore.charts.pictures import to_png, to_svg
from tdscore.charts.sizes import drawn_at
from tdscore.report.tables import file_name, to_csv
from tdscore.sections import View
from tdscore.sections.numbers import with_p_in_words

Opener = Callable[[Mapping[str, str]], None]
"""Opens the detail of what was picked, which it gets as the values of settings."""
_MOST_ROWS, _MOST_COLUMNS = 500, 150
_AXIS_WIDTH, _READING_WIDTH = 60, 520


def finding(words: str) -> None:
    with st.container(border=True, horizontal=True, wrap=False):
        st.markdown(":primary[:material/lightbulb:]", width="content")
        st.text(words, width="stretch")


def download(
    label: str, content: bytes | Callable[[], Any], name: str, key: str, **looks: Any
) -> None:
    """Offer a file. A function makes it when clicked, on a thread without the session."""
    looks = {"type": "tertiary", "icon": ":material/download:"} | looks
    st.download_button(label, content, name, key=f"download/{key}", on_click="ignore", **looks)


def _picture(draw: Callable[[Figure], Any], figure: Figure) -> Any:
    with room_for(TO_DRAW):
        return draw(figure.titled())


def draw(figure: Figure, picks: Sequence[Pick] = (), **clicks: Any) -> None:
    """Show a figure's chart alone."""
    spec: Spec = made_live(figure, figure.spec(), picks)
    width: Any = "stretch" if can_stretch(spec) else "content"
    st.vega_lite_chart(
        spec=spec | {"datasets": figure.data}, width=width, alt=figure.title, **clicks
    )


def _clicks(key: str, picks: Sequence[Pick], openers: Mapping[str, Opener]) -> dict[str, Any]:
    """Return the arguments that have a chart answer a click."""
    # A selection would outlive a choice made elsewhere, and its mark could not be clicked again.
    # So each click makes a new chart.
    n_clicks = st.session_state.setdefault("clicks", Counter())
    chart_key = f"{key}/{n_clicks[key]}"

    def picked() -> None:
        for pick in picks:
            for point in st.session_state[chart_key]["selection"].get(pick.thing) or ():
                values = {name: point.get(column) for name, column in pick.columns.items()}
                if None not in values.values():
                    n_clicks[key] += 1
                    openers[pick.thing]({name: str(value) for name, value in values.items()})
                    return

    return {"key": chart_key, "on_select": picked, "selection_mode": [p.thing for p in picks]}


def _chart(figure: Figure, key: str, openers: Mapping[str, Opener]) -> None:
    picks = [pick for pick in figure.picks if pick.thing in openers]
    hints = " ".join(filter(None, [*(pick.hint for pick in picks), figure.hint]))
    with st.container(gap="xxsmall"):
        st.markdown(f"**{text.literal(figure.title)}**" + (hints and f" :gray[· {hints}]"))
        draw(figure, picks, **(_clicks(key, picks, openers) if picks else {}))
        # Above the chart, its own toolbar would cover these.
        with st.container(horizontal=True, wrap=False):
            st.caption(text.literal(figure.caption), width="stretch")
            for extension, to_file in (("png", to_png), ("svg", to_svg)):
                name, content = (
                    file_name(figure.title, extension),
                    partial(_picture, to_file, figure),
                )
                download(extension.upper(), content, name, f"{key}/{extension}", size="small")


def table(title: str, frame: pd.DataFrame, key: str) -> None:
    shown = with_p_in_words(frame.iloc[:_MOST_ROWS, :_MOST_COLUMNS])
    digits = {
        str(column): st.column_config.NumberColumn(format="%.4g")
        for column, dtype in shown.dtypes.items()
        if dtype.kind == "f" and not shown[column].abs().max() >= 1e4
    }
    st.dataframe(shown, hide_index=not frame.index.name, column_config=digits, placeholder="")
    if shown.shape != frame.shape:
        st.caption(f"This is the start of {len(frame):,} rows. The download has the whole table.")
    download("CSV", partial(to_csv, frame), file_name(title, "csv"), key)


def view(
    shown: View, key: str, openers: Mapping[str, Opener] | None = None, width: int | None = None
) -> None:
    """Show the finding, the figures at the page's `width` or another, and the evidence."""
    further = " ".join(shown.outcome.further)
    with st.container(key=f"finding-{key}"):
        st.markdown(f":primary[**{text.literal(shown.headline)}**] {text.literal(further)}")
    with drawn_at((width or page.width()) - _AXIS_WIDTH):
        rows = in_rows(shown.figures)
    for number, row in enumerate(rows):
        places = st.columns(2) if row[0].compact else [st.container()]
        for position, (place, figure) in enumerate(zip(places, row, strict=False)):
            with place:
                _chart(figure, f"{key}/figure {number}.{position}", openers or {})
    st.caption(f":material/functions: {text.literal(shown.evidence)}")


@contextmanager
def footer(shown: View, key: str) -> Iterator[None]:
    """Fold the caveats and the method into a row with the caller's buttons, over the tables."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if shown.notes:
            _folded(f"Caveats ({len(shown.notes)})", "info", shown.notes)
        _folded("Method", "menu_book", [shown.method])
        yield
    if shown.tables:
        _tables(shown.tables, key)


def _folded(label: str, icon: str, paragraphs: Sequence[object]) -> None:
    with (
        st.popover(label, icon=f":material/{icon}:", type="tertiary"),
        st.container(width=_READING_WIDTH),
    ):
        for words in paragraphs:
            st.text(str(words))


@st.fragment
def _tables(tables: Mapping[str, pd.DataFrame], key: str) -> None:
    """Offer the tables by name. Only the chosen one is sent to the browser."""
    title = st.pills(
        "Tables",
        list(tables),
        format_func=lambda title: f":material/table: {text.literal(title)}",
        key=f"{key}/tables",
        label_visibility="collapsed",
    )
    if title is not None:
        table(title, tables[title], f"{key}/{title}")
