"""Simulated tables that hold no tasting of a kind that tdscore analyses."""

import numpy as np
import pandas as pd

_PRODUCTS = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]


def _crossed(**levels):
    return pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)


def _people(rng):
    return [f"J{n + 1}" for n in range(rng.integers(6, 40))]


def _sorting(rng, products):
    groups = {
        person: pd.factorize(rng.integers(0, rng.integers(2, 8), len(products)))[0] + 1
        for person in _people(rng)
    }
    table = pd.DataFrame(groups, pd.Index(products, name="Product"))
    return (table if rng.random() < 0.5 else table.T.rename_axis(index="Consumer")).reset_index()


def _napping(rng, products):
    places = {
        f"{axis}{n + 1}": rng.uniform(0, top, len(products)).round(1)
        for n in range(len(_people(rng)))
        for axis, top in (("X", 60), ("Y", 40))
    }
    return pd.DataFrame({"Product": products, **places})


def _napping_in_rows(rng, products):
    rows = _crossed(Panelist=_people(rng), Product=products)
    return rows.assign(X=rng.uniform(0, 60, len(rows)).round(1), Y=rng.uniform(0, 40, len(rows)))


def _triangles(rng, products):
    rows = _crossed(Assessor=_people(rng), Sample=products[:3])
    return rows.assign(Correct=rng.integers(0, 2, len(rows)))


def _flash(rng, products):
    words = ["Sweet", "Sour", "Dry", "Thick", "Sharp", "Mild", "Warm", "Fresh", "Dull", "Rich"]
    rows = [
        (person, f"{word} {person.lower()}" if n else word, product, rank + 1)
        for person in _people(rng)[:10]
        for n, word in enumerate(rng.choice(words, 4, replace=False))
        for rank, product in enumerate(rng.permutation(products))
    ]
    return pd.DataFrame(rows, columns=["Panelist", "Attribute", "Product", "Score"])


def _chemistry(rng, products):
    rows = _crossed(Sample=products, Rep=range(1, rng.integers(2, 5)))
    levels = {"pH": 3.5, "Brix": 12, "Hexanal": 0.4, "Ethanol": 5, "Sodium": 300}
    return rows.assign(**{n: rng.lognormal(np.log(m), 0.2, len(rows)) for n, m in levels.items()})


def _sales(rng, products):
    rows = _crossed(Store=["North", "South", "East", "West", "Centre"], Product=products)
    top = rng.choice([9, 90, 9000])
    return rows.assign(**{f"Q{n}": rng.integers(1, top, len(rows)) for n in (1, 2, 3, 4)})


def _marks(rng, _):
    pupils, top = _people(rng), rng.choice([6, 10, 100])
    marks = {name: rng.integers(1, top, len(pupils)) for name in ("Maths", "History", "Art")}
    return pd.DataFrame({"Pupil": pupils, **marks})


def _weather(rng, _):
    days = pd.date_range("2026-01-01", periods=rng.integers(20, 90))
    readings = {name: rng.uniform(0, 15, len(days)).round(1) for name in ("Rain", "Wind", "Sun")}
    return pd.DataFrame({"Date": days, **readings})


TABLES = (
    _sorting,
    _napping,
    _napping_in_rows,
    _triangles,
    _flash,
    _chemistry,
    _sales,
    _marks,
    _weather,
)


def random_table(seed):
    rng = np.random.default_rng(seed)
    return TABLES[seed % len(TABLES)](rng, _PRODUCTS[: rng.integers(6, 11)])
