"""Drivers of overall liking on real TDS, with simulated liking planted on it."""

import numpy as np
import pandas as pd

import tdscore
from benchmarks.calibration.overall_liking import with_overall_liking
from benchmarks.measuring import show, timed
from benchmarks.studies import reference_data, sized_design
from tdscore import demo
from tdscore.data import AttributeTrials
from tdscore.stats.resampling import stream

_N_STUDIES = 200
_POINTS = 4.0


def trial(tds: AttributeTrials, seed: int, points: float = _POINTS) -> dict[str, float]:
    """Plant a liked and a disliked attribute among the longer half, and see what is claimed."""
    seconds = (tds.events["stop"] - tds.events["start"]).groupby(tds.events["attribute"]).sum()
    longer = seconds.nlargest(len(seconds) // 2).index
    liked, disliked = stream(seed, "planted").choice(longer, 2, replace=False)
    worth = {liked: points, disliked: -points} if points else {}
    claims = tdscore.liking_drivers(tds, with_overall_liking(tds, worth, seed)).claims
    signs = {claim.about: np.sign(claim.size or 0) for claim in claims}
    found = [signs.get(name) == np.sign(value) for name, value in worth.items()]
    return {
        "a driver found": float(np.mean(found)) if found else np.nan,
        "both found": all(found) if found else np.nan,
        "an idle one named": bool(signs.keys() - worth.keys()),
    }


def run() -> None:
    if real := reference_data("real"):
        files = {
            "crisps": tdscore.read_tds(real / "crisps_tds.csv"),
            "snack bars": tdscore.read_tds(real / "snackbars_tds.csv"),
            "orange juice": tdscore.read_tcata(real / "orange_juice_tcata.csv"),
        }
        show(
            [
                {"file": name, "people": len(tds.people), "points": points}
                | dict(pd.DataFrame(trial(tds, s, points) for s in range(_N_STUDIES)).mean())
                for name, tds in files.items()
                for points in (_POINTS, 0)
            ]
        )
    tds = demo.simulate_tds(sized_design(10))
    liking = with_overall_liking(tds, {"Sweet": _POINTS}, 0)
    show([{"trials": len(tds), "s": timed(lambda: tdscore.liking_drivers(tds, liking))[0]}])
