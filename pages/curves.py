"""What is perceived when, and does one product differ from another?"""

from pages.common.labels import PHASE_LABELS, TIME_LABELS
from pages.common.page import AnalysisPage, more_settings, row, until_ready
from tdscore.views import curves as views
from tdscore.views.curves import CurveSettings

page = AnalysisPage(
    CurveSettings, "Curves", "What is perceived when, and does one product differ from another?"
)


def products_picker(offered: list[str]) -> None:
    everything = "All products"
    if len(offered) > views.MOST_PANELS:
        everything = f"The first {views.MOST_PANELS} of {len(offered)} products"
    page.multiselect(
        "products", "Products", offered, placeholder=everything, max_selections=views.MOST_PANELS
    )


def time_picker() -> None:
    page.select("time", "Time", TIME_LABELS, width=250)


def alpha_picker() -> None:
    page.select("alpha", "Significance level", [0.01, 0.05, 0.1], 0.05)


def grid_settings(*, smoothing: bool = True) -> None:
    if smoothing:
        page.slider(
            "smoothing",
            "Smoothing",
            0.0,
            0.1,
            step=0.005,
            format="%.3f",
            help="For the drawing only. Tests use the raw rates.",
        )
    page.number("n_intervals", "Time intervals", 10, 500, step=10)
    alpha_picker()


def curves() -> None:
    with row():
        products_picker(views.samples(page.context))
        time_picker()
        page.toggle("bootstrap_bands", "95% bands", help="From resampling the panelists.")
    with more_settings(), row():
        grid_settings()
        if page.context.study.tl:
            page.select(
                "unrated",
                "Before the first rating",
                {"missing": "Liking is missing", "zero": "Liking is 0"},
            )
        page.seed()
    page.show(views.curves)


def differences() -> None:
    with row():
        page.select("product", "Product", page.context.tds.samples)
        page.select("other", "Against", page.ask(views.rivals))
        time_picker()
    with more_settings(), row():
        grid_settings()
        page.seed()
        page.toggle("one_sided", "tempR's one-sided limit", help="It gives twice the false alarms.")
    page.show(views.differences)


def bands() -> None:
    time_picker()
    with more_settings(), row():
        grid_settings(smoothing=False)
    page.show(views.bands)


def durations() -> None:
    with row():
        page.select("phase", "Part of the tasting", PHASE_LABELS)
        page.select("duration_time", "Time", TIME_LABELS)
        alpha_picker()
    page.show(views.durations)


def trajectories() -> None:
    with row():
        products_picker(page.context.tds.samples)
        time_picker()
    page.show(views.trajectories)


def transitions() -> None:
    with row():
        page.select("product", "Product", page.context.tds.samples)
        page.slider(
            "least_transition", "Weakest arrow shown", 0.0, 0.5, step=0.05, format="percent"
        )
    page.show(views.transitions)


def drivers() -> None:
    with row():
        page.multiselect(
            "driver_products",
            "Products",
            views.driver_products(page.context),
            placeholder="All products",
        )
        page.select(
            "tasks",
            "TDS and liking were recorded",
            {
                "auto": "Judge by the trials' lengths",
                "together": "In the same tasting",
                "separate": "In separate tastings",
            },
            width=250,
        )
        alpha_picker()
    page.show(views.drivers)


with until_ready():
    views.samples(page.context)
    page.tabs(
        {
            "Curves": curves,
            "Differences": differences,
            "Bands": bands,
            "Durations": durations,
            "Trajectories": trajectories,
            "Transitions": transitions,
            "Drivers of liking": drivers,
            "Panelists": lambda: page.show(views.behaviour),
        }
    )
