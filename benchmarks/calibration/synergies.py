"""The Synergies page. The studies that it shares with Liking prediction are listed there."""

from benchmarks.calibration.liking_studies import (
    NUISANCES,
    Make,
    three_styles,
    with_settings,
    with_unrelated_qda,
)
from benchmarks.calibration.scenario import Calibration, Scenario
from benchmarks.calibration.tastings import with_nuisances
from tdscore.data import Claim

_CORRELATIONS = ("synergy_qda", "synergy_information")
_ALL_NUISANCES = dict.fromkeys(nuisance for group in NUISANCES.values() for nuisance in group)


def _with_three(make: Make) -> Make:
    """Null studies mostly suggest one synergy, which has no scores to correlate."""
    return with_settings(make, synergies={"n_synergies": 3, "n_resamples": 10})


def _is_planted(claim: Claim) -> bool:
    """The link itself, or a synergy that goes with what sets a style apart."""
    return claim.key.endswith(("new products", "/Sweet", "/Bitter", "/Sugar"))


CALIBRATION = Calibration(
    (
        Scenario(
            "unrelated QDA and prices, with every nuisance at once",
            _with_three(with_unrelated_qda(with_nuisances(*_ALL_NUISANCES))),
            _CORRELATIONS,
            n_quick=3,
        ),
        Scenario(
            "nine products in three styles, with their QDA and sugar",
            _with_three(three_styles),
            _CORRELATIONS,
            _is_planted,
            least_power=0.8,
            n_quick=3,
        ),
        Scenario(
            "nine products in three styles",
            with_settings(three_styles, synergies={"n_resamples": 10}),
            ("synergies", "synergy_counts", "synergy_prediction"),
            _is_planted,
            least_power=0.8,
            n_quick=3,
        ),
    ),
    {"synergy_scores": "It describes each product as a mixture of the synergies."},
)
