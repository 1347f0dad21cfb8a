"""What every topic's page does."""

from tdscore import Study
from tdscore.data import Source
from tests.making import tds_of, view_of
from tests.pages.driving import Dashboard


def two_lists():
    flavour, texture = tds_of(J="AAB", K="ABB"), tds_of(J="CCD", K="CDD")
    return Study("s", sources=[Source("f", flavour), Source("texture", texture)])


def test_weights_of_one_data_set_outlive_those_given_to_another():
    dashboard = Dashboard(two_lists())
    dashboard.go("outliers")
    dashboard.set("A", 3.0)
    dashboard.set("TDS", "TDS: texture")
    dashboard.set("C", 2.0)
    assert dashboard.visit.choices["outliers"]["weights"] == {"A": 3, "C": 2}


def test_a_section_says_which_of_several_data_sets_it_used():
    assert "“TDS”, and not of “TDS: texture”" in view_of(two_lists(), "bands").notes[0].text
