"""The one writer of findings."""

import numpy as np
import pytest

from tdscore.data import SIZE, Claim, Limit, cannot_tell, described
from tdscore.data import tested as judged


def rises(name, p=0.001, p_alone=None, size=0.8):
    direction = "rises with" if size > 0 else "falls with"
    return Claim(name, "Liking", direction, name, p, p_alone, size, unit="r")


def outcome_of(*effects, **words):
    return judged(effects, 0.05, sought="driver", test="Regression", needs="6 products", **words)


def test_claims_with_one_subject_share_a_sentence():
    outcome = outcome_of(rises("Sweet"), rises("Dry", size=-0.7))
    assert outcome.finding == "Liking rises with Sweet (r = 0.80), and falls with Dry (-0.70)."
    assert outcome.claims[1].sentence == "Liking falls with Dry (r = -0.70)."
    assert outcome.evidence == "Regression; Sweet: r = 0.80, p = 0.001"


def test_the_middle_grade_is_named_and_is_no_claim():
    outcome = outcome_of(rises("Sweet", 0.2, 0.01), rises("Dry", 0.6, 0.4))
    assert (outcome.kind, outcome.claims) == ("not found", ())
    assert outcome.finding == (
        "No driver is significant after correction. "
        "Significant alone, without correcting for multiple tests: "
        "Liking rises with Sweet (r = 0.80)."
    )
    assert outcome.evidence.endswith("p = 0.010, adjusted p = 0.200; 1 significant alone")


@pytest.mark.parametrize(
    ("size", "words"),
    [
        (1.5, " A real difference of up to 1.5 points could be missed."),
        (20.17, " The study is too small to rule out even a large difference."),
        (0.001, ""),
    ],
)
def test_a_limit_is_quoted_up_to_half_the_scale(size, words):
    outcome = outcome_of(rises("Sweet", 0.5), limit=Limit.of_scores(size, np.array([2, 9])))
    assert outcome.finding == f"No driver was found.{words}"


def test_no_test_is_not_a_test_that_found_nothing():
    outcome = outcome_of(rises("Sweet", np.nan))
    assert outcome == cannot_tell("whether there is any driver", "6 products")


@pytest.mark.parametrize("n_words", [1, 2, 4, 8])
@pytest.mark.parametrize("n_claims", [1, 3, 40])
def test_long_names_and_many_claims_stay_within_the_limits(n_words, n_claims):
    effects = [rises(" ".join([f"Name{n}"] * n_words), size=(-1) ** n) for n in range(n_claims)]
    caution = "Consumers gave these scores themselves, so they may only echo liking."
    for counted in ("", "attribute"):
        outcome = outcome_of(*effects, caution=caution, counted=counted)
        assert len(outcome.headline.split()) <= 15 and len(outcome.finding.split()) <= 50
        assert len(outcome.further) <= 2 and outcome.finding.endswith(caution)


def test_a_headline_gives_up_its_size_before_its_limit():
    name = "Dark chocolate with sea salt"
    claim = Claim("k", name, f"is liked {SIZE} more than", f"{name} and nuts", 0.01, size=1.14)
    assert "1.1 points" in claim.sentence
    assert outcome_of(claim).headline == f"{name} is liked more than {name} and nuts."


def test_two_outcomes_keep_both_headlines_and_all_claims():
    first = described("The map runs from A to B.", "It shows most.", "And more.")
    both = first.beside(outcome_of(rises("Sweet")))
    assert both.further == ("It shows most.", "Liking rises with Sweet (r = 0.80).")
    assert (both.kind, both.evidence) == ("found", "Regression; r = 0.80, p = 0.001")


def test_titles_change_words_and_never_keys():
    outcome = outcome_of(rises("Dry_mouth"), rises("Dry_mouth_late"))
    titled = outcome.titled({"Dry_mouth": "Dry mouth"})
    assert [(claim.key, claim.about) for claim in titled.claims] == [
        ("Dry_mouth", "Dry mouth"),
        ("Dry_mouth_late", "Dry_mouth_late"),
    ]


def test_claims_that_a_joined_outcome_has_no_room_for_are_counted():
    misses = [
        Claim(name, "Within ±1, Control", "is not matched by", f"Competitor {name} Farms", 0.01)
        for name in "ABCDE"
    ]
    own = outcome_of(*misses, caution="For F, these data cannot tell.")
    assert own.beside(described("They differ.")).headline.endswith("A Farms and 4 more.")
