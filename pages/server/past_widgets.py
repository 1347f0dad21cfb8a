"""Streamlit keeps the callback of every widget that a browser tab has ever shown.

Callbacks hold the study and results of their run, so each edit would leave a whole study behind.
"""

from contextlib import suppress
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx


def forget() -> None:
    """Call this at the end of a whole run."""
    run: Any = get_script_run_ctx()
    with suppress(AttributeError):  # These names are private, and no reason for a page to fail.
        known = run.session_state._state._new_widget_state.widget_metadata
        for widget_id in known.keys() - run.shared.widget_ids_this_run.snapshot():
            del known[widget_id]
