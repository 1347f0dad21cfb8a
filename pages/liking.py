"""How will a product be liked over time, from its TDS alone?"""

import streamlit as st

from pages.common.labels import PHASE_LABELS
from pages.common.page import AnalysisPage, more_settings, row, until_ready
from tdscore.liking.splits import FEWEST_PRODUCTS, HOLDOUTS
from tdscore.views import liking as views
from tdscore.views.liking import LikingSettings

page = AnalysisPage(
    LikingSettings,
    "Liking prediction",
    "How will a product be liked over time, from its TDS alone, and how far can that be believed?",
)


def product_picker() -> None:
    paired = views.paired(page.context)
    labels = {
        name: name if name in paired else f"{name} (no liking)"
        for name in views.targets(page.context)
    }
    if page.select("product", "Product to predict", labels, width=380) in paired:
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
    if len(views.paired(page.context)) >= FEWEST_PRODUCTS:
        page.select("holdout", "Test", HOLDOUTS, width=380)
    else:
        st.caption(f"With under {FEWEST_PRODUCTS} products, only the panelists can be held out.")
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
