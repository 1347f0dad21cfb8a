"""Files typed by hand, with the right reading of each."""

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore import DataError, read_liking, read_qda, read_tds, read_tl
from tdscore.readers import open_file, propose, read_plan
from tests.making import TEMPLATES, file, workbook

CLICKS = "Panelist,Product,Attribute,Time\n"
INTERVALS = "Panelist,Product,Attribute,Start,Stop\n"


def events(data):
    return [tuple(row) for row in data.events.drop(columns="trial").to_numpy()]


@pytest.mark.parametrize(
    "times",
    [
        ("0", "2", "5", "10"),
        ("100", "102", "105", "110"),
        ("0", "2000", "5000", "10000"),
        ("00:00", "00:02", "00:05", "00:10"),
        (
            "2024-05-01 09:59:58",
            "2024-05-01 10:00:00",
            "2024-05-01 10:00:03",
            "2024-05-01 10:00:08",
        ),
    ],
)
def test_clicks_count_from_the_start_in_any_unit(times):
    tds = read_tds(
        file(CLICKS + "J,P,Start,{}\nJ,P,Sweet,{}\nJ,P,Sour,{}\nJ,P,STOP,{}".format(*times))
    )
    assert events(tds) == [("Sweet", 2, 5), ("Sour", 5, 10)]
    assert tds.trials["duration"].tolist() == [10]


def test_a_score_of_zero_releases_an_attribute():
    text = "Judge,Product,Attribute,Score,Time\nJ,P,Sweet,1,1\nJ,P,Sweet,0,3\nJ,P,Sour,1,6\n"
    text += "J,P,STOP,1,8"
    assert events(read_tds(file(text))) == [("Sweet", 1, 3), ("Sour", 6, 8)]


def test_start_and_stop_rows_are_no_ratings():
    text = "Panelist,Product,Attribute,Score,Time\nJ,P,START,1,0\nJ,P,Liking,7,2\nJ,P,STOP,1,8"
    assert events(read_tl(file(text))) == [(7, 2, 8)]


def test_a_trial_length_can_be_given_where_no_stop_is():
    assert events(read_tds(file(CLICKS + "J,P,Sweet,1\nJ,P,Sour,4"), duration=9)) == [
        ("Sweet", 1, 4),
        ("Sour", 4, 9),
    ]


def test_the_newer_of_a_brief_overlap_wins_and_the_row_is_named():
    tds = read_tds(file(INTERVALS + "J,P,Sweet,0,10.5\nJ,P,Sour,10,20\nJ,P,Dry,20,20"))
    assert events(tds) == [("Sweet", 0, 10), ("Sour", 10, 20)]
    assert {note.rows for note in tds.notes} == {(3,), (4,)}


def test_a_matrix_ends_after_its_last_active_slice_unless_its_length_is_fixed():
    text = "Panelist,Product,Attribute,X0,5e-01,X1,X2\nJ,P,Sweet,0,1,0,0\nJ,P,Sour,0,0,0,0"
    assert events(read_tds(file(text))) == [("Sweet", 0.5, 1)]
    assert read_tds(file(text)).attributes == ("Sour", "Sweet")
    assert [read_tds(file(text), fixed_length=f).trials["duration"][0] for f in (False, True)] == [
        1,
        3,
    ]


def test_conditions_stay_apart():
    text = "Panelist,Product,Sip,Attribute,Start,Stop\nJ,P,1,Sweet,0,5\nJ,P,2,Sour,0,5"
    assert list(tdscore.dominance_curves(read_tds(file(text))).limits["product"]) == [
        "P (1)",
        "P (2)",
    ]


def test_identifiers_and_serving_order_are_no_attributes():
    text = (
        ",Judge,Sample,Rep,samp_pos,Blinding "
        "code,Comment,Q1_2__Sweet,Sour\n1,7,A,1,2,381,ok,3,4\n2,7,B,1,1,552,,5,-99"
    )
    qda = read_qda(file(text))
    assert qda.attributes == ("Sweet", "Sour")
    np.testing.assert_array_equal(qda.values, [[3, 4], [5, np.nan]])


@pytest.mark.parametrize(
    "text",
    [
        ",Sweet,Sour\n1,2.5,3\n2,4,5\n",
        "Sweet,Sour,\n2.5,3,1\n4,5,2\n",
        ",Sweet,Sour\n(unit),,\n1,2.5,3\n2,4,5",
    ],
)
def test_product_means_under_an_unnamed_column(text):
    qda = read_qda(file(text))
    assert (qda.products, qda.values.tolist()) == (["1", "2"], [[2.5, 3], [4, 5]])


def test_a_numbered_product_column_with_an_unknown_name_is_asked_about():
    text = "Judge,Vin,Sweet\n" + "".join(
        f"J{j},{p},{j + p / 7:.2f}\n" for j in range(4) for p in range(3)
    )
    with pytest.raises(DataError, match=r'columns=\{"product": "Vin"\}'):
        read_qda(file(text))
    assert read_qda(file(text), columns={"product": "Vin"}).attributes == ("Sweet",)


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-03-04", "2024-03-25"),
        ("04/03/2024", "25/03/2024"),
        ("3/4/2024", "3/25/2024"),
        ("4 Mar 2024", "25 March 2024"),
    ],
)
def test_dates_in_any_spelling(dates):
    qda = read_qda(file("Reviewer,Product,Date,Sweet\nR,A,{},1\nR,B,{},2".format(*dates)))
    assert qda.evaluations["date"].tolist() == [pd.Timestamp(2024, 3, 4), pd.Timestamp(2024, 3, 25)]


def test_liking_keeps_descriptors_and_can_be_reversed():
    liking = read_liking(file(TEMPLATES["liking"]), reverse=(1, 9))
    assert list(liking.facts["field"].unique()) == ["Age", "Gender"]
    assert liking.table()["C001"].tolist() == [3, 6, 4]


def test_the_encoding_can_be_chosen():
    source = file(INTERVALS + "J,P,甘味,0,5", encoding="cp932")
    assert read_tds(source, encoding="cp932").attributes == ("甘味",)


def test_a_sheet_is_asked_for_where_two_could_be_meant():
    first, second = (pd.DataFrame({"Product": ["A", "B"], "Sweet": [n, 2.5]}) for n in (1, 7))
    with pytest.raises(DataError, match="sheet="):
        read_qda(workbook(May=first, June=second))
    assert read_qda(workbook(May=first, June=second), sheet="june").values[0, 0] == 7


@pytest.mark.parametrize("kind", TEMPLATES)
def test_each_template_imports_in_one_click(kind):
    opened = open_file(file(TEMPLATES[kind]))
    plan = propose(opened)
    assert (plan.kind, plan.questions) == (kind, ())
    assert "Example A" in read_plan(opened, plan)[0].data.products


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_tds, "", "is empty"),
        (read_tds, CLICKS, "no rows of data"),
        (read_tds, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe", "not .*text"),
        (read_tds, b"PK\x03\x04 cut short", "damaged"),
        (read_tds, CLICKS + "J,P,Sweet,1\nJ,P,Sour,4", "no stop time"),
        (read_tds, CLICKS + "J,P,Sweet,soon\nJ,P,STOP,4", "Row 2, column “Time”: “soon”"),
        (read_tds, CLICKS + "J,P,Sweet,1\n,P,STOP,4", "Row 3, column “Panelist”"),
        (read_tds, CLICKS + "J,P,Sweet,1,5\nJ,P,STOP,4", "Row 2 has more cells"),
        (read_tds, CLICKS + "J,P,Sweet,1\nJ,P,STOP,4\nJ,P,STOP,9", "second start or stop"),
        (read_tds, INTERVALS + "J,P,Sweet,5,2", "before the start"),
        (read_tds, INTERVALS + "J,P,Sweet,0,9\nJ,P,Sour,1,9", "TCATA"),
        (read_tds, "Panelist,Product,0,1,#REF!,3,4\nJ,P,A,A,B,A,A", "“#REF!” stands among times"),
        (read_tds, "Panelist,Product,Attribute,0,1\nJ,P,A,1,2", "should be 0 or 1"),
        (read_tds, TEMPLATES["tl"], "temporal liking, not TDS"),
        (
            read_tds,
            "meta: !!python/object/apply:os.getcwd []\nduration: 3\ndata:\n  A: [1]",
            "file.csv",
        ),
        (read_qda, "Judge,Product,Sweet,Sweet\nJ,A,1,2", "Two columns are headed “Sweet”"),
        (read_qda, "Judge,Product,Rep,Sweet\nJ,A,1,2\nJ,A,1,3", "Row 3.*repeats"),
        (read_qda, "Judge,Product,Sweet\nJ,A,1\nK,A,2\nL,A,high", "Row 4, column “Sweet”: “high”"),
        (read_qda, "Product,Qx,Sweet\nA,1,1.5\nA,2,2\nB,1,3\nB,2,4", "columns="),
        (read_qda, "Judge,Product,Date,Sweet\nJ,A,01/02/2024,1\nJ,B,02/01/2024,1", "day_first"),
        (read_liking, ",1,2\n1,5,6\n2,7,8", "rows or in columns"),
        (
            read_liking,
            "Consumer,Product,Aroma liking,Taste liking\nC,A,1,2",
            "could each be the liking",
        ),
    ],
)
def test_bad_input_names_its_file_and_cause(read, content, cause):
    with pytest.raises(DataError, match=cause) as refusal:
        read(file(content))
    assert str(refusal.value).startswith("file.csv: ")


def test_a_list_of_files_is_refused_with_its_remedy():
    with pytest.raises(tdscore.DataError, match="argument of its own"):
        tdscore.read_files(["a.csv", "b.csv"])
