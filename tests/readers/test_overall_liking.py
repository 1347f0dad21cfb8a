"""A file of TDS or TCATA with each trial's overall liking in a column of its own."""

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore.demo import Design, simulate_tds
from tests.making import as_clicks, file

KEY = ["product", "panelist", "replicate"]
TDS = simulate_tds(Design(n_products=4, n_panelists=8))
SCORES = TDS.trials[KEY].assign(Liking=np.random.default_rng(0).integers(1, 10, len(TDS)))


def on_every_row():
    return as_clicks(TDS).drop(columns="condition").merge(SCORES)


def on_the_last_row():
    rows = on_every_row()
    return rows.assign(Liking=rows["Liking"].where(rows["attribute"] == "STOP"))


def as_intervals():
    rows = TDS.events.join(TDS.trials[KEY], on="trial").drop(columns="trial")
    return rows.merge(SCORES).rename(columns={"Liking": "Overall liking (1-9)"})


@pytest.mark.parametrize("table", [on_every_row, on_the_last_row, as_intervals])
def test_both_are_read_with_no_question(table):
    study = tdscore.read_files(file(table()))
    assert len(study.tds.events) == len(TDS.events)
    wanted = SCORES.groupby(["product", "panelist"])["Liking"].mean().unstack()
    pd.testing.assert_frame_equal(study.liking.table(), wanted, check_names=False)


def test_read_tds_takes_the_trials_alone():
    assert len(tdscore.read_tds(file(on_every_row()))) == len(TDS)


def test_liking_that_changes_within_a_trial_is_not_overall():
    rows = as_intervals()
    rows["Overall liking (1-9)"] = np.random.default_rng(0).integers(1, 10, len(rows))
    assert tdscore.read_files(file(rows), ask=lambda question: question.choices[0]).liking is None
