"""The Trust page's sections, on simulated panels and reviewers."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.calibration.reviews import Reviews
from benchmarks.calibration.scenario import Calibration, Scenario
from tdscore.data import Claim, Study

_BATCHES = ("batches", "trust")
_PANEL = (*_BATCHES, "trusted_profile", "performance")
_EXPERIENCE = ("classes", "reviewers")
_NUISANCES = {
    "scale use differs": Reviews(scale_use=True),
    "whole-number scores": Reviews(whole_numbers=True),
    "incomplete blocks": Reviews(scale_use=True, share_tasted=0.6),
}
_USUAL = Reviews(scale_use=True, whole_numbers=True)
_DISTINCT = replace(_USUAL, n_products=6, n_batches=2, n_attributes=10, product_spread=1.5)
_REVIEWERS = replace(_USUAL, n_products=2, n_people=90, n_batches=2, has_experience=True)


def _key(key: str) -> Callable[[Claim], bool]:
    return lambda claim: claim.key == key


def _starts(prefix: str) -> Callable[[Claim], bool]:
    return lambda claim: claim.key.startswith(prefix)


def _says(key: str, words: str) -> Callable[[Claim], bool]:
    return lambda claim: claim.key == key and words in claim.sentence


def _with_reference(design: Reviews) -> Callable[[int], Study]:
    settings = {"trust": {"reference_batch": "Lot 2"}}
    return lambda seed: Study("Simulated reviews", qda=design.profiles(seed), settings=settings)


def _null(name: str, design: Reviews, sections: tuple[str, ...]) -> Scenario:
    return Scenario(name, design.study, sections, n_quick=2)


def _planted(
    name: str,
    make: Callable[[int], Study],
    sections: tuple[str, ...],
    counts: Callable[[Claim], bool],
) -> Scenario:
    return Scenario(name, make, sections, counts, least_power=0.8, n_quick=3)


def _nulls(name: str, design: Reviews) -> list[Scenario]:
    """Agreement can only be judged where products differ, and classes need experience."""
    distinct = replace(design, n_products=6, n_attributes=10, product_spread=1.5)
    reviewers = replace(design, n_products=2, n_people=40, has_experience=True)
    return [
        _null(f"{name}, like products", design, _PANEL),
        _null(f"{name}, products differ", distinct, (*_BATCHES, "performance")),
        _null(f"{name}, idle experience", reviewers, (*_BATCHES, "trusted_profile", *_EXPERIENCE)),
    ]


_TWO_LOTS = replace(_USUAL, n_products=1, n_batches=2)
CALIBRATION = Calibration(
    scenarios=(
        *(scenario for name, design in _NUISANCES.items() for scenario in _nulls(name, design)),
        *(
            Scenario(
                f"{name}, no disagreement",
                replace(design, n_products=6, product_spread=1.5, own_view=0).study,
                ("assessor_model",),
                counts=_starts("disagreement/" if design.scale_use else ""),
                n_quick=2,
            )
            for name, design in _NUISANCES.items()
        ),
        _null("two products", replace(_DISTINCT, n_products=2), ("performance",)),
        _null("no replicates", replace(_DISTINCT, n_batches=1), ("performance",)),
        _null("only two batches", _TWO_LOTS, (*_BATCHES, "trusted_profile")),
        Scenario("like batches and a reference", _with_reference(_USUAL), _BATCHES, n_quick=2),
        Scenario(
            "sound batches beside a faulty one",
            replace(_USUAL, fault=3).study,
            _BATCHES,
            counts=lambda claim: claim.key != "batches/P1/A1/Lot 1",
            n_quick=2,
        ),
        _planted(
            "one batch of three is 3 points off",
            replace(_USUAL, fault=3).study,
            _BATCHES,
            _says("batches/P1/A1/Lot 1", "higher"),
        ),
        _planted(
            "two batches are 3 points apart",
            replace(_TWO_LOTS, fault=3).study,
            _BATCHES,
            _says("batches/P1/A1", "higher in Lot 1"),
        ),
        _planted(
            "a batch is 3 points off its reference",
            _with_reference(replace(_TWO_LOTS, fault=3)),
            _BATCHES,
            _says("batches/P1/A1/Lot 1", "higher"),
        ),
        _planted(
            "one product leads by 2 points",
            replace(_USUAL, lead=2).study,
            ("trusted_profile",),
            _says("trusted_profile/P1/A2", "more"),
        ),
        _planted(
            "one panelist guesses",
            replace(_DISTINCT, n_guessers=1).study,
            ("performance",),
            _key("performance/J01"),
        ),
        _planted(
            "one panelist reverses the products",
            replace(_DISTINCT, last_slope=-1).study,
            ("performance",),
            _says("performance/J12", "in reverse"),
        ),
        _planted(
            "panelists disagree by 1 point",
            replace(_DISTINCT, own_view=1).study,
            ("assessor_model",),
            _starts("disagreement/"),
        ),
        _planted(
            "one panelist spreads the products thrice as far",
            replace(_DISTINCT, scale_use=False, last_slope=3).study,
            ("assessor_model",),
            _starts("scaling/"),
        ),
        _planted(
            "newcomers score higher and less surely",
            replace(_REVIEWERS, scale_use=False, newcomer_bias=3, newcomer_noise=1).study,
            _EXPERIENCE,
            lambda claim: claim.key == "classes/P1" or "higher trust" in claim.sentence,
        ),
    ),
    descriptive={
        "review": "It lists where one review departs from the typical one.",
        "panel_grid": "It sets each cell against a threshold, and says that one can be chance.",
        "attribute_agreement": "It draws the panelists' means and gives their correlations.",
        "feedback": "It repeats one panelist's part of the panel check.",
        "exclusion_effect": "It sets the product tests beside those without one panelist.",
        "new_reviews": "It counts the reviews under the line that the reference drew.",
    },
)
