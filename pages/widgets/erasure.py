"""What else goes when a study is deleted, or a file is removed from one."""

import streamlit as st

from db.recovery import older_copies
from pages.server.limits import STORE_FILE
from pages.widgets import text
from tdscore.data.notes import listing


def warn_of_older_copies() -> None:
    """Name the files that will be erased whole, since they cannot be edited."""
    if STORE_FILE and (copies := older_copies(STORE_FILE)):
        words = (
            "This also erases the older copies of all your studies that an upgrade or a recovery "
            f"left, since they may hold the same data: {listing(path.name for path in copies)}. "
            f"To keep them, first move them out of {STORE_FILE.parent}."
        )
        st.warning(text.literal(words), icon=":material/warning:")
