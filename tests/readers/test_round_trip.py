"""Seeded random studies, written in every layout and in every way, read back equal."""

import csv
from itertools import product

import numpy as np
import pandas as pd
import pytest

import tdscore
from tdscore.data import name_key
from tdscore.readers import open_file, propose
from tests import making
from tests.making import assert_same, file

PRODUCTS = ["007", "1.10", "1.1", "Café crème", "A, B", "NA"]
ATTRIBUTES = ["None", "Sucré", "Sweet; ripe", 'Say "hi"', "Bitter", "Off-note"]


def random_trials(seed):
    """Return TDS and liking on a grid of half seconds, which every layout can hold."""
    rng = np.random.default_rng(seed)
    products = sorted(rng.choice(PRODUCTS, rng.integers(2, 5), replace=False))
    names = product(
        products, [f"0{n}" for n in range(rng.integers(2, 5))], "12"[: rng.integers(1, 3)]
    )
    rows = []
    for name in names:
        edges = np.cumsum(rng.integers(1, 9, 7)) / 2
        values = zip(
            rng.permutation(ATTRIBUTES), rng.permutation(9) + 1.0, edges, edges[1:], strict=False
        )
        rows += [(*name, *value) for value in values]
    frame = pd.DataFrame(
        rows, columns=["Product", "Panelist", "Replicate", "Attribute", "Score", "Start", "Stop"]
    )
    tds = tdscore.read_tds(file(frame.drop(columns="Score")))
    tl = tdscore.read_tl(file(frame.drop(columns="Attribute")))
    assert (tds.products, set(tds.attributes)) == (tdscore.data.in_order(products), set(ATTRIBUTES))
    assert sorted(tds.events["stop"]) == sorted(frame["Stop"])
    assert tl.events["score"].sum() == frame["Score"].sum()
    return tds, tl


@pytest.mark.parametrize("seed", range(2))
def test_every_temporal_layout_reads_back_equal(seed):
    tds, tl = random_trials(seed)
    layouts = [making.as_clicks, making.as_intervals, making.as_slices]
    for data, read, writers in (
        (tds, tdscore.read_tds, [*layouts, making.as_matrix]),
        (tl, tdscore.read_tl, layouts),
    ):
        for write in writers:
            table = write(data).sample(frac=1, random_state=seed)
            assert_same(read(file(table)), data)
            assert_same(read(making.workbook(Data=table)), data)
            assert propose(open_file(file(table))).kind == data.kind
    assert_same(tdscore.read_tds(making.as_tdbear(tds)), tds)


@pytest.mark.parametrize("seed", range(3))
def test_every_static_layout_reads_back_equal(seed):
    rng = np.random.default_rng(seed)
    cells = pd.DataFrame(
        product(PRODUCTS, ["01", "02", "1"], "12", ATTRIBUTES),
        columns=["product", "panelist", "replicate", "attribute"],
    )
    scores = cells.assign(score=rng.integers(0, 100, len(cells)) / 10).sample(
        frac=0.9, random_state=seed
    )
    wide = scores.pivot(
        index=["product", "panelist", "replicate"], columns="attribute", values="score"
    )
    for table in (scores, wide.reset_index()):
        assert set(map(tuple, tdscore.read_qda(file(table)).scores.values)) == set(
            map(tuple, scores.values)
        )

    liking = pd.DataFrame(
        rng.integers(1, 10, (6, 15)) * 1.0, PRODUCTS, [f"00{n}" for n in range(15)]
    )
    long = (
        liking.rename_axis(index="product", columns="consumer")
        .stack()
        .rename("liking")
        .reset_index()
    )
    for text in (long.to_csv(index=False), liking.to_csv(), liking.T.to_csv()):
        read = tdscore.read_liking(file(text), products=PRODUCTS)
        assert set(map(tuple, read.scores.values)) == set(map(tuple, long.values))


def saved(frame, encoding="utf-8", before="", after="", **options):
    return file(before + frame.to_csv(index=False, **options) + after, encoding=encoding)


def padded(frame):
    return frame.map(lambda cell: f" {cell} " if isinstance(cell, str) and cell else cell)


def retyped(change):
    """Spell one row's names another way."""

    def save(frame):
        frame = frame.reset_index(drop=True)
        for column in frame.columns.intersection(["product", "attribute"]):
            frame.loc[1, column] = change(frame.loc[1, column])
        return saved(frame)

    return save


WAYS = {
    "semicolons and decimal commas": lambda f: saved(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: saved(f, decimal=","),
    "tabs": lambda f: saved(f, sep="\t"),
    "pipes": lambda f: saved(f, sep="|"),
    "all quoted": lambda f: saved(f, quoting=csv.QUOTE_ALL),
    "windows": lambda f: saved(f, "cp1252", lineterminator="\r\n"),
    "old mac": lambda f: saved(f, lineterminator="\r"),
    "byte-order mark": lambda f: saved(f, "utf-8-sig"),
    "unicode text": lambda f: saved(f, "utf-16", sep="\t"),
    "title rows": lambda f: saved(f, before="Spring panel\nExported, 3 May\n\n"),
    "separator hint": lambda f: saved(f, before="sep=;\n", sep=";"),
    "empty rows and a footer": lambda f: saved(
        f, lineterminator="\n\n", after=",,\nEnd of export\n"
    ),
    "upper-case headers": lambda f: saved(f.rename(columns=str.upper)),
    "column order": lambda f: saved(f[f.columns[::-1]]),
    "missing as NA": lambda f: saved(f, na_rep="NA"),
    "missing as n/a": lambda f: saved(f, na_rep="n/a"),
    "missing as a dash": lambda f: saved(f, na_rep="–"),
    "stray spaces": lambda f: saved(padded(f)),
    "row numbers": lambda f: file(f.reset_index(drop=True).to_csv()),
    "a name in capitals": retyped(str.upper),
    "a name with a full stop": retyped("{}.".format),
    "a name with a curly quote": retyped(lambda name: name.replace("'", "’")),
}


@pytest.fixture(scope="module")
def tables():
    study = tdscore.demo_study(making.SMALL)
    study = study.changed(edits=tdscore.Edits(product_names={"Brew A": "Café d'été"}))
    tds, tl = random_trials(0)
    qda = making.as_wide(study.qda)
    qda.loc[3, "Sweet"] = np.nan
    liking = study.liking.scores.assign(score=lambda rows: rows["score"].mask(rows.index == 5) / 2)
    return {
        "tds clicks": making.as_clicks(study.tds).sort_values(
            "product", ascending=False, kind="stable"
        ),
        "tds intervals": making.as_intervals(study.tds),
        "tds matrix": making.as_matrix(tds),
        "tl clicks": making.as_clicks(study.tl),
        "tl intervals": making.as_intervals(tl),
        "qda wide": qda,
        "qda long": study.qda.scores,
        "liking long": liking,
        "liking matrix": making.as_liking_matrix(study.liking),
    }


def content(data):
    """Every row of the data with its names, in no order and no particular spelling."""
    details = list(data.frames.values())[-1]
    rows = (
        details.join(data.units[data.KEY], on=data.LINK).drop(columns=data.LINK)
        if data.LINK
        else data.units
    )
    spelled = rows.fillna(-1).map(lambda cell: name_key(cell) if isinstance(cell, str) else cell)
    return data.describe(), sorted(map(tuple, spelled.values))


def read_as(name, source):
    return content(getattr(tdscore, f"read_{name.split()[0]}")(source))


@pytest.fixture(scope="module")
def clean(tables):
    return {name: read_as(name, file(table)) for name, table in tables.items()}


@pytest.mark.parametrize("way", WAYS)
def test_a_file_saved_another_way_gives_the_same_data(tables, clean, way):
    # The ways take turns with the tables, which all pass through one parser of cells.
    for name, table in list(tables.items())[list(WAYS).index(way) % 3 :: 3]:
        assert read_as(name, WAYS[way](table)) == clean[name], name
