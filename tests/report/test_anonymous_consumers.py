"""An anonymised study has the same people, and the same exclusions, as the study itself."""

from dataclasses import replace

import pytest

from tdscore import Exclusion
from tdscore.data import editing
from tdscore.report.anonymity import anonymised
from tdscore.topics.trust.raters import is_by_consumers
from tests.data.test_scoring_consumers import OWN, as_released, both, consumer_test, panel
from tests.topics.brief.test_brief import one_product


def sizes(study):
    return [len(data) for data in study.datasets.values()]


def test_a_consumer_has_one_code_which_no_panelist_shares():
    study = anonymised(both())
    assert is_by_consumers(study, OWN)
    assert set(study.liking.people) < set(study.datasets[OWN].people)
    assert study.people("panelist") == ["P1", "P2", "P3"]


@pytest.mark.parametrize(
    "exclusion",
    [
        Exclusion("consumer", "12"),
        Exclusion("consumer", "20"),
        Exclusion("panelist", "12"),
        Exclusion("panelist", "5", dataset=OWN),
        Exclusion("trial", "12", product="A", replicate="1", dataset=OWN),
    ],
)
def test_the_same_rows_are_left_out(exclusion):
    for study in (editing.exclude(both(), exclusion), as_released(both(), exclusion)):
        assert sizes(anonymised(study)) == sizes(study) != sizes(both())


def test_one_excluded_jar_evaluation_stays_out():
    study = editing.exclude(one_product(5), Exclusion("trial", "C1", product="P", replicate="1"))
    assert len(anonymised(study).jar) == len(study.jar) == 9


def test_a_panel_and_consumers_in_one_data_set_are_both_coded():
    moved = [replace(source, dataset=OWN) for source in panel().sources]
    study = editing.exclude(editing.add_files(consumer_test(), moved), Exclusion("consumer", "5"))
    coded = anonymised(study)
    assert sizes(coded) == sizes(study)
    assert {name[0] for name in coded.qda.people} == {"C", "P"}
