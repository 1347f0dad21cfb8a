"""Several simulated files read into one study."""

from io import BytesIO

import pandas as pd
import pytest

import tdscore
from tdscore import DataError, Question, read_files
from tdscore.readers import propose_pairs, shares_products
from tests.making import file, workbook


def first(question):
    return question.choices[0]


def profiles(products, judges=("J1", "J2"), shift=0):
    rows = [(j, p, n + k / 2 + shift) for k, j in enumerate(judges) for n, p in enumerate(products)]
    return pd.DataFrame(rows, columns=["Judge", "Product", "Sweet"])


def liking(products):
    rows = [[f"C{i}", *((i * n + i) % 9 + 1 for n in range(len(products)))] for i in range(12)]
    return pd.DataFrame(rows, columns=["Consumer", *products])


@pytest.mark.parametrize(
    ("ours", "theirs", "pairs"),
    [
        (["P01", "P10", "POpt"], ["1", "10"], {"1": "P01", "10": "P10"}),
        (["1", "2"], ["Prod 1", "Prod 2"], {"1": "Prod 1", "2": "Prod 2"}),
        (["Zinfandel", "Syrah"], ["Zinfandell", "Syrah"], {"Zinfandell": "Zinfandel"}),
        (["Brew A", "Brew B"], ["Brew A", "Brew C"], {}),
        (["Recipe 11", "Recipe 12"], ["Recipe 11", "Recipe 13"], {}),
        (["Plum 1", "Plum 2"], ["Pear 1", "Pear 2"], {}),
        (["Plum 1", "Pear 1"], ["1", "2"], {}),
    ],
)
def test_names_are_paired_only_where_it_is_sure(ours, theirs, pairs):
    qda = tdscore.read_qda(file(profiles(ours)))
    study = tdscore.Study("", qda=qda, liking=tdscore.read_liking(file(liking(theirs))))
    assert propose_pairs(study) == pairs


def test_pairs_are_one_question_and_may_be_declined():
    def files():
        return file(profiles(["P01", "P02"])), file(liking(["1", "2"]))

    with pytest.raises(Question, match="“1” as “P01”"):
        read_files(*files())
    assert read_files(*files(), ask=first).products == ["P01", "P02"]
    assert len(read_files(*files(), ask=lambda question: question.choices[1]).products) == 4
    with pytest.raises(DataError, match="The answer must be one of"):
        read_files(*files(), ask=lambda _: "Perhaps")


def test_a_liking_product_with_no_profile_stays_a_product():
    study = read_files(file(profiles(["Oak", "Elm", "Fir"])), file(liking(["Oak", "Elm", "Ash"])))
    assert study.liking.products == ["Ash", "Elm", "Oak"]


def test_an_answer_is_remembered_for_the_next_file_with_those_headers():
    def month(judges):
        rows = [profiles("ABC", judges, n / 4).assign(Qx=n) for n in (1, 2)]
        return file(pd.concat(rows))

    asked = []
    study = read_files(
        month("KLM"), ask=lambda q: asked.append(q) or "Conditions, to be kept apart"
    )
    saved = BytesIO()
    tdscore.save_study(study, saved)
    grown = read_files(saved, month("NOP"), name="Both")
    assert (len(asked), grown.name, len(grown.qda.people), len(grown.samples)) == (1, "Both", 6, 6)


def test_repeated_tastings_are_asked_about_and_a_repeated_file_is_passed_over():
    def total(answer):
        files = (file(profiles("AB", shift=shift)) for shift in (0, 0, 1))
        return read_files(*files, ask=lambda _: answer).qda.values.sum()

    answers = ["Keep the earlier ones", "Replace them", "Add them as further replicates"]
    assert [total(answer) for answer in answers] == [3, 7, 10]


def test_further_sheets_of_tastings_and_of_information_join():
    book = workbook(
        May=profiles("AB"),
        June=profiles("AB", ["J3", "J4"]),
        Recipes=pd.DataFrame({"Product": ["A", "B"], "Origin": ["Local", "Imported"]}),
        Terms=pd.DataFrame({"Attribute": ["Sweet", "Sour"], "Modality": ["Taste", "Taste"]}),
        Notes=pd.DataFrame({"Item": ["Room", "Lead"], "Text": ["East", "Lab"]}),
    )
    study = read_files(book, ask=first)
    assert len(study.qda.people) == 4
    assert study.information.fields("product") == ["Origin"]
    assert study.information.values("attribute", "Modality")["Sweet"] == "Taste"


@pytest.mark.parametrize(
    ("ours", "theirs", "belongs"),
    [
        (["P01", "P02"], ["p01", "X1"], True),
        (["Zinfandel", "Syrah"], ["Zinfandell", "Merlot"], True),
        (["P01", "P02"], ["Oak", "Elm"], False),
        (["P01", "P02"], ["1", "2"], False),
        (["1", "2"], ["P01", "P02"], False),
        (["1", "2"], ["1", "2"], False),
        (["Sample 1", "Sample 2"], ["Sample 1", "Sample 2"], False),
        (["Control", "Oak"], ["Control", "Plum"], False),
    ],
)
def test_files_belong_to_a_study_by_names_of_its_own(ours, theirs, belongs):
    study = read_files(file(profiles(ours)))
    assert shares_products(study, read_files(file(liking(theirs))).sources) == belongs


def test_the_four_months_of_a_shelf_life_keep_every_score(reference):
    files = sorted((reference / "data" / "projects").glob("shelflife_month*"))
    with pytest.raises(Question, match="repeats 60 evaluations of shelflife_month0") as asked:
        read_files(*files)
    assert asked.value.choices[0] == "Keep them all, as occasions"
    qda = read_files(*files, ask=first).qda
    assert set(qda.evaluations["condition"]) == {"month0", "month3", "month6", "month9"}
    for path in files:
        own = qda.evaluations["condition"] == path.stem.removeprefix("shelflife_")
        assert qda.take(own).values.tolist() == tdscore.read_qda(path).values.tolist()


def test_an_export_that_includes_the_last_one_asks_nothing():
    study = read_files(file(profiles("AB")), file(profiles("AB", ["J1", "J2", "J3"])))
    assert (len(study.qda), study.samples) == (6, ["A", "B"])


def test_a_corrected_file_replaces_the_occasion_that_it_names():
    names = ["day 1.csv", "day 2.csv", "day 3.csv", "day 2 corrected.csv"]
    files = [file(profiles("AB", shift=n), name) for n, name in enumerate(names)]

    def ask(question):
        is_correction = (question.key, question.place) == ("duplicates", names[3])
        return "Replace them" if is_correction else first(question)

    qda = read_files(*files, ask=ask).qda
    lowest = qda.scores.groupby("product")["score"].min()
    assert lowest.filter(like="A").to_dict() == {"A (day 1)": 0, "A (day 2)": 3, "A (day 3)": 2}


def test_two_saved_studies_of_the_same_tastings_keep_both():
    saved = [BytesIO(), BytesIO()]
    for n, target in enumerate(saved):
        tdscore.save_study(read_files(file(profiles("AB", shift=n), f"week_{n}.csv")), target)
    with pytest.raises(Question):
        read_files(*saved)
    assert read_files(*saved, ask=first).samples[:2] == ["A (week 0)", "A (week 1)"]


def test_a_sheet_a_month_is_kept_and_a_cleaned_copy_is_not():
    sheets = {f"Month {n}": profiles("ABC", shift=n) for n in (0, 3, 6)}
    study = read_files(workbook(**sheets, Cleaned=sheets["Month 0"][:-1]), ask=first)
    assert (len(study.qda), study.samples[:3]) == (18, [f"A (Month {n})" for n in (0, 3, 6)])


@pytest.mark.parametrize("name", ["Max", "Min", "Sum"])
def test_a_last_panelist_with_a_statistics_name_is_kept(name):
    table = profiles("ABC", ["Ann", "Bob", "Cy", name]).assign(Sour=[3, 1, 4, 1, 5, 9] * 2)
    assert read_files(file(table), ask=first).qda.people[-1] == name
