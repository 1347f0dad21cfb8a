"""TDS, TCATA and temporal liking, found by a file's structure. All values are made up."""

import numpy as np
import pandas as pd
import pytest

from tdscore import DataError, read_files, read_tcata, read_tds, read_tl
from tdscore.readers.questions import Question
from tests.making import file


def events(data):
    return [tuple(row) for row in data.events.drop(columns="trial").to_numpy()]


def only(text, ask=None):
    [data] = read_files(file(text), ask=ask).datasets.values()
    return data


@pytest.mark.parametrize(("on", "off"), [("1", "0"), ("TRUE", "FALSE"), ("Selected", "Deselected")])
def test_a_tick_holds_until_its_release_or_the_stop(on, off):
    rows = f"J,P,START,,0\nJ,P,Sweet,{on},1\nJ,P,Sour,{on},2\nJ,P,Sweet,{off},7\nJ,P,STOP,,9"
    data = only("Judge,Product,Attribute,Event,Time\n" + rows)
    assert (data.kind, events(data)) == ("tcata", [("Sweet", 1, 7), ("Sour", 2, 9)])


def test_without_states_a_second_click_unticks():
    text = "Judge,Product,Attribute,Time\nJ,P,Sweet,1\nJ,P,Sour,2\nJ,P,Sweet,7\nJ,P,STOP,9"
    assert events(read_tcata(file(text))) == [("Sweet", 1, 7), ("Sour", 2, 9)]


def test_two_trials_under_one_name_are_not_taken_for_tcata():
    rows = "J,P,Sweet,0,5\nJ,P,Sour,5,9\nJ,P,Sweet,1,6\nJ,P,Dry,6,9"
    with pytest.raises(DataError, match="replicate column"):
        only("Judge,Product,Attribute,Start,Stop\n" + rows)


def test_a_row_per_moment_may_name_the_dominant_attribute():
    names = ["", "Sweet", "Sweet", "Sweet", "Sour", "Sour", "Sour", "Sour"]
    rows = "".join(f"J,P,{time / 2},{name}\n" for time, name in enumerate(names))
    data = only("Judge,Product,Time,Attribute\n" + rows)
    assert (data.kind, events(data)) == ("tds", [("Sweet", 0.5, 2), ("Sour", 2, 4)])


def test_a_row_per_moment_may_have_a_column_per_attribute():
    rows = "".join(f"J,P,{t},{int(1 <= t < 9)},{int(t >= 4)},0\n" for t in range(12))
    data = only("Judge,Product,Time,Sweet,Sour,Dry\n" + rows)
    assert (data.kind, events(data)) == ("tcata", [("Sweet", 1, 9), ("Sour", 4, 12)])
    assert data.attributes == ("Dry", "Sour", "Sweet")


@pytest.mark.parametrize(
    ("header", "times", "length"),
    [
        ("Time (min)", (0, 1, 10), 600),
        ("Time (min)", ("0:00", "1:00", "10:00"), 600),
        ("Time (s)", (0, 240, 2400), 2400),
        ("time_ms", (0, 150, 1500), 1.5),
        ("Time\n,,,min", (0, 1, 10), 600),
        ("Time", (0, 3 / 86400, 30 / 86400), 30),
        ("Time", (0.5, 0.5 + 3 / 86400, 0.5 + 30 / 86400), 30),
        ("Time", ("10:59:58", "11:00:01", "11:00:28"), 30),
    ],
)
def test_a_stated_unit_wins_and_others_are_worked_out(header, times, length):
    rows = "J,P,START,{}\nJ,P,Mint,{}\nJ,P,STOP,{}".format(*times)
    data = only(f"Judge,Product,Attribute,{header}\n{rows}")
    assert events(data) == [("Mint", length / 10, length)]


def test_clock_times_count_from_a_trial_s_first():
    rows = "J,P,Sweet,10:15:02,10:15:12\nJ,P,Sour,10:15:12,10:15:30"
    data = only("Judge,Product,Attribute,Start,Stop\n" + rows)
    assert events(data) == [("Sweet", 0, 10), ("Sour", 10, 28)]


def test_a_missing_stop_is_asked_for():
    text = "Judge,Product,Attribute,Time\nJ,P,Sweet,1\nJ,P,Sour,17"
    assert events(only(text, ask=lambda _: "30 s")) == [("Sweet", 1, 17), ("Sour", 17, 30)]


def test_a_missing_code_is_no_rating():
    rows = "J,P,Liking,6,2\nJ,P,Liking,999,10\nJ,P,Liking,7,20\nJ,P,STOP,,30"
    data = read_tl(file("Judge,Product,Attribute,Score,Time\n" + rows))
    assert events(data) == [(6, 2, 20), (7, 20, 30)]


RATED = (
    "Judge,Product,0,1,2,3,4,5\nJ,A,5,5,6,6,7,7\nJ,B,4,4,4,3,3,3\nK,A,5,6,6,6,8,8\nK,B,2,2,3,3,3,3"
)


def test_a_rating_over_time_is_liking_only_if_someone_says_so():
    with pytest.raises(Question, match="What does this file hold"):
        only(RATED)
    assert only(RATED, ask=lambda question: question.choices[0]).kind == "tl"
    with pytest.raises(DataError, match="This is time-intensity"):
        only(RATED, ask=lambda question: question.choices[1])


def test_intensities_of_several_attributes_at_each_moment_are_refused_by_name():
    rows = [
        f"J,P,{a},{t},{t * (12 - t) / n}" for t in range(12) for a, n in (("Hot", 4), ("Dry", 5))
    ]
    with pytest.raises(DataError, match="This is time-intensity"):
        only("Judge,Product,Attribute,Time,Score\n" + "\n".join(rows))


@pytest.mark.parametrize("header", ["Time", "Onset", "Duration", "Timestamp"])
def test_one_time_for_each_tasting_is_not_data_over_time(header):
    rng = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([list("JKLMNO"), list("ABC")], names=["Judge", "Product"])
    scores = pd.DataFrame(rng.integers(1, 90, (18, 3)) / 10, table, [header, "Sweet", "Sour"])
    assert only(scores.reset_index()).kind == "qda"


def test_the_orange_juices_give_the_expected_proportions(real, expected):
    tcata = read_files(real / "orange_juice_tcata.csv").tcata
    spells = tcata.events.join(tcata.trials["product"], on="trial")
    wanted = expected("orange_tcata_proportions").astype({"product": "str"})
    both = wanted.merge(spells, on=["product", "attribute"])
    both["on"] = (both["start"] <= both["time"]) & (both["time"] < both["stop"])
    counted = both.groupby(["product", "attribute", "time"]).agg(
        {"on": "sum", "proportion": "first"}
    )
    assert len(counted) == len(wanted)
    assert set(tcata.trials["product"].value_counts()) == {50}
    np.testing.assert_allclose(counted["on"] / 50, counted["proportion"])


@pytest.mark.parametrize("name", ["crisps_tds.csv", "snackbars_tds.csv", "strawberry_tds.yml"])
def test_real_tds_needs_no_question(real, name):
    assert read_files(real / name).tds.events.equals(read_tds(real / name).events)


CLICKS = "Judge,Product,Attribute,Time\n{}J,P,START,0\nJ,P,Sweet,2\nJ,P,Sour,5\nJ,P,STOP,9\n{}"


@pytest.mark.parametrize("around", [(",,,-\n", ""), ("", "Total,,,16\n")])
def test_rows_of_dashes_and_totals_are_no_clicks(around):
    assert events(only(CLICKS.format(*around))) == [("Sweet", 2, 5), ("Sour", 5, 9)]


def test_one_mistyped_row_does_not_make_liking_into_tds():
    rows = [f"J,P,Liking,{n % 9 + 1},{n}" for n in range(1, 12)] + [
        "J,P,Likng,5,14",
        "J,P,STOP,,20",
    ]
    assert only("Judge,Product,Attribute,Score,Time\n" + "\n".join(rows)).kind == "tl"


def test_a_curve_shaped_like_an_intensity_can_still_be_called_liking():
    text = "Judge,Product,0,1,2,3,4\nJ,A,2.5,6.1,8.2,4.4,0.5\nJ,B,1.5,5.2,6.2,3.1,0.3"
    with pytest.raises(DataError, match="This is time-intensity"):
        only(text, ask=lambda question: question.choices[0])
    assert only(text, ask=lambda question: question.choices[1]).kind == "tl"


@pytest.mark.parametrize(
    ("design", "measures"),
    [
        ({}, ["S1", "S2", "S3", "S4"]),
        ({}, ["Sweet", "Sour", "Bitter", "Aftertaste 10s", "Aftertaste 30s", "Aftertaste 60s"]),
        ({}, ["Liking", "Start", "End"]),
        ({"Bite": [1, 2, 3]}, ["Liking", "Time (s)"]),
        ({"Attribute": ["Sweet", "Sour", "Dry"]}, ["Mark", "Time"]),
        ({"Phase": ["Start", "Middle", "End"]}, ["Sweet", "Sour"]),
    ],
)
def test_scores_that_mention_time_are_not_data_over_time(design, measures):
    levels = {"Judge": list("JKLMNOPQ"), "Product": list("ABC")} | design
    rows = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    scores = np.random.default_rng(0).integers(10, 90, (len(rows), len(measures))) / 10
    table = pd.DataFrame(scores, rows, measures).reset_index()
    study = read_files(file(table), ask=lambda question: question.choices[0])
    assert {data.kind for data in study.datasets.values()} <= {"qda", "liking"}


def test_an_unnamed_column_with_times_on_the_markers_alone_is_no_clock():
    with pytest.raises(DataError):
        only(",Product,Attribute,\nJ1,A,START,0\n,A,Mint,\nJ1,A,STOP,10")


def test_a_few_storage_times_are_conditions():
    levels = {"Judge": list("JKLMNO"), "Product": list("AB"), "Time": [0, 3, 6]}
    rows = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    scores = np.random.default_rng(0).integers(10, 90, (len(rows), 2)) / 10
    qda = only(pd.DataFrame(scores, rows, ["Sweet", "Sour"]).reset_index())
    assert (qda.attributes, len(qda.samples)) == (("Sweet", "Sour"), 6)
