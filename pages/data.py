"""Bring files in, and check and clean the study."""

from pages.data_tabs import checking, excluding, importing, managing, naming
from pages.widgets import page

page.heading(
    "Data",
    "Upload TDS, temporal liking, QDA and consumer liking files as they are, then check and "
    "clean them.",
)
page.tabs(
    "data",
    {
        "Import": importing.show,
        "Check": checking.show,
        "Names and attributes": naming.show,
        "Exclusions": excluding.show,
        "Studies": managing.show,
    },
)
