"""Which products does each consumer like, and how steadily?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.common.page import AnalysisPage, more_settings, row, until_ready
from tdscore.views import Context, View
from tdscore.views import prefmap as views
from tdscore.views.prefmap import PrefmapSettings

page = AnalysisPage(
    PrefmapSettings,
    "QR-PREFMAP",
    "Where on the sensory map does each consumer's liking rise, and how steadily?",
)


def map_settings() -> None:
    page.toggle("standardize", "Standardise the attributes")
    page.toggle("trust_weighted", "Weight the QDA means by trust")


def consumer_maps(view: Callable[[Context, PrefmapSettings], View]) -> None:
    page.context.need("qda", "liking")
    descriptors = {"": "The map's own groups"} | {
        name: name for name in page.context.liking.descriptor_names
    }
    with row():
        page.slider("lower", "Lower quantile", 0.05, 0.45, step=0.05)
        page.slider("upper", "Upper quantile", 0.55, 0.95, step=0.05)
        page.select("colour_by", "Colour by", descriptors)
    with more_settings():
        with row():
            page.slider(
                "parallel_within",
                "Parallel within",
                0.0,
                2.0,
                step=0.05,
                help="As a multiple of the panel's median gap between the two lines.",
            )
            page.number(
                "largest_se",
                "Hide standard errors over",
                0.0,
                optional=True,
                step=0.1,
                placeholder="Show all",
            )
            page.number("n_boot", "Bootstrap draws", 20, 2000, step=100)
            page.seed()
        with row():
            map_settings()
    page.show(view)
    st.subheader("One consumer", anchor=False)
    mapped = list(page.ask(views.fitted).consumers["consumer"])
    page.select("consumer", "Consumer", mapped, page.ask(views.chosen_consumer), width=250)
    page.show(views.consumer)


def contour() -> None:
    models = {name: name.capitalize() for name in page.ask(views.models)} | {
        "best": "Best for each consumer"
    }
    with row():
        page.select(
            "model",
            "Model",
            models,
            width=280,
            help="Only models that this many products can carry are offered.",
        )
        map_settings()
    page.show(views.contour)


def segments() -> None:
    page.number("n_segments", "Segments", 2, 12, width=150)
    page.show(views.segments)


with until_ready():
    if not (page.context.study.qda or page.context.study.liking):
        page.context.need("qda", "liking")
    page.tabs(
        {
            "Consumers": partial(consumer_maps, views.consumers),
            "Sensory map": partial(consumer_maps, views.sensory_space),
            "Quantiles": partial(consumer_maps, views.quantiles),
            "Arrows": partial(consumer_maps, views.arrows),
            "Contour": contour,
            "Liking means": lambda: page.show(views.liking_means),
            "QDA means": lambda: page.show(views.qda_means),
            "Segments": segments,
        }
    )
