"""All 66 pairs of 12 products and 3,000 simulated trials."""

from functools import partial

import tdscore
from benchmarks.measuring import best_times, show
from tdscore.demo import Design, simulate_tds


def run() -> None:
    rows = []
    for n_panelists, n_replicates in ((125, 2), (250, 1)):
        for products, spread in (("differ", 1.0), ("differ slightly", 0.1), ("are identical", 0.0)):
            design = Design(12, 8, n_panelists, n_replicates, product_spread=spread)
            (seconds,) = best_times(partial(tdscore.compare_all_products, simulate_tds(design)))
            size = f"{n_panelists} × {n_replicates}"
            rows.append({"panelists × replicates": size, "products": products, "s": seconds})
    show(rows)
