"""Which reviews can be believed, what does the product taste like, and is a batch off?"""

import streamlit as st

from pages.common import exclusions
from pages.common.page import AnalysisPage, more_settings, row, until_ready
from pages.common.visit import current
from tdscore.data import Exclusion
from tdscore.views import trust as views
from tdscore.views.trust import TrustSettings

page = AnalysisPage(
    TrustSettings,
    "Trust",
    "Which reviews can be believed, what does the product taste like, and is a batch off? "
    "The trust function is tdscore's own, since the method's source withholds its own.",
)


def experience_settings(cuts: tuple[float, float]) -> None:
    with more_settings():
        with row():
            page.number(
                "lower_cut",
                "Least experienced, up to",
                optional=True,
                step=1.0,
                placeholder=f"{cuts[0]:g}",
            )
            page.number(
                "upper_cut", "Average, up to", optional=True, step=1.0, placeholder=f"{cuts[1]:g}"
            )
            page.number("k", "Neighbours (k)", 1, 1000, optional=True, placeholder="About √n")
            page.seed()
        page.toggle("experience_as_axis", "Add experience as an axis")
        page.toggle(
            "learned_metric",
            "Learn the metric (NCA)",
            help="Slower. Reviewers are held out while it learns.",
        )


def review_in_detail() -> None:
    st.subheader("One review", anchor=False)
    page.select("review", "Review, the least trusted first", page.ask(views.reviews), width=380)
    page.show(views.review)


def reviews() -> None:
    page.show(views.review_scores)
    review_in_detail()


def classes() -> None:
    page.show(views.classes)
    review_in_detail()


def exclude_a_panelist() -> None:
    with row():
        people = page.context.qda.people
        name = st.selectbox(
            "Panelist to exclude", people, None, key=f"{current().entry.id}/trust/excluded"
        )
        chosen = [Exclusion("panelist", name, "", "qda")] if name else []
        exclusions.exclude_form("Exclude this panelist", chosen, "panelist")
    exclusions.undo_list([e for e in current().study.edits.exclusions if e.scope == "panelist"])


def reviewers() -> None:
    with page.showing(views.reviewers):
        exclude_a_panelist()


def batches() -> None:
    choices = views.reference_batches(page.context)
    if len(choices) > 1:
        page.select(
            "reference_batch",
            "Reference batch",
            choices,
            width=380,
            help="A batch known to be good. Without one, two batches can only be said to differ.",
        )
    page.show(views.batches)


def performance() -> None:
    with page.showing(views.performance):
        exclude_a_panelist()


with until_ready():
    page.select("product", "Product", page.context.qda.products, width=380)
    if cuts := views.default_cuts(page.context):
        experience_settings(cuts)
    page.tabs(
        {
            "Profile": lambda: page.show(views.profile),
            "Reviews": reviews,
            "Classes": classes,
            "Reviewers": reviewers,
            "Batches": batches,
            "Panel performance": performance,
        }
    )
