"""A batch that is off is named beside the profiles, and can be left out."""

from dataclasses import replace

import numpy as np
import pytest

import tdscore
from benchmarks.calibration.reviews import Reviews
from tdscore import Study
from tdscore.data import Exclusion, Source, editing, summarise_exclusions
from tdscore.report.anonymity import anonymised
from tdscore.topics.catalogue import SECTIONS
from tests.making import context_of, view_of

FAULTY = Reviews(n_products=3, n_people=14, product_spread=1.5, fault=4)
OFF = Exclusion("batch", "Lot 1", product="P3")


@pytest.fixture
def study():
    qda = FAULTY.profiles(0).relabel("product", {"P1": "P3", "P3": "P1"})
    return editing.add_files(Study("Simulated"), [Source("lots.csv", qda)])


def test_the_profiles_name_a_batch_that_is_off(study):
    for key in ("qda_means", "profile_map", "spider"):
        assert "include Lot 1 of P3, which is off in A1." in view_of(study, key).finding
    sound = Study("Simulated", qda=replace(FAULTY, fault=0).profiles(0))
    assert "off" not in view_of(sound, "qda_means").finding


def test_the_page_opens_on_it_and_excludes_it_alone(study):
    section = SECTIONS["batches"]
    context, settings = section.prepared(context_of(study))
    (offered,) = section.actions[0](context, settings).exclusions
    assert (settings.product, offered.name, offered.reason) == ("P3", "Lot 1", "Off in A1")
    rest = editing.exclude(study, offered)
    rows = study.qda.evaluations
    is_kept = ((rows["product"] != "P3") | (rows["batch"] != "Lot 1")).to_numpy()
    np.testing.assert_array_equal(rest.qda.values, study.qda.values[is_kept])
    assert "off" not in view_of(rest, "qda_means").finding
    assert view_of(rest, "batches").headline.endswith("was found, nor in 2 other products.")
    assert len(editing.restore(rest, *rest.exclusions).qda) == len(study.qda)


def test_the_exclusion_outlasts_a_renaming_a_file_and_coded_names(study, tmp_path):
    renamed = editing.rename(editing.exclude(study, OFF), "product", {"P3": "Stout"})
    assert [exclusion.label for exclusion in renamed.exclusions] == ["Batch Lot 1 of Stout"]
    tdscore.save_study(renamed, tmp_path / "lots.tdscore")
    for kept in (renamed, tdscore.load_study(tmp_path / "lots.tdscore"), anonymised(renamed)):
        assert len(kept.qda) == len(study.qda) - 14


def test_with_no_product_a_batch_leaves_every_product(study):
    rest = editing.exclude(study, Exclusion("batch", "lot 2"), OFF)
    assert set(rest.qda.evaluations["batch"]) == {"Lot 1", "Lot 3"}
    assert summarise_exclusions(rest.exclusions) == "2 batches"
