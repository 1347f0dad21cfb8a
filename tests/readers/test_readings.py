"""Files that analysts brought, and what must be found in each."""

import pandas as pd
import pytest

import tdscore
from tdscore import DataError, Question


def first_choice(question):
    return question.choices[0]


def found_in(data):
    found = {"samples": len(data.samples), "people": len(data.people)}
    found["attributes"] = len(data.attributes)
    details = list(data.frames.values())[-1]
    if "score" in details:
        found["mean"] = details["score"].mean()
    if "duration" in data.units:
        found["duration"] = data.units["duration"].mean()
    return found


def holds(study, row):
    wanted = row[["samples", "people", "attributes", "mean", "duration"]].dropna()
    return any(
        all(abs(found_in(data).get(name, -1) - value) < 1e-3 for name, value in wanted.items())
        for data in study.datasets.values()
        if data.kind in row["kind"].split("|")
    )


def fault_in(path, rows):
    """Say what is wrong with the reading of a file by first choices, or return None."""
    asked, asks = [], rows["asks"].iloc[0]

    def ask(question):
        asked.append(question.text)
        return first_choice(question)

    try:
        study = tdscore.read_files(path, ask=ask)
    except DataError as refusal:
        return None if asks == "must" else f"refused: {refusal}"
    if asks == "must":
        return None if asked else "read with no question"
    if asks == "no" and asked:
        return f"asked {asked}"
    if all(holds(study, row) for _, row in rows.iterrows()):
        return None
    return f"read as { {name: found_in(data) for name, data in study.datasets.items()} }"


def test_first_choices_read_every_listed_file_rightly(reference):
    listed = pd.read_csv(reference / "expected" / "readings.csv")
    faults = {f: fault_in(reference / "data" / f, rows) for f, rows in listed.groupby("file")}
    assert len(faults) >= 60
    assert {name: fault for name, fault in faults.items() if fault} == {}


def test_the_biscuits_become_one_paired_study(reference):
    names = ["biscuits_consumer_test.xlsx", "biscuits_sensory_profile.xlsx"]
    study = tdscore.read_files(*(reference / "data/field" / n for n in names), ask=first_choice)
    assert study.products == [*(f"P{n:02}" for n in range(1, 11)), "POpt"]
    likings = study.of_kind("liking")
    assert list(likings) == ["1stbite_liking", "after_liking", "end_liking 9pt"]
    assert {liking.table().mean(axis=1).idxmax() for liking in likings.values()} == {"P10"}
    assert (len(study.qda.people), len(study.qda.attributes)) == (9, 32)
    assert study.information.values("attribute", "Modality")["Shiny"] == "Aspect"
    assert set(study.information.fields("product")) == {"Protein", "Fiber", "Type", "Weight"}


def test_the_wines_need_one_answer(real):
    with pytest.raises(Question, match="“NR”"):
        tdscore.read_files(real / "wine_liking.csv", real / "wine_qda.csv")
    asked = []
    study = tdscore.read_files(
        real / "wine_liking.csv",
        real / "wine_qda.csv",
        ask=lambda question: asked.append(question) or first_choice(question),
    )
    assert len(asked) == 1
    assert study.qda.describe() == "336 evaluations, 8 products, 14 panelists, 20 attributes"
    assert study.liking.products == study.qda.products
    assert len(study.information.fields("consumer")) == 4


@pytest.mark.parametrize(
    ("pattern", "n_products", "n_consumers"),
    [("cocktail_*", 16, 100), ("apple_*", 5, 108), ("perfume_*", 12, 103)],
)
def test_means_and_liking_need_no_answer(real, pattern, n_products, n_consumers):
    study = tdscore.read_files(*sorted(real.glob(pattern)))
    assert study.qda.products == study.liking.products
    assert (len(study.products), len(study.liking.people)) == (n_products, n_consumers)
