"""Gaps, repeats, repairs and names that do not match."""

import streamlit as st

from pages.data_tabs import product_pairs, study_with_files
from pages.server.visit import current
from pages.widgets import display, page, text
from tdscore.data import Study, checks, count, editing
from tdscore.report.tables import to_csv
from tdscore.sections.view import with_headings
from tdscore.topics.trust.raters import is_by_consumers


def show() -> None:
    study, shelf = study_with_files(), current().revision_shelf
    _unmatched(study)
    st.subheader("Completeness", anchor=False)
    name = st.selectbox("Data set", list(study.imported), width=300)
    data, person = study.imported[name], "consumer" if is_by_consumers(study, name) else ""
    result = shelf.once(("completeness", name), lambda: checks.completeness(data, person))
    display.finding(
        " ".join(
            [
                result.finding,
                *shelf.once("duplicates", lambda: checks.duplicates_between_files(study)),
            ]
        )
    )
    display.table("Counts", result.counts, "counts")
    if len(result.irregular):
        st.subheader("Missing and extra", anchor=False)
        display.table("Missing and extra", with_headings(result.irregular), "irregular")
    st.subheader("Repairs", anchor=False)
    repairs = checks.repairs(study)
    if len(repairs):
        with st.container(gap="xxsmall"):
            for source in study.sources:
                for note in source.data.notes:
                    st.text(f"{source.name}: {note}")
            for note in study.notes:
                st.text(str(note))
        display.download(
            "CSV, with every source row",
            lambda: to_csv(with_headings(repairs)),
            "repairs.csv",
            "repairs",
        )
    else:
        st.caption("Every file was read as it is.")


def _unmatched(study: Study) -> None:
    visit = current()
    possible = visit.revision_shelf.once("pairing", lambda: product_pairs.possible_pairs(study))
    if len(possible.table):
        pairs = product_pairs.show(possible, f"check/{visit.entry}", {})
        page.button("Accept all", _pair, pairs, type="primary", disabled=not pairs)
    unmatched = checks.unmatched_products(study)
    if len(unmatched):
        label = f"{count(len(unmatched), 'product')} that some data sets lack"
        with st.expander(label, possible.table.empty, icon=":material/table:", type="compact"):
            display.table("Unmatched products", with_headings(unmatched), "unmatched")


def _pair(pairs: dict[str, str]) -> None:
    current().change(editing.pair_products, pairs)
    text.say(f"Paired {count(len(pairs), 'product')}. To undo one, empty its name under Products.")
