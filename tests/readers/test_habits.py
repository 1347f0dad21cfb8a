"""Simulated tables, kept as analysts and survey tools keep them."""

import numpy as np
import pandas as pd
import pytest

from tdscore import DataError, Question, read_files, read_liking, read_qda
from tests.making import file, tds_of, workbook

CLICKS = "Panelist,Product,Attribute,Score,Time\n"


def first(question):
    return question.choices[0]


def tastings(attributes, top, person="Judge", n_people=6):
    rng = np.random.default_rng(0)
    who = [(f"J{n}", product) for n in range(n_people) for product in ("Ash", "Elm", "Fir", "Oak")]
    scores = pd.DataFrame(rng.integers(1, top + 1, (len(who), len(attributes))), columns=attributes)
    return pd.DataFrame(who, columns=[person, "Product"]).join(scores)


def scores_by_tasting(data):
    return data.scores.set_index(["panelist", "product", "attribute"])["score"].to_dict()


def as_typed(table):
    return table.set_index(["Judge", "Product"]).stack().to_dict()


def test_bare_times_are_seconds_however_short():
    assert tds_of(J="AB").trials["duration"].tolist() == [2]


def test_selections_and_liking_in_one_file_are_two_data_sets():
    rows = (
        "J,P,START,1,0\nJ,P,Sweet,1,1\nJ,P,Liking,7,2\nJ,P,Sour,1,4\nJ,P,Liking,3,5\nJ,P,STOP,1,9"
    )
    study = read_files(file(CLICKS + rows))
    assert study.tds.events.to_numpy().tolist() == [[0, "Sweet", 1, 4], [0, "Sour", 4, 9]]
    assert study.tl.events.to_numpy().tolist() == [[0, 7, 2, 5], [0, 3, 5, 9]]


@pytest.mark.parametrize("word", ["#DIV/0!", "#N/A", "#NAME?", "n/a", "NA", "NaN"])
def test_an_error_or_a_missing_mark_is_no_panelist(word):
    table = tastings(["Sweet", "Sour"], 9)
    table.loc[5, "Judge"] = word
    with pytest.raises(DataError, match=r"Row 7, column “Judge”.*should name the panelist"):
        read_qda(file(table))


def test_initials_may_spell_a_missing_mark():
    qda = read_qda(file("Judge,Product,Sweet\nNA,A,1\nND,A,2\nNan,A,4\nJB,A,9"))
    assert set(qda.people) == {"NA", "ND", "Nan", "JB"}


@pytest.mark.parametrize("scores", [(1, 1, 1), (1, 1, 2), (1, 3, 2), (1.5, 3.5, 2.5)])
@pytest.mark.parametrize("n_attributes", [1, 3])
def test_a_product_that_equals_the_mean_is_never_dropped_unasked(scores, n_attributes):
    columns = dict.fromkeys(["Sweet", "Sour", "Bitter"][:n_attributes], scores)
    table = pd.DataFrame({"Product": ["P01", "P02", "Opt"], **columns})

    def keep(question):
        assert question.key in ("summary:Opt", "reading")
        return first(question) if question.key == "reading" else "No, it holds results"

    assert set(read_files(file(table), ask=keep).products) == {"P01", "P02", "Opt"}


def test_a_name_written_once_holds_for_its_block():
    table = tastings(["Sweet", "Sour"], 9)
    sparse = table.assign(Judge=table["Judge"].mask(table["Judge"].duplicated()))
    assert scores_by_tasting(read_qda(file(sparse))) == as_typed(table)


def test_attributes_may_be_in_rows_and_products_in_columns():
    table = tastings(["Sweet", "Sour", "Bitter"], 9)
    stacked = table.set_index(["Judge", "Product"]).rename_axis(columns="Attribute").stack()
    turned = stacked.unstack("Product").reset_index()
    assert scores_by_tasting(read_files(file(turned)).qda) == as_typed(table)


@pytest.mark.parametrize(("corner", "ask"), [("Attribute", None), ("", first)])
def test_means_as_a_paper_prints_them(corner, ask):
    text = f"{corner},Gala,Fuji\nSweet,5.1 ± 0.3a,6.2 ± 0.2b\nSour,3.5 ± 0.1a,1.2 ± 0.4b\n"
    found = scores_by_tasting(read_files(file(text + "Juicy,7.5,2.5"), ask=ask).qda)
    assert (len(found), found["", "Fuji", "Sweet"], found["", "Gala", "Sour"]) == (6, 6.2, 3.5)


def test_a_sheet_per_product():
    table = tastings(["Sweet", "Sour"], 9)
    sheets = {name: own.drop(columns="Product") for name, own in table.groupby("Product")}
    assert scores_by_tasting(read_files(workbook(**sheets), ask=first).qda) == as_typed(table)


def test_a_sheet_per_session():
    table = tastings(["Sweet", "Sour"], 9)
    book = workbook(**{"Session 1": table, "Session 2": table.assign(Sweet=table["Sweet"] + 1)})
    sums = read_files(book, ask=first).qda.scores.groupby("replicate")["score"].sum()
    assert sums["2"] - sums["1"] == len(table)


def test_rows_of_wording_name_a_surveys_coded_questions():
    rows = ["Id,Q1_1,Q1_2,Q2", "Response,Liking - Cola,Liking - Lime,Gender", "{a},{b},{c},{d}"]
    rows += [f"R{n},{n % 4 + 1},{n % 3 + 6},{'FM'[n % 2]}" for n in range(12)]
    study = read_files(file("\n".join(rows)))
    assert study.liking.table().mean(axis=1).to_dict() == {"Cola": 2.5, "Lime": 7}
    assert "Gender" in study.information.fields("consumer")


def test_ranks_are_asked_about_and_turned():
    rows = [(f"C{n}", *np.roll([1, 2], n), 3) for n in range(12)]
    table = pd.DataFrame(rows, columns=["Consumer", "Ash", "Elm", "Oak"])
    table = table.melt("Consumer", var_name="Product", value_name="Preference")
    with pytest.raises(Question, match="as in a ranking"):
        read_files(file(table))
    means = read_files(file(table), ask=first).liking.table().mean(axis=1)
    assert means.to_dict() == {"Ash": 2.5, "Elm": 2.5, "Oak": 1}
    assert any("ranking" in note.text for note in read_liking(file(table)).notes)


def test_yes_and_no_as_one_and_two_are_asked_about():
    table = tastings(["Creamy", "Sour", "Fruity"], 2, "Consumer")
    cata = read_files(file(table), ask=first).first("cata")
    assert cata.scores["score"].sum() == (table.iloc[:, 2:] == 1).to_numpy().sum()


@pytest.mark.parametrize("person", ["Consumer", "Judge"])
def test_a_bare_five_point_scale_is_asked_about_even_with_no_peak(person):
    table = tastings(["Sweetness", "Thickness"], 5, person, 15)
    jar = read_files(file(table), ask=lambda question: question.choices[1]).first("jar")
    assert jar.scores["score"].sum() == (table.iloc[:, 2:] - 3).to_numpy().sum()


def test_consumers_nine_points_may_all_be_liking():
    table = tastings(["Aroma", "Texture"], 9, "Consumer")
    study = read_files(file(table), ask=lambda _: "All of them")
    assert list(study.of_kind("liking")) == ["Aroma", "Texture"]


@pytest.mark.parametrize("step", [1, -1])
def test_consumers_intensities_stay_apart_from_the_panels(step):
    panel = tastings(["Sweet", "Sour"], 15)
    survey = tastings(["Sweet", "Liking"], 9, "Consumer")
    study = read_files(*[file(panel), file(survey)][::step])
    assert list(study.of_kind("qda")) == ["QDA", "Consumer intensities"]
    assert scores_by_tasting(study.qda) == as_typed(panel)


def test_a_sheet_on_attributes_is_said_to_be_one():
    terms = file("Attribute,Modality,Reference\nSweet,Taste,Sucrose\nSour,Taste,Lemon")
    (note,) = read_files(terms).sources[0].data.notes
    assert note.text == "Kept as information on the attributes: Reference."
