"""Small simulated tables, each showing one step of reading by structure."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore import DataError, Question
from tdscore.data import KINDS
from tdscore.readers import Corrections, open_file, propose, read_sheet
from tests.making import file


def tastings(n_people=12, **columns):
    """Each person tastes three products. A column is a function of their two numbers."""
    rng = np.random.default_rng(0)
    pairs = list(product(range(n_people), range(3)))
    rows = {"Consumer": [f"C{i}" for i, _ in pairs], "Product": ["ABC"[j] for _, j in pairs]}
    for name, make in columns.items():
        rows[name] = rng.integers(1, 10, len(pairs)) if make is None else [make(*p) for p in pairs]
    return pd.DataFrame(rows)


def read(table, *answers):
    """Read with exactly these answers, in turn."""
    left = list(answers)
    study = tdscore.read_files(file(table), ask=lambda _: left.pop(0))
    assert not left
    return study


@pytest.mark.parametrize("kind", KINDS)
def test_each_template_is_read_as_its_kind_with_no_question(kind):
    assert kind in [source.data.kind for source in read(KINDS[kind].template).sources]


def test_columns_are_placed_by_what_they_depend_on():
    table = tastings(
        Qa=lambda i, _: i % 4,
        Qb=lambda _, j: [2, 5, 5][j],
        Qc=lambda i, j: (i + j) % 3 + 1,
        Qd=lambda i, j: 101 + (37 * i + 311 * j) % 890,
        Qe=None,
        Liking=None,
    )
    plan = propose(open_file(file(table)))
    uses = ["panelist", "product", "descriptor", "factor", "order", "alias", "intensity", "liking"]
    assert (list(plan.uses.values()), plan.questions) == (uses, ())
    information = read(table).information
    assert information.values("product", "Qb").to_dict() == {"A": "2", "B": "5", "C": "5"}
    assert information.values("consumer", "Qa")["C7"] == "3"


def test_the_design_is_stated_and_a_correction_is_followed():
    opened = open_file(file(tastings(Liking=lambda i, _: i % 9 + 1 if i % 2 else _ + 1, Fizz=None)))
    design = "3 products × 12 consumers: liking (1–8)"
    assert read_sheet(opened, "", Corrections()).design == f"{design} and 1 attribute"
    assert read_sheet(opened, "", Corrections().with_use("Fizz", "unused")).design == design


@pytest.mark.parametrize(
    "scale",
    [
        [1, 2, 3, 4, 5],
        [-2, -1, 0, 1, 2],
        ["Much too weak", "Too weak", "Just about right", "Too strong", "Much too strong"],
        ["Not nearly sweet enough", "Not sweet enough", "JAR", "Too sweet", "Far too sweet"],
        ["1 - Much too low", "2 - Too low", "3 - Just right", "4 - Too high", "5 - Much too high"],
    ],
)
def test_jar_is_centred_however_it_is_written(scale):
    jar = tdscore.read_jar(file(tastings(Sweet=lambda i, j: scale[(i + j) % 5])))
    assert jar.values[:, 0].tolist() == [(i + j) % 5 - 2 for i, j in product(range(12), range(3))]


def test_a_jar_scale_with_two_excesses_asks_for_its_low_end():
    table = tastings(Sweetness=lambda i, j: ["Too sour", "Just right", "Too sweet"][(i + j) % 3])
    assert read(table, "Too sour").jar.values[:3, 0].tolist() == [-1, 0, 1]


@pytest.mark.parametrize("marks", [(0, 1), ("No", "Yes"), ("", "x"), ("FALSE", "TRUE")])
def test_ticks_are_read_however_they_are_written(marks):
    table = tastings(Sweet=lambda i, j: marks[(i + j) % 2], Dry=lambda i, j: marks[i * j % 5 > 2])
    expected = [[(i + j) % 2, i * j % 5 > 2] for i, j in product(range(12), range(3))]
    assert read(table).cata.values.tolist() == expected


def test_ticks_joined_in_one_cell():
    lists = ["Sweet, Dry", "Dry", "", "Nutty; sweet", "Dry, Nutty", "Sweet", "Nutty, Dry, Sweet"]
    cata = read(tastings(Terms=lambda i, j: lists[(3 * i + j) % 7])).cata
    assert cata.attributes == ("Dry", "Nutty", "Sweet")
    assert cata.values[:4].tolist() == [[1, 0, 1], [1, 0, 0], [0, 0, 0], [0, 1, 1]]


def test_a_long_table_gives_liking_apart_from_intensities():
    wide = tastings(Liking=None, Sweet=None, Sour=None)
    study = read(wide.melt(["Consumer", "Product"], var_name="Attribute", value_name="Score"))
    assert study.qda.attributes == ("Sweet", "Sour")
    assert study.liking.scores["score"].tolist() == wide["Liking"].tolist()


def test_opposed_likings_ask_which_is_reversed():
    table = tastings(**{"Aroma liking": None})
    table["Taste liking"] = 10 - table["Aroma liking"]
    aroma, taste = read(table, "In Taste liking").datasets.values()
    assert aroma.scores["score"].tolist() == taste.scores["score"].tolist()


@pytest.mark.parametrize("code", [-1, -9, -99, 88, 98, 99, 999])
def test_a_missing_code_is_left_out_with_its_row(code):
    table = tastings(Liking=None, Sweet=None)
    table.loc[4, ["Liking", "Sweet"]] = code
    study = read(table)
    assert (len(study.liking), len(study.qda.ratings)) == (35, 35)
    assert {note.rows for note in study.liking.notes if "Codes" in note.text} == {(6,)}


def test_99_is_a_score_on_a_scale_to_100():
    table = tastings(Sweet=lambda i, j: 99 if i == j == 1 else 3 * i + 7 * j)
    assert tdscore.read_qda(file(table)).values.max() == 99


def test_a_value_far_off_the_scale_is_asked_about():
    table = tastings(Liking=None)
    table.loc[2, "Liking"] = 77
    with pytest.raises(Question, match="Row 4, column “Liking”: 77"):
        tdscore.read_liking(file(table))
    assert len(read(table, "Treat as missing").liking) == 35
    assert read(table, "Keep as it is").liking.scores["score"].max() == 77


def test_attributes_may_be_called_onset_and_duration():
    table = tastings(Onset=None, Duration=None, Sweet=None).rename(columns={"Consumer": "Judge"})
    assert read(table).qda.attributes == ("Onset", "Duration", "Sweet")


def test_a_form_that_repeats_its_headers_names_each_block_in_a_column():
    text = "Name,Sample,Liking,Sample,Liking\nAda,Oak,7,Elm,3\nBen,Elm,4,Oak,8\nCy,Oak,6,Elm,2"
    assert read(text).liking.table().mean(axis=1).to_dict() == {"Elm": 3, "Oak": 7}


def test_a_survey_under_a_header_of_two_rows():
    text = "Consumer,Oak,,Elm,\n,Liking,Sweet,Liking,Sweet\nC1,7,2,3,9\nC2,8,3,4,6\nC3,6,1,2,8"
    study = read(text)
    assert study.liking.table().mean(axis=1).to_dict() == {"Elm": 3, "Oak": 7}
    assert study.qda.attributes == ("Sweet",)


def test_a_bad_cell_of_a_survey_is_refused_under_its_own_header():
    with pytest.raises(DataError, match="Row 3, column “Liking Elm”: “high”"):
        read("Consumer,Liking Oak,Liking Elm\nC1,7,3\nC2,8,high\nC3,6,2")


def test_a_matrix_whose_people_are_blank_is_asked_about():
    with pytest.raises(Question, match="What does this file hold"):
        tdscore.read_files(file("Consumer,Oak,Elm,Fir\n,7,3,4\n,5,4,4\n,6,2,1"))


def test_products_of_a_factorial_design_are_no_survey_where_they_are_known():
    names = ["Red_Dry", "Red_Flat", "White_Dry", "White_Flat"]
    text = f"Consumer,{','.join(names)}\nC1,7,3,5,6\nC2,6,4,5,2\nC3,8,2,7,3"
    assert tdscore.read_liking(file(text), names).products == names


def test_a_role_said_to_be_absent_leaves_its_column_unused():
    qda = tdscore.read_qda(file(tastings(Sweet=None)), columns={"panelist": None})
    assert (qda.people, qda.samples, len(qda)) == ([""], ["A", "B", "C"], 36)


def test_wrong_keywords_are_refused():
    with pytest.raises(DataError, match="time_unit must be one of"):
        tdscore.read_tds(file(KINDS["tds"].template), time_unit="ms")
    with pytest.raises(TypeError, match="reverse"):
        tdscore.read_qda(file(KINDS["qda"].template), reverse=(1, 9))


def test_the_remedy_for_several_likings_works():
    table = tastings(**{"Aroma liking": None, "Taste liking": None})
    with pytest.raises(Question, match=r'columns=\{"score": "Aroma liking"\}'):
        tdscore.read_liking(file(table))
    liking = tdscore.read_liking(file(table), columns={"score": "Taste liking"})
    assert liking.scores["score"].tolist() == table["Taste liking"].tolist()
