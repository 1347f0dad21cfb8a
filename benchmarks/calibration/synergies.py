"""The Synergies page. The studies use few resamples and splits, to keep a full run to minutes."""

from benchmarks.calibration.liking_studies import (
    NUISANCES,
    WITHIN_A_PRODUCT,
    Make,
    three_styles,
    with_settings,
    with_unrelated_qda,
)
from benchmarks.calibration.scenario import Calibration, Scenario
from benchmarks.calibration.tastings import with_nuisances
from tdscore.data import Claim

_ACROSS = ("synergies", "synergy_counts", "synergy_prediction")
_WITHIN = ("synergies", "synergy_counts")
_ALL_NUISANCES = dict.fromkeys(nuisance for group in NUISANCES.values() for nuisance in group)


def _across(make: Make) -> Make:
    return with_settings(make, "synergies", n_resamples=10)


def _with_three(make: Make) -> Make:
    """Null studies mostly suggest one synergy, which has no scores to correlate."""
    return with_settings(make, "synergies", n_synergies=3, n_resamples=10)


def _within(make: Make) -> Make:
    return with_settings(make, "synergies", holdout="panelists", n_resamples=10, n_splits=1)


def _is_planted(claim: Claim) -> bool:
    """The link itself, or a synergy that goes with an attribute that sets a style apart."""
    return claim.key.endswith(("new products", "/Sweet", "/Bitter"))


CALIBRATION = Calibration(
    (
        *(
            Scenario(
                name,
                _across(with_nuisances(*nuisances, link=0)),
                _ACROSS,
                n_quick=1,
            )
            for name, nuisances in NUISANCES.items()
        ),
        *(
            Scenario(name, _within(make), _WITHIN, n_quick=2)
            for name, make in WITHIN_A_PRODUCT.items()
        ),
        Scenario(
            "unrelated QDA, with all these nuisances at once",
            _with_three(with_unrelated_qda(with_nuisances(*_ALL_NUISANCES))),
            ("synergy_qda",),
            n_quick=3,
        ),
        Scenario(
            "nine products in three styles, with their QDA",
            _with_three(three_styles),
            ("synergy_qda",),
            _is_planted,
            least_power=0.8,
            n_quick=3,
        ),
        Scenario(
            "nine products in three styles",
            _across(three_styles),
            _ACROSS,
            _is_planted,
            least_power=0.8,
            n_quick=3,
        ),
        Scenario(
            "within one product, liking follows each panelist's TDS",
            _within(with_nuisances(n_products=1, simultaneous=True)),
            _WITHIN,
            least_power=0.8,
            n_quick=3,
        ),
    ),
    {"synergy_scores": "It describes each product as a mixture of the synergies."},
)
