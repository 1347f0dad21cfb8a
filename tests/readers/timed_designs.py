"""Random simulated studies over time, written in each layout with other columns mixed in."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import pandas as pd

ATTRIBUTES = ["Sweet", "Sour", "Bitter", "Fruity", "Dry", "Minty", "Creamy", "Smoky"]
PRODUCTS = ["Alder", "Birch", "Cedar", "Elm", "Fir"]
HEADERS = {
    "person": ["Panelist", "Judge", "Assessor", "Subject ID"],
    "product": ["Product", "Sample", "Sample name"],
    "replicate": ["Rep", "Replicate", "Session"],
    "attribute": ["Attribute", "Descriptor"],
    "time": ["Time", "Time (s)", "Seconds"],
    "start": ["Start", "Onset"],
    "stop": ["Stop", "End"],
    "state": ["State", "Checked", "Score", "Value"],
    "liking": ["Liking", "Overall liking"],
    "age": ["Age"],
    "gender": ["Gender"],
    "order": ["Order", "Position"],
    "code": ["Blinding code", "Code"],
}
LAYOUTS = [
    *product(["tds", "tcata"], ["clicks", "intervals", "matrix", "moments"]),
    ("tds", "slices"),
    *product(["tl"], ["clicks", "intervals", "slices"]),
]
KEY = ["product", "person", "replicate"]
LENGTH = 24


@dataclass(frozen=True)
class Design:
    """`spells` has product, person, replicate, value, start and stop."""

    kind: str
    spells: pd.DataFrame
    table: pd.DataFrame


def random_design(seed, nonsense=False):
    rng = np.random.default_rng(seed)
    kind, layout = LAYOUTS[seed % len(LAYOUTS)]
    trials = _trials(rng)
    attributes = ATTRIBUTES[: rng.integers(4, 9)]
    step = 1 if layout in ("matrix", "moments", "slices") else rng.choice([1, 0.1])
    spells = [_spells(rng, kind, attributes, step) for _ in range(len(trials))]
    rows = [
        trial | row
        for trial, own in zip(trials.to_dict("records"), spells, strict=True)
        for row in _WRITERS[layout](kind, own, attributes)
    ]
    table = pd.DataFrame(rows)
    if layout == "slices" and kind == "tl":
        table.insert(len(trials.columns), "attribute", "Liking")
    unused = [name for name in ("age", "gender", "order", "code") if rng.random() < 0.5]
    table = table.drop(columns=unused + ["replicate"] * (trials["replicate"].nunique() == 1))
    if rng.random() < 0.2:
        table = table.sample(frac=1, random_state=seed)
    if rng.random() < 0.5:
        labels = [column for column in table if column in HEADERS]
        table = table[[*rng.permutation(labels), *table.columns.difference(labels, sort=False)]]
    names = {
        column: "".join(rng.choice(list("bkqwzj"), 7)) if nonsense else rng.choice(headers)
        for column, headers in HEADERS.items()
    }
    truth = [
        (*key, *spell)
        for key, own in zip(trials[KEY].to_numpy(), spells, strict=True)
        for spell in own
    ]
    frame = pd.DataFrame(truth, columns=[*KEY, "value", "start", "stop"])
    return Design(kind, frame, table.rename(columns=names))


def _trials(rng):
    products = PRODUCTS[: rng.integers(2, 6)]
    codes = dict(zip(products, rng.choice(np.arange(101, 999), 5, replace=False), strict=False))
    prefix, n_replicates = rng.choice(["J", ""]), rng.integers(1, 3)
    rows = []
    for person in range(1, rng.integers(7, 12)):
        about = {"age": rng.integers(20, 60), "gender": rng.choice(["F", "M"])}
        rows += [
            {"person": f"{prefix}{person}", **about, "replicate": str(replicate + 1)}
            | {"order": order, "product": str(name), "code": codes[name]}
            for replicate in range(n_replicates)
            for order, name in enumerate(rng.permutation(products), 1)
        ]
    return pd.DataFrame(rows)


def _spells(rng, kind, attributes, step):
    moments = np.arange(1, LENGTH, step).round(1)
    if kind == "tcata":
        ticked = rng.choice(attributes, rng.integers(3, 5), replace=False)
        early, late = moments[moments < 10], moments[moments > 12]
        return [(str(name), rng.choice(early), rng.choice(late)) for name in ticked]
    edges = [*np.sort(rng.choice(moments, rng.integers(2, 7), replace=False)), LENGTH]
    values = attributes if kind == "tds" else list(range(1, 10))
    picks = np.cumsum(rng.integers(1, len(values), len(edges))) % len(values)
    return [(values[pick], *span) for pick, span in zip(picks, pairwise(edges), strict=False)]


def _clicks(kind, spells, _):
    if kind == "tl":
        rows = [{"attribute": "Liking", "liking": v, "time": start} for v, start, _ in spells]
    elif kind == "tds":
        rows = [{"attribute": value, "time": start} for value, start, _ in spells]
    else:
        rows = [
            {"attribute": value, "time": time, "state": state}
            for value, start, stop in spells
            for time, state in ((start, 1), (stop, 0))
        ]
    rows.sort(key=lambda row: row["time"])
    return [{"attribute": "START", "time": 0}, *rows, {"attribute": "STOP", "time": LENGTH}]


def _intervals(kind, spells, _):
    name = "liking" if kind == "tl" else "attribute"
    rows = [{name: value, "start": start, "stop": stop} for value, start, stop in spells]
    return sorted(rows, key=lambda row: row["start"])


def _on(spells, time):
    return [value for value, start, stop in spells if start <= time < stop]


def _matrix(_, spells, attributes):
    return [
        {"attribute": name} | {str(t): int(name in _on(spells, t)) for t in range(LENGTH)}
        for name in attributes
    ]


def _moments(_, spells, attributes):
    return [
        {"attribute": name, "time": time, "state": int(name in _on(spells, time))}
        for time in range(LENGTH)
        for name in attributes
    ]


def _slices(_, spells, __):
    return [{str(time): [*_on(spells, time), ""][0] for time in range(LENGTH)}]


_WRITERS = {
    "clicks": _clicks,
    "intervals": _intervals,
    "matrix": _matrix,
    "moments": _moments,
    "slices": _slices,
}
