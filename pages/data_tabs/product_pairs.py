"""The one table of products that files name differently, before an import and after it."""

import streamlit as st

from pages.widgets import text
from tdscore.data import Study, checks
from tdscore.readers import propose_pairs

_APART = "(no other product)"


def possible_pairs(study: Study) -> checks.ProductPairs:
    return checks.pairing(study, propose_pairs(study))


def show(possible: checks.ProductPairs, place: str, changes: dict[str, str]) -> dict[str, str]:
    """Return the pairs that the table holds now. `changes` keeps the rows that were changed."""
    key = f"pairs/{place}/{hash(possible.table.to_csv())}"
    proposed = possible.table.replace({"same_as": {"": _APART}})
    options = [_APART, *possible.candidates]
    # A table that is on the screen holds its own edits, and must keep the data that it began with.
    if key not in st.session_state:
        kept = {product: other for product, other in changes.items() if other in options}
        st.session_state[f"{key}/restored"] = kept
    restored = proposed["product"].map(st.session_state[f"{key}/restored"])
    st.subheader("Do the files name the same products differently?", anchor=False)
    text.caption(
        "Paired products become one, under the name in the second column. Double-click a name "
        "there to change it."
    )
    edited = st.data_editor(
        proposed.assign(same_as=proposed["same_as"].mask(restored.notna(), restored)),
        column_order=["product", "same_as", "found_in"],
        column_config={
            "product": st.column_config.TextColumn("Product", disabled=True),
            "same_as": st.column_config.SelectboxColumn(
                "Is the same as", options=options, required=True
            ),
            "found_in": st.column_config.TextColumn("Found in", disabled=True),
        },
        hide_index=True,
        row_height=28,
        key=key,
    )
    changed = edited[(edited["same_as"] != proposed["same_as"]) | restored.notna()]
    changes.update(zip(changed["product"], changed["same_as"], strict=True))
    paired = edited[edited["same_as"] != _APART]
    return dict(zip(paired["product"], paired["same_as"], strict=True))
