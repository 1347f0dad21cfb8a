"""What is measured on: simulated studies of a set size, and the reference files."""

import os
from pathlib import Path

from tdscore import Study, demo

SIZES = (1, 10)


def sized_design(times: int) -> demo.Design:
    """Size 1 is 3,000 trials of each kind, 1,000 reviews a product, and 12 × 300 consumers."""
    return demo.Design(
        n_products=12,
        n_attributes=10,
        n_panelists=125 * times,
        n_reviewers=250 * times,
        n_consumers=300 * times,
    )


def full_study(times: int) -> Study:
    """Return a study with every kind of data, so that every section has something to show."""
    return demo.demo_study(sized_design(times))


def sized_study(times: int) -> Study:
    """Return a study of TDS, temporal liking, reviews and liking."""
    design = sized_design(times)
    return Study(
        f"Simulated, size {times}",
        demo.simulate_tds(design),
        demo.simulate_tl(design),
        demo.simulate_reviews(design),
        demo.simulate_consumers(design),
    )


def reference_data(kind: str) -> Path | None:
    folder = os.environ.get("TDSCORE_REFERENCE_DIR")
    return Path(folder) / "data" / kind if folder else None
