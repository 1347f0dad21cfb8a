"""The other ways to choose R, and excluding every flagged trial at once."""

from functools import partial

import tdscore
from tdscore.data import editing, no_progress
from tdscore.demo import Design, simulate_tds
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.outliers.sections import TOPIC
from tests.making import tds_of


def actions_of(study, key):
    section = TOPIC.sections[key]
    prepared = section.prepared(Context(study, partial(Memo(), no_progress)))
    return [offer(*prepared) for offer in section.actions]


def test_r_from_clicks_and_from_dummies_that_differ_only_in_order():
    orders = ["AAAABBBB", "AABBBBBB", "AAAAAABB"] * 4
    own = tds_of(**{f"J{n}": order for n, order in enumerate(orders)})
    other = tds_of(**{f"J{n}": order[::-1] for n, order in enumerate(orders)})
    result = tdscore.compare_resolutions(own.followed_by(other.with_units(product="Q")), "P")
    ways = dict(result.ways[["way", "n_intervals"]].values)
    assert (ways["time between clicks"], ways["dummy outliers"]) == (4, 2)
    assert result.dummies["separation"][0] < 0.5 and result.dummies["separation"][1] == 1
    alike = tdscore.compare_resolutions(own.followed_by(own.with_units(product="Q")), "P")
    assert "too like this one" in alike.finding


def test_all_flagged_trials_go_in_one_step_and_come_back_in_one():
    study = tdscore.Study("s", simulate_tds(Design(n_products=3)))
    exclude, _ = actions_of(study, "outliers")
    n_flagged = tdscore.screen_outliers(study.tds).trials["flagged"].sum()
    trimmed = editing.exclude(study, *exclude.exclusions)
    assert len(study.tds) - len(trimmed.tds) == n_flagged > 1
    again, undo = actions_of(trimmed, "outliers")
    (step,) = undo.steps()
    assert again is None and len(editing.restore(trimmed, *step).tds) == len(study.tds)
