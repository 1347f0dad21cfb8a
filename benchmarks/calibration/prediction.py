"""The Liking prediction page.

The studies use few networks, resamples and splits, to keep a full run to minutes. The intra-brand
claim rests on its permutation test, which uses none of them.
"""

from benchmarks.calibration.liking_studies import NUISANCES, WITHIN_A_PRODUCT, Make, with_settings
from benchmarks.calibration.scenario import Calibration, Scenario
from benchmarks.calibration.tastings import with_nuisances
from tdscore.data import Claim

_ACROSS = ("prediction", "validation", "sensitivity", "what_if")
_CHEAP = {"models": ["reservoir"], "n_resamples": 10}


def _across(make: Make) -> Make:
    return with_settings(make, "liking", n_networks=2, attribute="Sweet", **_CHEAP)


def _within(make: Make) -> Make:
    return with_settings(make, "liking", holdout="panelists", n_networks=1, n_splits=1, **_CHEAP)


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
            Scenario(name, _within(make), ("validation",), n_quick=2)
            for name, make in WITHIN_A_PRODUCT.items()
        ),
        Scenario(
            "liking follows TDS, in six products with six attributes and three replicates",
            _across(with_nuisances(n_attributes=6, n_replicates=3)),
            ("prediction", "validation"),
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
            ("validation",),
            least_power=0.8,
            n_quick=3,
        ),
    ),
    {},
)
