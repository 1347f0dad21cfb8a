"""Files of many shapes: each is read rightly by its first choices, or refused by name."""

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore import DataError, Question
from tdscore.readers import Corrections, Upload, chosen_sources, open_file, read_uploads
from tests.making import file, workbook
from tests.readers.test_habits import as_typed, first, scores_by_tasting, tastings
from tests.readers.test_readings import holds

REFUSALS = {
    "sorting": "free sorting",
    "napping": "napping",
    "discrimination": "discrimination test",
    "flash profile": "flash profile",
}


def fault_in(path, rows):
    kind = rows["kind"].iloc[0]
    try:
        study = tdscore.read_files(path, ask=first)
    except DataError as refusal:
        return None if kind in REFUSALS and REFUSALS[kind] in str(refusal) else str(refusal)
    if kind == "information":
        return None if not study.datasets and study.information.fields("product") else "scores"
    if kind == "several tables":
        rows = rows.assign(kind="liking", samples=8, people=5)
    rows = rows.assign(mean=np.nan, duration=np.nan)
    return None if all(holds(study, row) for _, row in rows.iterrows()) else "misread"


def test_first_choices_read_every_shape_rightly(reference):
    listed = pd.read_csv(reference / "expected" / "shapes.csv")
    faults = {f: fault_in(reference / "data" / f, rows) for f, rows in listed.groupby("file")}
    assert len(faults) >= 36
    assert {name: fault for name, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("name", ["shapes/compusense_bookkeeping.csv", "field/rye_compusense.xlsx"])
def test_compusense_needs_no_question_and_gives_no_descriptor(reference, name):
    assert not tdscore.read_files(reference / "data" / name).information.fields("consumer")


def test_a_dose_is_no_attribute_and_purchase_intent_is_no_intensity(reference):
    recipes = tdscore.read_files(reference / "data/projects/recipes_qda.xlsx")
    assert recipes.information.fields("product") == ["Sugar", "Acid"]
    sugar = tdscore.read_files(reference / "data/projects/sugar_consumer.xlsx")
    assert list(sugar.of_kind("liking")) == ["Overall liking", "Purchase intent"]
    assert sugar.qda is None


def test_a_western_file_with_one_accent_is_not_cyrillic(reference):
    assert (
        "Opéra"
        in tdscore.read_qda(reference / "data/shapes/one_accent_latin1.csv", layout="wide").products
    )


@pytest.mark.parametrize("header", ["Lot", "Sip", "Unacceptable", "Date", "Batch", "Session"])
def test_decimals_are_an_attribute_whatever_their_header(header):
    table = tastings(["Sweet", "Sour"], 9)
    table[header] = np.random.default_rng(1).uniform(0, 9, len(table)).round(1)
    assert scores_by_tasting(tdscore.read_files(file(table)).qda) == as_typed(table)


def form(n=40):
    rng = np.random.default_rng(0)
    stamps = 44474 + np.sort(rng.random(n))
    table = pd.DataFrame({"Cas": stamps, "Produkt": "Jogurt", "Maker": np.resize(list("ABCD"), n)})
    return table.assign(**{name: rng.integers(1, 10, n) for name in ("vona", "chut", "textura")})


@pytest.mark.parametrize("spelling", ["Jogurt", "JOGURT", "Jogrt"])
def test_one_cell_changes_no_role_and_serial_stamps_are_no_scores(spelling):
    table = form()
    table.loc[7, "Produkt"] = spelling
    qda = tdscore.read_files(file(table), ask=first).qda
    assert (qda.products, qda.attributes) == (list("ABCD"), ("vona", "chut", "textura"))


def test_jar_words_are_read_in_a_long_table_and_when_all_agree():
    table = tastings(["Liking"], 9, "Consumer")
    table["Sweetness"] = np.resize(["Too little", "Just right", "Too much"], len(table))
    table = table.assign(Thickness="Just right", Salt="Too much")
    long = table.melt(["Consumer", "Product"], var_name="Attribute", value_name="Score")
    for own in (table, long):
        means = tdscore.read_files(file(own)).jar.scores.groupby("attribute")["score"].mean()
        assert means.to_dict() == {"Salt": 1, "Sweetness": 0, "Thickness": 0}


@pytest.mark.parametrize(
    ("header", "times", "names"),
    [
        ("Week", [0, 4, 12], ["Week 0", "Week 4", "Week 12"]),
        ("Day", [0, 7, 14], ["Day 0", "Day 7", "Day 14"]),
        ("Months", [0.5, 1, 1.5], ["Months 0.5", "Months 1", "Months 1.5"]),
        ("Date", ["2026-01-05", "2026-03-02", "2026-05-04"], None),
    ],
)
def test_times_between_tastings_are_conditions_with_their_name(header, times, names):
    table = tastings(["Sweet", "Sour"], 5)
    stored = pd.concat(
        table.assign(Sour=table["Sour"] + 2.5 * n, **{header: time}) for n, time in enumerate(times)
    )
    qda = tdscore.read_files(file(stored), ask=first).qda
    assert qda.samples[:3] == [f"Ash ({name})" for name in names or times]


def in_three_parts():
    table = tastings(["Sweet", "Sour"], 9)
    both = pd.concat([table.assign(Rep="a"), table.assign(Rep="b", Sweet=1)])
    wide = both.set_index(["Product", "Rep", "Judge"]).unstack(["Rep", "Judge"])
    wide.columns = ["_".join(parts) for parts in wide.columns]
    return both, wide.reset_index()


def test_the_analyst_can_say_what_the_parts_of_a_name_are():
    both, wide = in_three_parts()
    qda = tdscore.read_qda(file(wide), parts=("attribute", "replicate", "panelist"))
    found = qda.scores.set_index(["panelist", "product", "replicate", "attribute"])["score"]
    assert found.to_dict() == both.set_index(["Judge", "Product", "Rep"]).stack().to_dict()
    with pytest.raises(DataError, match="name of 4 parts"):
        tdscore.read_qda(file(wide), parts=("attribute", "replicate", "panelist", "unused"))


def test_a_part_may_be_the_moment_of_a_tasting():
    ticks = {
        f"{a}_{t}": [int(t in on)]
        for a, on in (("Sweet", (1, 2)), ("Dry", (2, 3)))
        for t in range(5)
    }
    table = pd.DataFrame({"Judge": ["J"], "Product": ["P"], **ticks})
    said = Corrections("tcata", parts=("attribute", "time"))
    [source] = chosen_sources(
        read_uploads([Upload(open_file(file(table)), corrections={"": said})])
    )
    assert source.data.events.to_numpy().tolist() == [[0, "Sweet", 1, 3], [0, "Dry", 2, 4]]


def test_the_question_offers_whole_readings_with_their_rows_and_something_else():
    with pytest.raises(Question) as raised:
        tdscore.read_files(file(form()))
    question = raised.value
    assert (question.key, question.choices[-1]) == ("reading", "Something else")
    assert "4 products (“Maker”)" in question.choices[0]
    assert question.previews[question.choices[0]]["Product"].tolist() == list("ABCD")
    with pytest.raises(DataError, match="parts="):
        tdscore.read_files(file(form()), ask=lambda question: question.choices[-1])


def test_an_answer_is_remembered_for_a_file_of_another_size(tmp_path):
    def never(question):
        assert question.key != "reading"
        return first(question)

    tdscore.save_study(tdscore.read_files(file(form()), ask=first), tmp_path / "lab.tdscore")
    later = form(30).assign(Maker=np.resize(list("EFG"), 30))
    assert len(tdscore.read_files(tmp_path / "lab.tdscore", file(later), ask=never).products) == 7


def test_a_sheet_or_a_captioned_block_may_be_one_judge():
    table = tastings(["Sweet", "Sour"], 9)
    each = {name: own.drop(columns="Judge") for name, own in table.groupby("Judge")}
    blocks = "\n".join(f"{name}\n{own.to_csv(index=False)}" for name, own in each.items())
    for source in (workbook(**each), file(blocks)):
        assert scores_by_tasting(tdscore.read_files(source, ask=first).qda) == as_typed(table)


def tasted(**columns):
    table = tastings([], 9, n_people=10)
    return table.assign(**{name: np.resize(own, len(table)) for name, own in columns.items()})


DECIMALS = np.random.default_rng(2).uniform(0, 9, (3, 40)).round(1)


@pytest.mark.parametrize(
    "table",
    [
        tasted(Horizontal=DECIMALS[0], Vertical=DECIMALS[1]),
        tasted(Pile=[1, 2, 1, 3, 1, 1, 2]),
        tasted(Sweet=[1, 2, 3, 4, 4, 2, 1, 3], Sour=[2, 1, 4, 3, 3, 4, 2, 1]),
        tasted(Units=[1, 5, 3], Returns=[2, 3, 1, 1, 4], Tax=[7, 1, 2, 2, 3, 5, 4]).rename(
            columns={"Judge": "User"}
        ),
    ],
)
def test_named_people_and_products_do_not_make_a_tasting(table):
    with pytest.raises(Question, match="What does this file hold"):
        tdscore.read_files(file(table))


def test_a_coarse_column_among_decimals_is_asked_about():
    table = tasted(Glass=[1, 2, 2, 1, 2, 2, 2], Sweet=DECIMALS[0], Sour=DECIMALS[1])
    assert tdscore.read_files(file(table), ask=first).qda.attributes == ("Sweet", "Sour")


def test_a_comma_is_part_of_a_term_where_semicolons_join_them():
    ticks = ["Sweet, like honey;Dry", "Dry", "Dry;Sour", "Sour", "Sour;Sweet, like honey"]
    cata = tdscore.read_cata(file(tasted(Words=ticks)))
    assert cata.attributes == ("Dry", "Sour", "Sweet, like honey")


def test_blanks_of_rate_all_that_apply_can_be_absent():
    table = tasted(Sweet=[1, np.nan, 3], Sour=[np.nan, 2, 1, np.nan, 3, 3, 1])
    qda = tdscore.read_files(file(table), ask=first).qda
    answered = table.dropna(subset=["Sweet", "Sour"], how="all")
    assert scores_by_tasting(qda) == as_typed(answered.fillna(0))


def test_judges_may_be_the_columns_of_a_table_of_attributes():
    table = tastings(["Sweet", "Sour"], 9)
    stacked = table.set_index(["Product", "Judge"]).rename_axis(columns="Attribute").stack()
    turned = stacked.unstack("Judge").assign(Mean=lambda own: own.mean(axis=1)).reset_index()
    assert scores_by_tasting(tdscore.read_files(file(turned), ask=first).qda) == as_typed(table)


def test_read_liking_passes_over_purchase_intent():
    table = tastings(["Purchase intent", "Liking"], 9, "Consumer")
    assert tdscore.read_liking(file(table)).scores["score"].tolist() == table["Liking"].tolist()


def test_a_sheet_of_means_among_the_judges_sheets_is_no_judge():
    table = tastings(["Sweet", "Sour"], 9)
    each = {name: own.drop(columns="Judge") for name, own in table.groupby("Judge")}
    means = table.groupby("Product", as_index=False)[["Sweet", "Sour"]].mean()
    study = tdscore.read_files(workbook(**each, Summary=means), ask=first)
    assert scores_by_tasting(study.qda) == as_typed(table)


@pytest.mark.parametrize("text", [",,\n,,", "Judge,Product,Sweet\n,,3\n,,4", "Judge,,A,B\nJ,,1,2"])
def test_columns_that_name_nobody_raise_nothing_but_a_refusal(text):
    with pytest.raises(DataError):
        tdscore.read_qda(file(text), columns={"panelist": "Judge", "product": "Product"})


@pytest.mark.parametrize("seed", range(5))
def test_sorting_is_not_liking_though_its_first_products_look_like_descriptors(seed):
    rng = np.random.default_rng(seed)
    groups = [pd.factorize(rng.integers(4, size=8))[0] + 1 for _ in range(24)]
    table = pd.DataFrame([*groups, [1, 1, 2, 3, 4, 5, 6, 7]], columns=list("KMPRSTVW"))
    table.columns = [f"{letter}ola" for letter in table.columns]
    table.insert(0, "Consumer", [f"C{n}" for n in range(25)])
    with pytest.raises(tdscore.Question) as question:
        tdscore.read_files(file(table))
    assert question.value.key == "reading" and "sorting" in question.value.choices[0]
