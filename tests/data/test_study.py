"""Files put together, exclusions, renamings and information."""

import pytest

import tdscore
from tdscore import DataError, Exclusion, Study
from tdscore.charts.theme import Palette
from tdscore.data import Fact, Source, checks, editing
from tdscore.data.exclusions import possible_exclusions
from tdscore.data.information import COLOUR
from tests.making import qda_of, tds_of


def spells(data, panelist, replicate="1"):
    rows = data.events.join(data.trials, on="trial")
    return "".join(rows.query("panelist == @panelist and replicate == @replicate")["attribute"])


@pytest.mark.parametrize(
    ("exclusion", "sizes"),
    [
        (Exclusion("trial", "J01", "", None, "Brew A", "1", "", "TDS"), [383, 336, 960, 840]),
        (Exclusion("trial", "J01", "", None, "Brew A", "1"), [383, 335, 960, 840]),
        (Exclusion("panelist", "J01"), [368, 322, 960, 840]),
        (Exclusion("panelist", "R01", dataset="QDA"), [384, 336, 928, 840]),
        (Exclusion("consumer", "C01"), [384, 336, 960, 833]),
        (Exclusion("product", "Brew A"), [336, 288, 840, 720]),
    ],
)
def test_an_exclusion_takes_what_it_names_and_can_be_undone(demo, exclusion, sizes):
    study = editing.exclude(demo, exclusion)
    assert [len(data) for data in (study.tds, study.tl, study.qda, study.liking)] == sizes
    offered = possible_exclusions(
        demo.datasets, exclusion.scope, exclusion.dataset, exclusion.product
    )
    assert exclusion in offered
    assert editing.restore(study, exclusion).edits == demo.edits
    assert editing.restore(study, *study.exclusions).edits == demo.edits


def test_an_excluded_attribute_leaves_every_kind(demo):
    study = editing.exclude(demo, Exclusion("attribute", "Sweet"))
    assert "Sweet" not in {
        *study.tds.attributes,
        *study.tds.events["attribute"],
        *study.qda.scores["attribute"],
    }


def two_days(choice):
    first = Source("day 1", tds_of(J="AB", K="AB"))
    second = Source("day 2", tds_of(J="BA", L="BA"), on_duplicate=choice)
    return Study("s", sources=[first, second])


@pytest.mark.parametrize(
    ("choice", "first", "n_trials"), [("skip", "AB", 3), ("replace", "BA", 3), ("add", "AB", 4)]
)
def test_trials_that_an_earlier_file_has(choice, first, n_trials):
    study = two_days(choice)
    assert (spells(study.tds, "J"), len(study.tds)) == (first, n_trials)
    assert "day 2 repeats 1 trial" in checks.duplicates_between_files(study)[0]


@pytest.mark.parametrize(("replicate", "left"), [("1", "BA"), ("2", "")])
def test_an_exclusion_stays_on_its_trial_when_another_file_goes(replicate, left):
    study = editing.exclude(two_days("add"), Exclusion("trial", "J", "", "tds", "P", replicate))
    assert spells(editing.remove_files(study, study.sources[:1]).tds, "J") == left


def test_a_corrected_export_keeps_the_exclusions_of_trials_that_did_not_change():
    odd = [Exclusion("trial", name, "Odd", "tds", "P", "1") for name in "JK"]
    study = editing.exclude(Study("s", tds_of(J="AB", K="AB", L="AB")), *odd)
    emptied = editing.remove_files(study, study.sources)
    corrected = editing.add_files(emptied, [Source("new", tds_of(J="AB", K="BA", L="AB"))])
    assert corrected.tds.people == ["K", "L"]


def merlots():
    tds = tds_of(J="AB").relabel("product", {"P": "Merlo"})
    return Study("s", tds=tds, qda=qda_of([("Merlot", 1), ("Syrah", 2)], "Product Sweet"))


def test_pairing_two_names_carries_an_exclusion_along():
    study = merlots()
    assert checks.unmatched_products(study)["product"].tolist() == ["Merlo", "Merlot", "Syrah"]
    study = editing.exclude(study, Exclusion("trial", "J", "", "tds", "Merlo", "1"))
    paired = editing.rename(study, "product", {"Merlo": "Merlot"})
    assert (paired.products, paired.tds) == (["Merlot", "Syrah"], None)
    assert [exclusion.label for exclusion in paired.exclusions] == ["Trial J/1 of Merlot in TDS"]


def test_an_excluded_product_renamed_and_back_leaves_the_other_alone():
    study = merlots().changed(edits=tdscore.Edits((Exclusion("product", "Merlo"),)))
    merged = editing.respell(study, "product", {"Merlo": "Syrah"})
    assert (merged.tds, merged.qda.products) == (None, ["Merlot", "Syrah"])
    parted = editing.respell(merged, "product", {"Merlo": "Merlo"})
    assert (parted.tds, parted.qda.products) == (None, ["Merlot", "Syrah"])


def test_a_file_that_comes_back_has_its_pairings():
    study = editing.rename(merlots(), "product", {"Merlo": "Merlot"})
    without = editing.remove_files(study, study.sources[:1])
    without = editing.rename(without, "product", {"Syrah": "Shiraz"})
    assert editing.add_files(without, study.sources[:1]).products == ["Merlot", "Shiraz"]


def test_a_renaming_that_would_lose_data_is_refused(demo):
    for column, names in (("product", {"Brew A": "Brew B"}), ("attribute", {"Sweet": "Sour"})):
        with pytest.raises(DataError, match="rated separately"):
            editing.rename(demo, column, names)


def test_another_list_of_attributes_is_a_data_set_with_its_own_chance_line():
    flavour, texture = tds_of(J="AB", K="BA"), tds_of(J="CD", K="DC")
    study = Study("s", sources=[Source("flavour.csv", flavour), Source("texture.csv", texture)])
    assert {name: data.attributes for name, data in study.datasets.items()} == {
        "TDS": ("A", "B"),
        "TDS: texture": ("C", "D"),
    }
    assert tdscore.dominance_curves(study.tds).limits["chance"].tolist() == [0.5]


@pytest.mark.parametrize("choice", ["skip", "replace", "add"])
def test_scores_split_over_two_files_are_joined(choice):
    aroma = qda_of([("J", "P", 1), ("K", "P", 2)], "Panelist Product Smoky")
    taste = qda_of([("K", "P", 4), ("J", "P", 3)], "Panelist Product Sweet")
    study = Study("s", sources=[Source("a", aroma), Source("t", taste, on_duplicate=choice)])
    assert study.qda.values.tolist() == [[1, 3], [2, 4]]
    assert checks.duplicates_between_files(study) == []


def test_a_sample_has_one_name_in_all_data_sets():
    sips = tds_of(J="AB", K="AB").with_units(panelist="J", condition=["1", "2"])
    last_sip = qda_of([("J", "P", 1)], "Panelist Product Sweet").with_units(condition="2")
    study = Study("s", tds=sips, qda=last_sip)
    assert (study.tds.samples, study.qda.samples) == (["P (1)", "P (2)"], ["P (2)"])


def test_an_edit_to_one_data_set_leaves_the_others_fingerprints(demo):
    edited = editing.exclude(demo, Exclusion("panelist", "R01"))
    edited = editing.describe(edited, [Fact("product", "Brew A", COLOUR, "#112233")])
    assert edited.qda.fingerprint != demo.qda.fingerprint
    assert (edited.tds.fingerprint, edited.tl.fingerprint) == (
        demo.tds.fingerprint,
        demo.tl.fingerprint,
    )


def test_information_follows_a_renaming(demo):
    study = editing.set_control(editing.set_control(demo, "Brew C"), "Brew B")
    study = editing.set_order(study, "product", ["Brew B", "Prototype"])
    study = editing.describe(study, [Fact("product", "Brew B", COLOUR, "#112233")])
    study = editing.describe(study, [Fact("consumer", "C01", "Gender", "")])
    study = editing.rename(study, "product", {"Brew B": "Market leader"})
    assert study.information.control == "Market leader"
    assert (
        study.tds.samples[:3] == study.qda.products[:3] == ["Market leader", "Prototype", "Brew A"]
    )
    assert Palette.of(study).product_colours["Market leader"] == "#112233"
    assert "C01" not in study.information.values("consumer", "Gender")


def test_missing_trials_are_counted(demo):
    result = checks.completeness(demo.tds.take(demo.tds.trials.index > 2))
    assert result.irregular[["panelist", "found"]].values.tolist() == [["J01", 0], ["J02", 1]]
    assert "3 are missing" in result.finding


def test_a_colour_reaches_a_products_samples_and_survives_a_reordering(demo):
    sips = Study("s", tds_of(J="AB", K="AB").with_units(panelist="J", condition=["1", "2"]))
    coloured = editing.describe(sips, [Fact("product", "P", COLOUR, "#112233")])
    assert Palette.of(coloured).product_colours["P (2)"] == "#112233"
    reordered = editing.set_order(demo, "product", ["Prototype"])
    assert Palette.of(editing.set_order(reordered, "attribute", ["Watery"])) == Palette.of(demo)


def test_the_consumers_ideal_is_no_missing_product(demo):
    assert "Ideal" in demo.cata.products
    assert "Ideal" not in checks.unmatched_products(demo)["product"].tolist()
