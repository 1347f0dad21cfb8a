"""Each liking model's RMSE as a share of the mean curve's, leaving one product out."""

from collections.abc import Iterator

import tdscore
from benchmarks.measuring import show
from benchmarks.studies import reference_data
from tdscore import LikingTrials, TdsTrials, demo

_SEED = 11
_DESIGNS = {
    "short memory": demo.Design(memory=0.03, seed=_SEED),
    "long memory": demo.Design(memory=0.4, link=4, seed=_SEED),
    "both tasks in one tasting": demo.Design(simultaneous=True, seed=_SEED),
    "no link": demo.Design(link=0, seed=_SEED),
}


def run() -> None:
    rows = []
    for name, tds, tl in _studies():
        rmse = tdscore.compare_liking_models(tds, tl).summary.set_index("model")["rmse"]
        rows.append({"simulated study": name, **(rmse / rmse["mean_curve"]).drop("mean_curve")})
    show(rows)


def _studies() -> Iterator[tuple[str, TdsTrials, LikingTrials]]:
    if folder := reference_data("simulated"):
        tds = tdscore.read_tds(folder / "tds.csv")
        for name in ("linked_tl.csv", "unlinked_tl.csv"):
            yield name, tds, tdscore.read_tl(folder / name)
    for name, design in _DESIGNS.items():
        yield name, demo.simulate_tds(design), demo.simulate_tl(design)
