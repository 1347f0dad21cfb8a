"""Files that follow others: repeats, occasions, earlier renamings, new readings and undoing."""

from dataclasses import replace

import pandas as pd
import pytest

import tdscore
from db import Store
from tdscore import DataError, Exclusion, Study
from tdscore.data import Source, editing
from tdscore.data.occasions import occasion_names
from tdscore.data.staging import ImportChoices, is_read_otherwise, stage
from tdscore.data.undoing import Import, undo_import
from tdscore.report.anonymity import anonymised
from tdscore.topics.catalogue import with_settings_following
from tests.making import assert_same_study, file, qda_of, tds_of


def scored(name, score, products="A", attribute="Sweet", judges="JK", **fields):
    rows = [(judge, product, score) for judge in judges for product in products]
    return Source(name, qda_of(rows, f"Panelist Product {attribute}"), **fields)


def one_by_one(*sources, study=None):
    study = study or Study("s")
    for source in sources:
        study = editing.add_files(study, [source])
    return study


def means(study):
    return study.qda.scores.groupby("product")["score"].mean().to_dict()


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["shelf_month0.xlsx", "shelf_month12.xlsx"], ["month0", "month12"]),
        (["QDA week 1 final.csv", "qda week 2 final.csv"], ["week 1", "week 2"]),
        (["cake_3_months.csv", "cake_6_months.csv"], ["3 months", "6 months"]),
        (["lab_2026-01-05.csv", "lab_2026-02-05.csv"], ["2026-01-05", "2026-02-05"]),
        (["store 4C.csv", "store 20C.csv"], ["4C", "20C"]),
        (["tea fresh.csv", "tea stored.csv"], ["fresh", "stored"]),
        (["tea.csv", "tea again.csv"], ["tea", "tea again"]),
    ],
)
def test_an_occasion_is_what_sets_a_files_name_apart(files, names):
    assert occasion_names([scored(name, 1) for name in files]) == names


def test_sheets_of_one_workbook_name_their_occasions():
    sheets = [scored("book.xlsx", 1, mapping={"sheet": name}) for name in ("Fresh", "Aged")]
    assert occasion_names(sheets) == ["Fresh", "Aged"]


def test_files_that_come_a_month_apart_become_occasions_as_those_that_come_together():
    files = [scored(f"cake month{n}.csv", n) for n in (0, 3, 6)]
    wanted = {"A (month0)": 0, "A (month3)": 3, "A (month6)": 6}
    assert means(one_by_one(*files)) == means(editing.add_files(Study("s"), files)) == wanted


def test_files_of_one_name_stay_apart():
    files = [scored("export.csv", n, sha256=str(n)) for n in range(3)]
    assert sorted(means(one_by_one(*files)).values()) == [0, 1, 2]


def test_a_tasting_split_over_files_stays_whole_on_each_occasion():
    files = [
        scored(f"{month} {part}.csv", n, attribute=part)
        for n, month in enumerate(["May", "June"])
        for part in ("Aroma", "Taste")
    ]
    qda = one_by_one(*files).qda
    assert (qda.samples, qda.values.tolist()) == (
        ["A (June)", "A (May)"],
        [[0, 0]] * 2 + [[1, 1]] * 2,
    )


def test_a_file_that_repeats_nothing_joins_the_occasion_in_its_name():
    early, late = scored("week 1 Lee.csv", 1, judges="LM"), scored("week 2 Ng.csv", 2, judges="NO")
    study = one_by_one(early, scored("week 1.csv", 1), scored("week 2.csv", 2), late)
    assert (means(study), len(study.qda)) == ({"A (week 1)": 1, "A (week 2)": 2}, 8)


def test_every_kind_keeps_both_files_and_a_sip_keeps_its_name():
    def liking(score):
        rows = pd.DataFrame({"Consumer": ["C1", "C2"], "Product": "P", "Liking": [score, 5]})
        return tdscore.read_liking(file(rows))

    sips = tds_of(J="AB", K="AB").with_units(panelist="J", condition=["1", "2"])
    first = [Source("day1", sips), Source("day1", liking(3))]
    second = [Source("day2", sips.with_units(duration=9.0)), Source("day2", liking(4))]
    study = one_by_one(*first, *second)
    assert study.tds.samples == ["P (1, day1)", "P (1, day2)", "P (2, day1)", "P (2, day2)"]
    assert study.liking.scores["score"].tolist() == [3, 5, 4, 5]


def test_a_file_is_compared_with_the_replicates_that_earlier_ones_became():
    study = editing.add_files(Study("s"), [scored("a", 1), scored("b", 2, on_duplicate="add")])
    second = scored("c", 3)
    second = replace(second, data=second.data.with_units(replicate="2"))
    assert sorted(one_by_one(second, study=study).qda.scores["score"]) == [1, 1, 2, 2, 3, 3]


def test_a_removal_that_would_hide_another_files_scores_is_refused():
    files = [scored("a", 1), scored("b", 2, on_duplicate="replace"), scored("copy of b", 2)]
    study = one_by_one(*files)
    with pytest.raises(DataError, match="scores of copy of b would then give way"):
        editing.remove_files(study, files[1:2])


def test_an_occasion_is_renamed_with_its_exclusions_but_not_onto_another():
    study = one_by_one(scored("m0", 0), scored("m3", 3))
    study = editing.exclude(study, Exclusion("trial", "J", "Cold", "qda", "A", "1", "m3"))
    renamed = editing.name_occasion(study, study.sources[1], "3 months")
    assert [one.label for one in renamed.exclusions] == ["Trial J/1 of A (3 months) in QDA"]
    with pytest.raises(DataError, match="same tastings on that occasion"):
        editing.name_occasion(study, study.sources[1], "m0")


def test_a_later_file_in_other_capitals_follows_the_renamings():
    study = one_by_one(scored("week1", 1, ["Alpine", "Brie"], "Salty"))
    study = editing.rename(study, "product", {"Alpine": "Ours"})
    study = editing.rename(study, "attribute", {"Salty": "Salt"})
    study = one_by_one(scored("week2", 2, ["ALPINE", "BRIE"], "SALTY", "LM"), study=study)
    assert (study.products, study.attributes) == (["Brie", "Ours"], ["Salt"])


def test_codes_that_differ_only_in_case_do_not_follow_each_other():
    study = editing.rename(one_by_one(scored("a", 1, ["tFl", "TFl"])), "product", {"tFl": "Low"})
    assert one_by_one(scored("b", 2, ["TFL"], judges="LM"), study=study).names_in_files(
        "product"
    ) == {"tFl": "Low", "TFl": "TFl", "TFL": "TFl"}


def test_a_later_file_follows_its_questions_data_set_to_a_new_name():
    def asked(name, judges):
        return scored(name, 1, judges=judges, mapping={"measure": "Q1"}, dataset="Q1")

    study = editing.rename_dataset(one_by_one(asked("a", "JK")), "Q1", "First bite")
    assert list(one_by_one(asked("b", "LM"), study=study).datasets) == ["First bite"]


@pytest.mark.parametrize("column", ["product", "attribute"])
def test_a_merge_leaves_in_use_what_was_in_use_and_excluded_what_was_excluded(column):
    rows = [("J", "Right", "Same", 1), ("K", "Right", "Same", 2), ("L", "Rihgt", "Same", 9)]
    headers = "Product Attribute" if column == "product" else "Attribute Product"
    study = Study("s", qda=qda_of(rows, f"Panelist {headers} Score"))
    study = editing.exclude(study, Exclusion(column, "Rihgt", "Typo"))
    merged = editing.rename(study, column, {"Rihgt": "Right"})
    assert merged.qda.scores["score"].tolist() == [1, 2]
    [listed] = merged.exclusions
    assert listed.label == f"{column.capitalize()} Right (only the rows named “Rihgt”)"
    assert editing.restore(merged, listed).qda.scores["score"].tolist() == [1, 2, 9]
    parted = editing.respell(merged, column, {"Rihgt": "Rihgt"})
    assert parted.exclusions == study.exclusions


def test_a_new_file_that_is_paired_with_an_excluded_product_is_excluded_too():
    study = editing.exclude(one_by_one(scored("a", 1, ["P1", "P2"])), Exclusion("product", "P1"))
    new = [scored("b", 2, ["1", "2"], judges="LM", dataset="Other")]
    paired = editing.add_and_pair(study, new, ImportChoices(), {"1": "P1", "2": "P2"})
    assert [data.products for data in paired.datasets.values()] == [["P2"], ["P2"]]


@pytest.mark.parametrize(
    "exclusion",
    [
        Exclusion("panelist", "L"),
        Exclusion("product", "B"),
        Exclusion("attribute", "Sour"),
        Exclusion("trial", "L", "", "qda", "B", "1"),
    ],
)
def test_an_exclusion_sleeps_while_its_file_is_gone_and_can_still_be_undone(exclusion):
    gone = scored("b", 2, "B", "Sour", "LM")
    study = editing.exclude(one_by_one(scored("a", 1), gone), exclusion)
    rest = editing.remove_files(study, [gone])
    assert (rest.exclusions, len(rest.dormant_exclusions)) == ((), 1)
    assert one_by_one(gone, study=rest).exclusions == study.exclusions
    assert editing.restore(rest, *rest.dormant_exclusions).edits.exclusions == ()


def test_a_file_read_anew_takes_the_place_of_its_first_reading_until_that_is_undone():
    right = Source("a.csv", qda_of([("J", "A", 1), ("K", "A", 2)], "Panelist Product Sweet"), "sha")
    units = right.data.units
    wrong = replace(right, data=right.data.with_units(product=units["panelist"], panelist="A"))
    study = one_by_one(wrong, scored("b.csv", 3, "B"))
    study = editing.exclude(study, Exclusion("trial", "A", "Odd", "qda", "K", "1"))
    assert is_read_otherwise(study, [right]) and not is_read_otherwise(study, [wrong])
    assert not stage(study, [right], ImportChoices()).arrivals

    store, imports = Store(), []
    study_id = store.create(study)

    def reread(before):
        after = editing.add_files(before, [right], ImportChoices(rereads={right.sheet}))
        imports.append(Import.between(before, after))
        return after

    store.change(study_id, reread)
    corrected = store.load(study_id)[1]
    assert (means(corrected), len(corrected.exclusions)) == ({"A": 1, "B": 3}, 1)
    store.change(study_id, lambda stored: undo_import(stored, imports[0]))
    assert_same_study(store.load(study_id)[1], study)


def test_undoing_an_import_takes_back_its_pairs_and_occasions_and_keeps_later_edits():
    before = one_by_one(scored("m0", 0, ["1", "2"]))
    new = [scored("m3", 3, ["1", "2"]), Source("t", tds_of(J="AB"))]
    after = editing.add_and_pair(before, new, ImportChoices(), {"1": "P"})
    assert after.qda.samples == ["2 (m0)", "2 (m3)", "P (m0)", "P (m3)"]
    done = Import.between(before, after)
    assert_same_study(undo_import(after, done), before)
    edited = editing.exclude(
        editing.rename(after, "product", {"2": "Two"}), Exclusion("panelist", "K")
    )
    undone = undo_import(edited, done)
    assert (undone.qda.samples, undone.qda.people) == (["1", "Two"], ["J"])


def test_a_chosen_sample_follows_its_file_into_an_occasion_and_to_its_new_name():
    study = one_by_one(scored("m0", 0)).changed(settings={"report": {"products": ["A"]}})
    study = with_settings_following(study, one_by_one(scored("m3", 3), study=study))
    assert study.settings["report"]["products"] == ["A (m0)"]
    study = with_settings_following(study, editing.name_occasion(study, study.sources[0], "fresh"))
    assert study.settings["report"]["products"] == ["A (fresh)"]


def test_rows_that_a_merge_left_excluded_stay_out_of_an_anonymised_report():
    study = Study("s", qda=qda_of([("J", "Oak", 1), ("K", "Oka", 9)], "Panelist Product Sweet"))
    study = editing.exclude(study, Exclusion("product", "Oka"))
    coded = anonymised(editing.rename(study, "product", {"Oka": "Oak"}))
    assert (coded.qda.scores["score"].tolist(), len(coded.exclusions)) == ([1], 1)


def test_next_years_january_is_an_occasion_of_its_own():
    files = [scored("Jan 2026", 1), scored("Feb 2026", 2), scored("Jan 2027", 3, judges="LM")]
    assert means(one_by_one(*files)) == {"A (Jan)": 1, "A (Feb)": 2, "A (Jan 2027)": 3}


def test_a_month_with_another_panel_gets_its_occasion_with_the_rest():
    files = [scored("m1", 1), scored("m2", 2, judges="LM"), scored("m3", 3)]
    assert means(one_by_one(*files)) == {"A (m1)": 1, "A (m2)": 2, "A (m3)": 3}


def in_months(name, **scores):
    rows = [(judge, "A", month, n) for month, n in scores.items() for judge in "JKL"]
    return Source(name, qda_of(rows, "Panelist Product Condition Sweet"))


def test_an_export_that_has_grown_a_second_month_counts_the_first_once():
    study = one_by_one(scored("to Jan", 1, judges="JKL"), in_months("to Feb", Jan=1, Feb=2))
    assert (means(study), len(study.qda)) == ({"A (Jan)": 1, "A (Feb)": 2}, 6)


def test_a_files_own_condition_cannot_hide_its_scores_behind_an_occasion():
    study = one_by_one(scored("Jan", 1), scored("Feb", 2), in_months("other", Feb=7, Mar=8))
    assert sorted(study.qda.scores["score"]) == [1, 1, 2, 2, 7, 7, 7, 8, 8, 8]


def test_a_blanked_score_is_a_change_and_a_filled_blank_is_none():
    def n_changed(earlier, later):
        first, second = (
            Source(
                name, qda_of([("J", "A", *own), ("K", "A", 5, 6)], "Panelist Product Sweet Sour")
            )
            for name, own in (("a", earlier), ("b", later))
        )
        [arrival] = stage(one_by_one(first), [second], ImportChoices()).arrivals.values()
        return arrival.repeats.n_changed

    assert [n_changed((1, 2), (1, None)), n_changed((1, None), (None, 2))] == [1, 0]


def test_a_corrected_export_can_replace_the_whole_earlier_file_until_that_is_undone():
    before = one_by_one(scored("cheese", 1, judges=["Al", "Bne", "Cy"]))
    corrected = scored("cheese corrected", 1, judges=["Al", "Ben", "Cy"])
    [arrival] = stage(before, [corrected], ImportChoices()).arrivals.values()
    assert arrival.repeats.looks_like_a_correction and "lacks 1 more" in arrival.repeats.question
    after = editing.add_files(before, [corrected], ImportChoices(ways={corrected.id: "supersede"}))
    assert after.qda.people == ["Al", "Ben", "Cy"]
    assert_same_study(undo_import(after, Import.between(before, after)), before)


def test_the_data_sets_that_occasions_would_leave_unlinked_are_named():
    study = one_by_one(scored("day1", 1, "P"), Source("t", tds_of(J="AB")))
    staged = stage(study, [scored("day2", 2, "P")], ImportChoices())
    assert staged.without_occasions("QDA") == ["TDS"]
    dated = editing.name_occasion(staged.study, study.sources[1], "day1")
    assert dated.tds.samples == ["P (day1)"]


@pytest.mark.parametrize(("way", "mean"), [("replace", 2), ("add", 1.5)])
def test_a_correction_or_a_further_replicate_stays_with_its_month(way, mean):
    files = [scored("cake m0", 1), scored("cake m0 again", 2, on_duplicate=way)]
    choices = ImportChoices(ways={(later := scored("cake m3", 3)).id: "occasion"})
    study = editing.add_files(one_by_one(*files), [later], choices)
    assert means(study) == {"A (m0)": mean, "A (m3)": 3}
