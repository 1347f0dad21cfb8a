"""A director's one slide of advice is for a product that a rule chooses."""

from functools import partial

import pytest

from benchmarks.calibration.recipes import ConsumerStudy, over_time
from tdscore import Study
from tdscore.data import editing, no_progress
from tdscore.report.advised_product import advised_product
from tdscore.report.content import gather
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.curves.analyses.liking_curves import liking_curves
from tests.report.reporting import with_report


def chosen(study):
    return advised_product(Context(study, partial(Memo(), no_progress)))


@pytest.fixture(scope="module")
def study():
    return ConsumerStudy(("cata",)).study(1)


def test_the_slide_is_for_the_least_liked_and_says_so(study):
    least = study.liking.table().mean(axis=1).idxmin()
    assert least != study.products[0]
    report = gather(with_report(study, preset="director"), None, Memo(), no_progress)
    (part,) = [part for part in report.parts if part.item.key == "brief"]
    assert part.subject == least and part.title.startswith(least)
    assert part.notes[0].startswith(f"The advice is for {least}, since it has the lowest mean")


def test_a_prototype_comes_before_the_control_and_that_before_the_least_liked(study):
    assert chosen(editing.set_control(study, "Brew C")) == ("Brew C", "is the control")
    rated = study.liking.take(study.liking.ratings["product"] != "Brew E")
    with_prototype = editing.set_control(Study("s", liking=rated, cata=study.cata), "Brew C")
    assert chosen(with_prototype)[0] == "Brew E"


def test_temporal_liking_serves_where_there_is_no_other():
    timed = over_time(1)
    tds = timed.tds.take(timed.tds.trials["product"].isin(timed.tl.products))
    means = liking_curves(timed.tl).sizes.set_index("product")["mean_liking"]
    assert chosen(Study("s", tds, timed.tl))[0] == means.idxmin() != tds.products[0]
