"""How will a product be liked over time, from its TDS alone?"""

import streamlit as st

from pages.common.labels import PHASE_LABELS
from pages.common.page import AnalysisPage, more_settings, row, until_ready
from tdscore.liking.splits import FEWEST_PRODUCTS, HOLDOUTS
from tdscore.liking.validation import MODELS
from tdscore.views import liking as views
from tdscore.views.liking import LikingSettings

page = AnalysisPage(
    LikingSettings,
    "Liking prediction",
    "How will a product be liked over time, from its TDS alone, and how far can that be believed?",
)
RIVALS = {name: label for name, label in MODELS.items() if name != "mean_curve"}


def product_picker() -> None:
    labels = {
        name: name if views.has_liking(page.context, name) else f"{name} (no liking)"
        for name in views.targets(page.context)
    }
    product = page.select("product", "Product to predict", labels, width=380)
    if views.has_liking(page.context, product):
        page.toggle(
            "use_own_liking",
            "Train on its own liking trials too",
            help="A few trials of a prototype can help. Otherwise its liking is held out.",
        )


def predict() -> None:
    with row():
        product_picker()
    page.show(views.prediction)


def validate() -> None:
    with row():
        if views.can_leave_a_product_out(page.context, views.paired(page.context)):
            page.select("holdout", "Test", HOLDOUTS, width=380)
        else:
            st.caption(f"With under {FEWEST_PRODUCTS} products, only panelists can be held out.")
        page.multiselect("models", "Models to compare", RIVALS, placeholder="All")
    page.show(views.validation)


def what_if() -> None:
    with row():
        product_picker()
    with row():
        page.select("attribute", "Attribute", page.context.tds.attributes)
        page.slider("change", "Change in dominance rate, in points", -50, 50, step=5)
        page.select("phase", "When", PHASE_LABELS)
    page.show(views.what_if)


with until_ready():
    page.context.need("tds", "tl")
    with more_settings():
        with row():
            page.select("preset", "Reservoir", views.PRESETS, width=420)
            page.number("n_networks", "Networks", 1, 64)
            page.number("n_resamples", "Resamples a product", 10, 500)
            page.number("n_splits", "Splits of the panel", 1, 50)
            page.seed()
        page.toggle(
            "tune",
            "Tune size, leak, spectral radius and input scaling",
            help="Takes several times longer. The search never sees the held-out product.",
        )
    page.tabs(
        {
            "Predict": predict,
            "Validate": validate,
            "Explain": lambda: page.show(views.explanation),
            "What if": what_if,
        }
    )
