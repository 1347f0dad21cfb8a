"""The home page: what tdscore does, or the open study's main answers."""

import streamlit as st

from pages.overview_parts import answers, welcome
from pages.server.visit import current
from pages.widgets.navigation import come_through_app

# The answers take the uploader's place on one page, so the browser would stay scrolled down.
_TO_THE_TOP = "<script>document.querySelector('[data-testid=stMain]').scrollTo(0, 0)</script>"

come_through_app()
if current().study.imported:
    if st.session_state.pop("was_welcomed", False):
        st.html(_TO_THE_TOP, unsafe_allow_javascript=True)
    answers.show()
else:
    st.session_state["was_welcomed"] = True
    welcome.show()
