import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.reviews import Reviews
from tdscore import DataError, Profiles, score_trust
from tdscore.topics.trust.analyses.batch_check import batch_profiles, check_batches
from tdscore.topics.trust.analyses.batch_permutation import Comparison

LOTS = Reviews(n_products=1, n_batches=2, n_people=14, scale_use=True)


def with_faults(design, faults, seed=0):
    """`faults` maps a batch and an attribute's position to a shift, in every product."""
    qda = design.profiles(seed)
    values = qda.values.copy()
    for (batch, attribute), shift in faults.items():
        values[qda.evaluations["batch"] == batch, attribute] += shift
    return Profiles.from_values(qda.evaluations, values, qda.attributes)


def profiles_of(qda, reference=""):
    return batch_profiles(check_batches(qda, reference), qda, "P1")


def cells_of(scores):
    index = pd.MultiIndex.from_product(
        [range(len(scores)), ["A", "B"]], names=["panelist", "batch"]
    )
    return pd.DataFrame({"Sour": np.ravel(scores)}, index, dtype=float)


def test_the_draws_match_every_relabelling_within_reviewer():
    scores = np.array([(5, 1), (9, 7), (2, 3), (4, 1), (8, 2), (3, 3.5)])
    comparison = Comparison.of(cells_of(scores))
    gaps = scores[:, 0] - scores[:, 1]
    np.testing.assert_allclose(comparison.shifts[:, 0], [gaps.mean(), -gaps.mean()])
    sums = np.array(list(itertools.product([1, -1], repeat=len(gaps)))) @ gaps
    drawn = comparison.largest_by_chance(np.random.default_rng(0), 20_000)
    assert (drawn >= comparison.statistics.max()).mean() == pytest.approx(
        (np.abs(sums) >= gaps.sum()).mean(), abs=0.01
    )


def test_two_identical_lots_raise_no_alarm():
    design = replace(LOTS, whole_numbers=True)
    assert sum(bool(score_trust(design.profiles(seed)).claims) for seed in range(30)) <= 1


@pytest.mark.parametrize("faulty", ["Lot 1", "Lot 2"])
def test_two_batches_only_differ(faulty):
    result = score_trust(with_faults(LOTS, {(faulty, 0): 4}))
    assert [claim.key for claim in result.claims] == ["batches/P1/A1"]
    assert f"higher in {faulty} than" in result.headline and "needs a reference" in result.finding
    assert "too" not in result.headline and not result.batches["is_off"].any()
    assert result.batches["shift"].abs().tolist() == pytest.approx([4, 4], abs=1)


def test_a_reference_batch_says_which_is_off():
    qda = with_faults(LOTS, {("Lot 1", 0): 4})
    result = score_trust(qda, reference_batch="Lot 2")
    assert result.batches[["batch", "is_off"]].values.tolist() == [["Lot 1", True]]
    shift = profiles_of(qda, "Lot 2").deviations["deviation"].iloc[0]
    assert result.headline == f"Lot 1 of P1 is too high in A1 (by {shift:.1f} points)."
    with pytest.raises(DataError, match="Lot 1, Lot 2"):
        score_trust(qda, reference_batch="Lot 9")


def test_a_fault_does_not_spread_to_the_sound_batches():
    qda = with_faults(replace(LOTS, n_batches=3), {("Lot 1", 0): 8})
    result = score_trust(qda)
    assert [claim.key for claim in result.claims] == ["batches/P1/A1/Lot 1"]
    deviations = profiles_of(qda).deviations.query("attribute == 'A1'")
    by_batch = deviations.set_index("batch")["deviation"].sort_index()
    assert by_batch.tolist() == pytest.approx([8, 0, 0], abs=1)


def test_an_even_split_blames_neither_side():
    faults = {("Lot 1", 0): 5, ("Lot 2", 0): 5}
    result = score_trust(with_faults(replace(LOTS, n_batches=4, n_people=24), faults))
    assert "higher in Lot 1 and Lot 2 than in Lot 3 and Lot 4" in result.finding
    assert not result.batches["is_off"].any()


def test_every_fault_is_counted():
    faults = {("Lot 3", attribute): 4 for attribute in range(4)}
    result = score_trust(with_faults(replace(LOTS, n_products=2, n_batches=4), faults))
    assert len(result.claims) == 8
    assert len(result.claims) == 8 and all(
        f"Lot 3 of P{n} is too high" in result.finding for n in "12"
    )


def test_reviewers_who_each_taste_one_batch_are_compared_with_each_other():
    qda = with_faults(replace(LOTS, n_people=30, scale_use=False), {("Lot 1", 0): 3})
    strangers = qda.evaluations.assign(panelist=[f"R{n}" for n in range(len(qda))])
    result = score_trust(Profiles.from_values(strangers, qda.values, qda.attributes))
    assert [claim.key for claim in result.claims] == ["batches/P1/A1"]


def test_no_variation_comes_with_what_could_be_missed():
    result = score_trust(LOTS.profiles(0))
    missed = result.products["could_miss"][0]
    assert f"up to {missed:.1f} points could be missed" in profiles_of(LOTS.profiles(0)).finding
    assert score_trust(with_faults(LOTS, {("Lot 1", 0): 1.5 * missed})).claims


def test_too_few_reviewers_cannot_tell():
    qda = with_faults(replace(LOTS, n_people=5), {("Lot 1", 0): 6})
    assert not score_trust(qda).claims
    assert "cannot tell" in profiles_of(qda).finding


def test_a_variation_on_the_only_attribute_leaves_everyone_scored():
    qda = with_faults(LOTS, {("Lot 1", 0): 5})
    result = score_trust(Profiles.from_values(qda.evaluations, qda.values[:, :1], ["A1"]))
    assert result.claims and set(result.reviews["trust"]) == {100}
