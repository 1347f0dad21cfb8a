"""The Trust page's sections, on simulated panels and reviewers."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.calibration.reviews import Reviews
from benchmarks.calibration.scenario import Calibration, Scenario
from tdscore.data import Claim, Study

_BATCHES = ("batches", "trust")
_PROFILE = (*_BATCHES, "trusted_profile")
_EXPERIENCE = ("classes", "reviewers")
# Studies are costly, so every one has two nuisances: people's own use of the scale, and rounding.
_USUAL = Reviews(n_products=3, scale_use=True, whole_numbers=True)
_DISTINCT = replace(_USUAL, n_products=6, n_batches=2, n_attributes=10, product_spread=1.5)
_REVIEWERS = replace(_USUAL, n_products=2, n_people=90, n_batches=2, has_experience=True)
_AGREEING = replace(_USUAL, n_products=6, product_spread=1.5, own_view=0)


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


CALIBRATION = Calibration(
    scenarios=(
        _null(
            "like products in incomplete blocks",
            replace(_USUAL, share_tasted=0.6),
            (*_PROFILE, "performance"),
        ),
        _null(
            "two panels that share no product",
            replace(_USUAL, n_products=4, n_batches=1, two_panels=True),
            ("trusted_profile",),
        ),
        _null(
            "idle experience, and only two batches",
            replace(_REVIEWERS, n_people=40),
            (*_PROFILE, *_EXPERIENCE, "quality"),
        ),
        _null("products differ", _DISTINCT, ("performance",)),
        _null(
            "incomplete blocks with no replicates",
            replace(_DISTINCT, n_products=8, n_batches=1, share_tasted=0.6),
            ("performance",),
        ),
        _null(
            "no disagreement and no scaling",
            replace(_AGREEING, scale_use=False),
            ("assessor_model",),
        ),
        Scenario(
            "no disagreement, in incomplete blocks",
            replace(_AGREEING, share_tasted=0.6).study,
            ("assessor_model",),
            counts=_starts("disagreement/"),
            n_quick=2,
        ),
        Scenario(
            "like batches and a reference",
            _with_reference(replace(_USUAL, n_products=2)),
            _BATCHES,
            n_quick=2,
        ),
        Scenario(
            "sound batches beside a faulty one",
            replace(_USUAL, n_products=2, product_spread=1.5, fault=3).study,
            _BATCHES,
            counts=lambda claim: claim.key != "batches/P1/A1/Lot 1",
            n_quick=2,
        ),
        _planted(
            "one batch of three is 3 points off",
            replace(_USUAL, n_products=2, fault=3).study,
            _BATCHES,
            _says("batches/P1/A1/Lot 1", "too high"),
        ),
        _planted(
            "one product leads by 2 points",
            replace(_USUAL, n_products=2, lead=2).study,
            ("trusted_profile",),
            _says("trusted_profile/P1/A2", "above average"),
        ),
        _planted(
            "one panelist guesses",
            replace(_DISTINCT, n_guessers=1).study,
            ("performance",),
            _key("performance/J01"),
        ),
        _planted(
            "one panelist hardly uses the scale",
            replace(_DISTINCT, last_slope=0, last_range=0.05).study,
            ("performance",),
            _says("performance/J12", "hardly uses"),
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
            lambda claim: claim.key == "classes/P1" or claim.direction == "rises with",
        ),
        _planted(
            "the experienced like one product 3 points more",
            replace(_REVIEWERS, n_people=40, acquired_taste=3).study,
            ("quality",),
            _key("liking_descriptors/experience/P1"),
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
