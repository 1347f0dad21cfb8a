"""Bring files in, and check, describe and clean the study."""

from pages.data_tabs import checking, describing, excluding, importing, managing
from pages.widgets import page

page.heading("Data", "Upload your files as they are, then check, describe and clean the study.")
page.tabs(
    "data",
    {
        "Import": importing.show,
        "Check": checking.show,
        "Products": describing.show_products,
        "Attributes": describing.show_attributes,
        "People": describing.show_people,
        "Exclusions": excluding.show,
        "Studies": managing.show,
    },
)
