"""Liking beside a column of times: over time, or a consumer test. All values are made up."""

import pandas as pd
import pytest

from tdscore import read_files
from tdscore.report.writing import make_report
from tests.making import file

MOMENTS = "Temporal liking"


def ratings(n_replicates=1, counts=(3,), time="Time (s)"):
    """Eight tastings in each replicate, which take turns at the `counts` of ratings."""
    trials = pd.MultiIndex.from_product([list("JKLM"), list("AB"), range(1, n_replicates + 1)])
    rows = [
        (*trial, 2 + 8 * step + n / 4, 1 + (3 * n + 2 * step) % 9)
        for n, trial in enumerate(trials)
        for step in range(counts[n % len(counts)])
    ]
    table = pd.DataFrame(rows, columns=["Panelist", "Product", "Rep", time, "Liking"])
    return table if n_replicates > 1 else table.drop(columns="Rep")


def read(table):
    """Take the likeliest answers, and 30 s as the length. Return the data and the choices made."""
    answers = []

    def ask(question):
        answers.append("30 s" if "30 s" in question.choices else question.choices[0])
        return answers[-1]

    found = list(read_files(file(table), ask=ask).datasets.values())
    return found, [answer.partition(":")[0] for answer in answers]


def first_trial(data):
    spells = data.events.join(data.trials, on="trial")
    own = spells.query("panelist == 'J' and product == 'A'")
    return own[own["trial"] == own["trial"].min()][["score", "start", "stop"]].to_numpy().tolist()


@pytest.mark.parametrize("time", ["Time", "Time (s)"])
@pytest.mark.parametrize("n_replicates", [1, 2])
@pytest.mark.parametrize("counts", [(3,), (3, 1, 2, 1)])
def test_rising_times_beside_liking_are_temporal_liking(time, n_replicates, counts):
    [data], answers = read(ratings(n_replicates, counts, time))
    assert (data.kind, len(data.trials), answers) == ("tl", 8 * n_replicates, ["30 s"])
    assert first_trial(data) == [[1, 2, 10], [3, 10, 18], [5, 18, 30]]


def test_a_duration_ends_the_last_rating():
    [data], answers = read(ratings(2).assign(Duration=25))
    assert (first_trial(data), answers) == ([[1, 2, 10], [3, 10, 18], [5, 18, 25]], [])


def test_times_out_of_order_are_likeliest_moments():
    [data], answers = read(ratings().sample(frac=1, random_state=0))
    assert answers == [MOMENTS, "30 s"]
    assert first_trial(data) == [[1, 2, 10], [3, 10, 18], [5, 18, 30]]


def test_a_few_shared_times_are_likeliest_moments():
    [data], answers = read(ratings(time="Time").assign(Time=[2, 10, 25] * 8))
    assert (data.kind, answers[0]) == ("tl", MOMENTS)


@pytest.mark.parametrize("n_replicates", [1, 2])
def test_a_response_time_for_each_tasting_leaves_a_consumer_test(n_replicates):
    found, answers = read(ratings(n_replicates, counts=(1,)))
    kinds = {data.kind for data in found}
    assert "liking" in kinds
    assert "tl" not in kinds
    assert MOMENTS not in answers


def offered_lengths(rows):
    asked = []

    def ask(question):
        asked.append(question)
        return question.choices[0]

    table = pd.DataFrame(rows, columns=["Panelist", "Product", "Time (s)", "Liking"])
    study = read_files(file(table), ask=ask)
    return study, next(q.choices for q in asked if q.key == "duration")


def test_the_last_of_uneven_ballots_counts_and_does_not_outweigh_the_others():
    scores = {"Early": [8, 8, 8, 7, 7, 6, 3], "Late": [4, 4, 5, 5, 6, 7, 8]}
    study, lengths = offered_lengths(
        (person, product, time, score)
        for person in "JKLM"
        for product, own in scores.items()
        for time, score in zip([0, 5, 10, 15, 30, 45, 60], own, strict=True)
    )
    assert list(lengths[:3]) == ["65 s", "60 s", "90 s"]
    assert study.tl.events["score"].min() == 3
    for anonymise in (False, True):
        page = make_report(study, "html", ["curves"], anonymise=anonymise).decode()
        assert "Trials with no stop time, given 65 s" in page


def test_a_rating_at_the_very_end_does_not_lengthen_every_trial():
    table = ratings(counts=(3, 2, 4))
    table.loc[table["Time (s)"].idxmax(), "Time (s)"] = 30
    assert offered_lengths(table.to_numpy().tolist())[1][0] == "30 s"
