"""Findings, charts and tables on the page."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.server.memory import room_for
from pages.server.needs import TO_DRAW
from pages.widgets import text
from tdscore.charts.figure import Figure, can_stretch, in_rows
from tdscore.charts.parts import PICK
from tdscore.charts.pictures import to_png, to_svg
from tdscore.report.tables import file_name, to_csv
from tdscore.sections import View
from tdscore.sections.numbers import with_p_in_words

OnPick = Callable[[str, Any], None]
_MOST_ROWS, _MOST_COLUMNS = 500, 150
_FEW_ROWS = 16
_COMPACT_WIDTH = 470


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


def _draw(figure: Figure, **clicks: Any) -> None:
    spec = figure.spec()
    width: Any = "stretch" if can_stretch(spec) else "content"
    st.vega_lite_chart(
        spec=spec | {"datasets": figure.data}, width=width, alt=figure.title, **clicks
    )


def small_chart(figure: Figure) -> None:
    """Show a figure under its title alone."""
    text.caption(figure.title)
    _draw(figure)


def chart(figure: Figure, key: str, on_pick: OnPick | None = None) -> None:
    clicks: dict[str, Any] = {}
    if figure.pick and on_pick:
        # A selection would outlive a choice made elsewhere, and its mark could not be clicked
        # again. So each click makes a new chart.
        n_clicks = st.session_state.setdefault("clicks", Counter())
        chart_key = f"{key}/{n_clicks[key]}"

        def picked() -> None:
            n_clicks[key] += 1
            for point in st.session_state[chart_key]["selection"].get(PICK) or ():
                if figure.pick in point:
                    on_pick(figure.pick, str(point[figure.pick]))

        clicks = {"key": chart_key, "on_select": picked, "selection_mode": PICK}
    with st.container(gap="xxsmall", width=_COMPACT_WIDTH if figure.compact else "stretch"):
        st.markdown(f"**{text.literal(figure.title)}**")
        _draw(figure, **clicks)
        hint = "Click a mark to see it in detail." if clicks else figure.hint
        text.caption(f"{figure.caption} {hint}".strip())
        # Above the chart, its own toolbar would cover these.
        with st.container(horizontal=True):
            for extension, draw in (("png", to_png), ("svg", to_svg)):
                name = file_name(figure.title, extension)
                download(
                    extension.upper(), partial(_picture, draw, figure), name, f"{key}/{extension}"
                )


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


def view(shown: View, key: str, on_pick: OnPick | None = None) -> None:
    """Show the finding and the figures, and below them the evidence and the caveats."""
    finding(shown.finding)
    for number, row in enumerate(in_rows(shown.figures)):
        with st.container(horizontal=True):
            for position, figure in enumerate(row):
                chart(figure, f"{key}/figure {number}.{position}", on_pick)
    with st.container(gap="xxsmall"):
        st.caption(f":material/functions: {text.literal(shown.evidence)}")
        for note in shown.notes:
            st.caption(f":material/info: {text.literal(note)}")


def numbers(shown: View, key: str) -> None:
    """Show the tables and the method. The first table is open if it is short."""
    with st.container(gap="xxsmall"):
        for position, (title, frame) in enumerate(shown.tables.items()):
            is_open = not position and 0 < len(frame) <= _FEW_ROWS
            with st.expander(title, is_open, icon=":material/table:", type="compact"):
                table(title, frame, f"{key}/{title}")
        with st.expander("Method", icon=":material/menu_book:", type="compact"):
            st.text(shown.method)
