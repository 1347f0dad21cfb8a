"""Which tastings are unlike the rest of the panel's?"""

import streamlit as st

from pages.common import exclusions, text
from pages.common.controls import Controls
from pages.common.page import AnalysisPage, more_settings, row, until_ready
from pages.common.visit import current
from tdscore.temporal.cutoffs import RULES
from tdscore.temporal.similarity import DISTANCES
from tdscore.views import outliers as views
from tdscore.views.outliers import OutlierSettings

page = AnalysisPage(
    OutlierSettings, "Outliers", "Which tastings are unlike the rest of the panel's, and why?"
)


def weight_settings() -> None:
    weights = page.ask(views.weights)
    controls = Controls(
        f"{current().entry.id}/weights",
        lambda attribute: float(weights.get(attribute, 1)),
        lambda attribute, weight: page.put("weights", weights | {attribute: weight}),
    )
    st.caption("Attribute weights. A disagreement on a heavier attribute counts for more.")
    with row():
        for attribute in page.context.tds.attributes:
            controls.number(attribute, text.literal(attribute), 0.0, 100.0, step=0.5, width=150)


def trial_in_detail() -> None:
    st.subheader("One trial", anchor=False)
    with row():
        page.select("trial", "Trial, the least similar first", page.ask(views.trials))
        exclusions.exclude_form("Exclude this trial", [page.ask(views.trial_exclusion)], "trial")
    page.show(views.trial)


def screening() -> None:
    with until_ready():
        page.show(views.distribution)
        trial_in_detail()
    if excluded := [
        e for e in current().study.edits.exclusions if e.scope == "trial" and e.kind != "qda"
    ]:
        st.subheader("Excluded trials", anchor=False)
        exclusions.undo_list(excluded)
    if page.ask(views.has_excluded_trials):
        page.show(views.before_and_after)


def resolutions() -> None:
    with page.showing(views.resolutions):
        suggested = page.ask(views.resolution_comparison).suggested
        st.button(f"Use R = {suggested}", on_click=page.put, args=("n_intervals", suggested))
    trial_in_detail()


def pairwise() -> None:
    page.number("n_clusters", "Clusters", 1, 20, width=150)
    page.show(views.pairwise)


with until_ready():
    products = views.samples(page.context)
    with row():
        page.select("product", "Product", products)
        page.slider(
            "n_intervals",
            "Time intervals (R)",
            1,
            100,
            help="1 compares durations only. More compare timing too.",
        )
        page.select("rule", "Flag trials below", RULES)
    with more_settings():
        page.select("distance", "Distance", DISTANCES, width=380)
        weight_settings()
    page.tabs(
        {
            "Trials": screening,
            "Choice of R": resolutions,
            "Panelists": lambda: page.show(views.panelists),
            "Pairwise": pairwise,
        }
    )
