"""Gaps, repeats, repairs and names that do not match."""

import streamlit as st

from pages.data_tabs import study_with_files
from pages.server.visit import current
from pages.widgets import display, page, text
from tdscore.data import Study, checks, editing
from tdscore.report.tables import to_csv
from tdscore.sections.view import with_headings


def show() -> None:
    study, shelf = study_with_files(), current().revision_shelf
    name = st.selectbox("Data", list(study.imported), width=300)
    result = shelf.once(("completeness", name), lambda: checks.completeness(study.imported[name]))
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
    _unmatched(study)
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
    unmatched = checks.unmatched_products(study)
    if unmatched.empty:
        return
    st.subheader("Products that some files lack", anchor=False)
    display.table("Unmatched products", with_headings(unmatched), "unmatched")
    likely = dict(unmatched[["product", "perhaps_the_same_as"]].to_numpy())
    with page.row():
        name = st.selectbox("This product", list(likely))
        others = [other for other in study.products if other != name]
        guess = others.index(likely[name]) if likely[name] in others else None
        other = st.selectbox("is the same as", others, guess)
        page.button("Pair them", _pair, name, other, disabled=other is None)


def _pair(name: str, other: str) -> None:
    current().change(editing.rename, "product", {name: other})
    text.say(f"“{name}” is now “{other}”. This can be changed under Names and attributes.")
