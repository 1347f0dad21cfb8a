"""The Overview without a study: what tdscore does, the uploader and the demo."""

import streamlit as st

from pages.data_tabs import importing
from pages.server.cache import Shelf
from pages.widgets import display, page
from tdscore.overview.example import example_figure


def show() -> None:
    page.heading(
        "tdscore",
        "Upload your TDS, TCATA, QDA and consumer files as they are. Get the answers in plain "
        "words, with how far to believe them, and a deck to present.",
    )
    if importing.show_uploads():
        return
    page.demo_button()
    st.caption("This is one of its charts, drawn from simulated tastings.")
    display.draw(Shelf("examples").once("curves", example_figure))
