"""Which patterns of sensation go with which patterns of liking?"""

from pages.common.page import AnalysisPage, more_settings, row, until_ready
from tdscore.liking.factorization import MAX_SYNERGIES
from tdscore.liking.splits import HOLDOUTS
from tdscore.views import synergies as views
from tdscore.views.liking import can_leave_a_product_out, paired, targets
from tdscore.views.synergies import SynergySettings

page = AnalysisPage(
    SynergySettings, "Synergies", "Which patterns of sensation go with which patterns of liking?"
)
NUMBERS = {n or None: str(n or "As suggested") for n in range(MAX_SYNERGIES + 1)}


def predict() -> None:
    page.select("product", "Product to predict", targets(page.context), width=380)
    page.show(views.prediction)


with until_ready():
    products = list(paired(page.context))
    with row():
        page.multiselect("products", "Products", products, placeholder="All with TDS and liking")
        page.select("n_synergies", "Synergies", NUMBERS, width=200)
    with more_settings():
        with row():
            page.slider(
                "sparseness",
                "Sparseness",
                0.0,
                1.0,
                step=0.1,
                help="More leaves fewer attributes in each synergy.",
            )
            if can_leave_a_product_out(page.context, page.ask(views.chosen_products)):
                page.select(
                    "holdout",
                    "Test",
                    HOLDOUTS,
                    help="Splitting the panelists is the paper's protocol.",
                )
            page.number("n_resamples", "Resamples a product", 10, 500)
            page.number("n_splits", "Splits of the panel", 1, 50)
            page.seed()
        page.toggle(
            "published",
            "As published: unweighted stack and equation 5",
            help="Slower, and worse on unseen products.",
        )
    page.tabs(
        {
            "Motions": lambda: page.show(views.motions),
            "How many": lambda: page.show(views.how_many),
            "Products": lambda: page.show(views.products),
            "Predict": predict,
            "With QDA": lambda: page.show(views.qda_correlations),
        }
    )
