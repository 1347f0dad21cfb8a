"""The exclusion list, with undo, and the form that adds to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from pages.server.visit import current
from pages.widgets import page, text
from tdscore.data import Exclusion, count, listing
from tdscore.sections import Undo

_MOST_LISTED = 100


def exclude_form(buttons: Mapping[str, Sequence[Exclusion]], place: str) -> None:
    """Offer one box for the reason, and by its label a button for each lot of exclusions."""
    visit, first = current(), next(iter(buttons.values()))
    # A reason, or a second click, that was meant for one thing must not reach the next.
    target = f"{place}/{visit.entry}/{first[0].label if first else ''}"
    key = f"reason/{target}"

    def exclude(exclusions: Sequence[Exclusion]) -> None:
        typed = st.session_state.get(key, "").strip()
        visit.exclude(*(replace(one, reason=typed or one.reason) for one in exclusions))
        st.toast(text.literal(f"Excluded: {listing(exclusion.label for exclusion in exclusions)}."))

    st.text_input(
        "Reason for excluding",
        placeholder=first[0].reason if first else "",
        max_chars=500,
        key=key,
        disabled=not any(buttons.values()),
    )
    for label, exclusions in buttons.items():
        page.button(
            label,
            exclude,
            exclusions,
            icon=":material/block:",
            disabled=not exclusions,
            key=f"exclude/{target}/{label}",
        )


def undo_list(exclusions: Sequence[Exclusion], place: str = "", *, by_step: bool = False) -> None:
    steps = Undo(exclusions, by_step).steps()
    for step in steps[:_MOST_LISTED]:
        exclusion = step[0]
        what = exclusion.label if len(step) == 1 else count(len(step), exclusion.scope)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            page.button(
                "Undo",
                current().restore,
                *step,
                icon=":material/undo:",
                key=f"undo/{place}/{exclusion.label}/{exclusion.file}",
            )
            st.text(what + (f": {exclusion.reason}" if exclusion.reason else ""))
    if len(steps) > _MOST_LISTED:
        st.caption(f"These are the latest {_MOST_LISTED} of {len(steps):,}.")
