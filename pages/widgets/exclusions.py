"""The exclusion list, with undo, and the form that adds to it."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from pages.server.visit import current
from pages.widgets import page, text
from tdscore.data import Exclusion, count, listing
from tdscore.sections import Undo

_MOST_LISTED = 100


def exclude_form(
    label: str, exclusions: Sequence[Exclusion], place: str, *, asks_reason: bool = True
) -> None:
    """Offer one button for some exclusions. The first's reason stands unless one is typed."""
    visit, usual_reason = current(), exclusions[0].reason if exclusions else ""
    # A reason, or a second click, that was meant for one thing must not reach the next.
    target = f"{place}/{visit.entry}/{exclusions[0].label if exclusions else ''}"
    key = f"reason/{target}"

    def exclude() -> None:
        reason = st.session_state.get(key, "").strip() or usual_reason
        visit.exclude(*(replace(exclusion, reason=reason) for exclusion in exclusions))
        st.toast(text.literal(f"Excluded: {listing(exclusion.label for exclusion in exclusions)}."))

    if asks_reason:
        st.text_input(
            "Reason for excluding",
            placeholder=usual_reason,
            max_chars=500,
            key=key,
            disabled=not exclusions,
        )
    page.button(
        label, exclude, icon=":material/block:", disabled=not exclusions, key=f"exclude/{target}"
    )


def undo_list(exclusions: Sequence[Exclusion], *, by_reason: bool = False) -> None:
    steps = Undo(exclusions, by_reason).steps()
    for step in steps[:_MOST_LISTED]:
        exclusion = step[0]
        what = exclusion.label if len(step) == 1 else count(len(step), exclusion.scope)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            page.button(
                "Undo",
                current().restore,
                *step,
                icon=":material/undo:",
                key=f"undo/{exclusion.label}",
            )
            st.text(what + (f": {exclusion.reason}" if exclusion.reason else ""))
    if len(steps) > _MOST_LISTED:
        st.caption(f"These are the latest {_MOST_LISTED} of {len(steps):,}.")
