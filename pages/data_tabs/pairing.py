"""The one table of products that files name differently, before an import and after it."""

import streamlit as st

from pages.widgets import text
from tdscore.data import Study, checks
from tdscore.readers import propose_pairs

_APART = "(no other product)"


def possible_pairs(study: Study) -> checks.Pairing:
    return checks.pairing(study, propose_pairs(study))


def show(possible: checks.Pairing, place: str) -> dict[str, str]:
    """Return the pairs that the table holds now."""
    st.subheader("Do the files name the same products differently?", anchor=False)
    text.caption(
        "Paired products become one, under the name in the second column. Double-click a name "
        "there to change it."
    )
    edited = st.data_editor(
        possible.table.replace({"same_as": {"": _APART}}),
        column_order=["product", "same_as", "found_in"],
        column_config={
            "product": st.column_config.TextColumn("Product", disabled=True),
            "same_as": st.column_config.SelectboxColumn(
                "Is the same as", options=[_APART, *possible.candidates], required=True
            ),
            "found_in": st.column_config.TextColumn("Found in", disabled=True),
        },
        hide_index=True,
        row_height=28,
        key=f"pairs/{place}/{hash(possible.table.to_csv())}",
    )
    paired = edited[edited["same_as"] != _APART]
    return dict(zip(paired["product"], paired["same_as"], strict=True))
