"""The Liking prediction page, and the Synergies page wherever it can share the studies.

The studies use few networks, resamples and splits, to keep a full run to minutes. The intra-brand
claim rests on its permutation test, which uses none of them.
"""

from benchmarks.calibration.liking_studies import NUISANCES, WITHIN_A_PRODUCT, Make, with_settings
from benchmarks.calibration.scenario import Calibration, Scenario
from benchmarks.calibration.tastings import with_nuisances
from tdscore.data import Claim

_LINK = ("prediction", "prediction_check", "validation")
_SYNERGIES = ("synergies", "synergy_counts")
_ACROSS = (*_LINK, "sensitivity", "what_if", *_SYNERGIES, "synergy_prediction")
_WITHIN = ("prediction_check", "validation", *_SYNERGIES)
_CHEAP = {"models": ["reservoir"], "n_resamples": 10}


def _across(make: Make) -> Make:
    liking = {"n_networks": 2, "attribute": "Sweet", **_CHEAP}
    return with_settings(make, liking=liking, synergies={"n_resamples": 10})


def _within(make: Make) -> Make:
    halves = {"holdout": "panelists", "n_splits": 1, "n_resamples": 10}
    return with_settings(make, liking={"n_networks": 1, **_CHEAP, **halves}, synergies=halves)


def _is_planted(claim: Claim) -> bool:
    """The link itself, or Sweet raising liking, or Bitter lowering it."""
    right = ("new products", "Sweet/rises", "Bitter/falls", "Sweet/whole/more/rises")
    return claim.key.endswith(right)


CALIBRATION = Calibration(
    (
        *(
            Scenario(name, _across(with_nuisances(*nuisances, link=0)), _ACROSS, n_quick=2)
            for name, nuisances in NUISANCES.items()
        ),
        *(
            Scenario(name, _within(make), _WITHIN, n_quick=2)
            for name, make in WITHIN_A_PRODUCT.items()
        ),
        Scenario(
            "liking follows TDS, in six products with six attributes and three replicates",
            _across(with_nuisances(n_attributes=6, n_replicates=3)),
            _LINK,
            _is_planted,
            least_power=0.65,
            n_quick=3,
        ),
        Scenario(
            "Sweet raises liking and Bitter lowers it, in twelve products with six attributes",
            _across(with_nuisances(n_products=12, n_attributes=6, n_replicates=3)),
            ("sensitivity", "what_if"),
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
    {},
)
