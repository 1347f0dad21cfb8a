"""Small studies typed by hand or simulated, and files of them in every layout."""

import io
from functools import partial

import numpy as np
import pandas as pd
import yaml

import tdscore
from tdscore.data import KINDS, TRIAL_KEY, Fact, no_progress
from tdscore.demo import Design
from tdscore.readers import open_file, propose, read_plan
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import SECTIONS

TEMPLATES = {
    key: kind.template for key, kind in KINDS.items() if key in ("tds", "tl", "qda", "liking")
}
SMALL = Design(
    n_products=6,
    n_attributes=5,
    n_panelists=8,
    n_reviewers=9,
    n_batches=2,
    n_consumers=24,
    simultaneous=True,
)
AWKWARD_NAMES = ["=1+1", "</script><b>x</b>", "![a](b)", "甘味"]


def file(content, name="file.csv", encoding="utf-8"):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode(encoding))
    stream.name = name
    return stream


def workbook(**sheets):
    output = io.BytesIO()
    with pd.ExcelWriter(output, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return file(output.getvalue(), "file.xlsx")


def tds_of(**trials):
    """Each trial is a string with a letter a second, and "." for nothing selected."""
    rows = [(name, "P", *(letter.strip(".") for letter in text)) for name, text in trials.items()]
    seconds = range(max(map(len, trials.values())))
    return tdscore.read_tds(
        file(pd.DataFrame(rows, columns=["Panelist", "Product", *seconds])), fixed_length=True
    )


def qda_of(rows, columns):
    return tdscore.read_qda(file(pd.DataFrame(rows, columns=columns.split())))


def with_awkward_names(study):
    """Give the first attributes and products, and a panelist, names that look like code."""
    edits = tdscore.Edits(
        product_names=dict(
            zip(study.products, (f"{name} p" for name in AWKWARD_NAMES), strict=False)
        ),
        attribute_names=dict(zip(study.attributes, AWKWARD_NAMES, strict=False)),
    )
    return study.changed(edits=edits)


def as_intervals(data):
    rows = data.events.join(data.trials, on="trial")
    return rows.drop(columns=["trial", "duration"])


def as_clicks(data):
    rows = as_intervals(data).drop(columns="stop").rename(columns={"start": "time"})
    if "score" in rows:
        rows["attribute"] = "Liking"
    who = data.trials[TRIAL_KEY]
    ends = [
        who.assign(attribute="START", time=0.0),
        who.assign(attribute="STOP", time=data.trials["duration"]),
    ]
    return pd.concat([ends[0], rows, ends[1]]).sort_values([*TRIAL_KEY, "time"], kind="stable")


def as_slices(data, step=0.5):
    times = np.arange(0, data.trials["duration"].max(), step)
    cells = np.full((len(data), len(times)), "", dtype=object)
    for trial, value, start, stop in data.events.itertuples(index=False):
        cells[trial, (times >= start) & (times < stop)] = value
    return data.trials[TRIAL_KEY].join(pd.DataFrame(cells, columns=[f"{time:g}" for time in times]))


def as_matrix(tds):
    slices = as_slices(tds).set_index(TRIAL_KEY).rename(columns="time_{}s".format)
    rows = pd.concat({name: (slices == name) * 1 for name in tds.attributes}, names=["attribute"])
    return rows.reset_index()


def as_tdbear(tds):
    documents = [
        {
            "meta": {
                "ASSESSOR": [row.panelist],
                "COUNT": [row.replicate],
                "PRODUCT": [row.product],
            },
            "duration": row.duration,
            "data": {
                name: own["start"][own["attribute"] == name].tolist() for name in tds.attributes
            },
        }
        for row, (_, own) in zip(tds.trials.itertuples(), tds.events.groupby("trial"), strict=True)
    ]
    return file(yaml.safe_dump_all(documents, allow_unicode=True), "trials.yml")


def as_wide(qda):
    about = qda.evaluations.dropna(axis=1, how="all")
    return about.join(pd.DataFrame(qda.values, columns=qda.attributes))


def as_liking_matrix(liking):
    return liking.table().T.rename_axis("consumer").reset_index()


def write_files(study, folder):
    """Save each kind of data as an analyst's CSV, and return the paths by kind."""
    writers = {"tds": as_clicks, "tl": as_clicks, "qda": as_wide, "liking": as_liking_matrix}
    paths = {kind: folder / f"simulated_{kind}.csv" for kind in writers if study.first(kind)}
    for kind, path in paths.items():
        writers[kind](study.first(kind)).to_csv(path, index=False)
    return paths


def assert_same(first, second):
    assert first.attributes == second.attributes
    for name, frame in first.frames.items():
        pd.testing.assert_frame_equal(frame, second.frames[name])


def with_everything(folder):
    """Return a simulated study read from files, with every kind of edit and setting."""
    paths = write_files(tdscore.demo_study(SMALL), folder).values()
    edits = tdscore.Edits(
        (
            tdscore.Exclusion("trial", "J02", "Coughed", "tds", "Brew B", "1"),
            tdscore.Exclusion("consumer", "C03"),
        ),
        {"Brew A": "Café"},
        {"Sweet": "Sucré"},
        {"TDS": ("Smoky",)},
        (Fact("product", "Brew B", "Origin", "Kenya"),),
    )
    settings = {"liking": {"seed": 7}, "outliers": {"n_intervals": 12, "weights": {"Sour": 2.5}}}
    sources = [s for opened in map(open_file, paths) for s in read_plan(opened, propose(opened))]
    return tdscore.Study("Simulated", sources=sources, edits=edits, settings=settings)


def assert_same_study(first, second):
    assert (first.name, first.edits, first.settings) == (second.name, second.edits, second.settings)
    for one, other in zip(first.sources, second.sources, strict=True):
        for field in ("name", "sha256", "mapping", "on_duplicate", "dataset", "occasion"):
            assert getattr(one, field) == getattr(other, field)
        assert one.data.notes == other.data.notes
        assert one.data.facts.to_numpy().tolist() == other.data.facts.to_numpy().tolist()
        assert_same(one.data, other.data)


def as_sips(data):
    """Turn the replicates into conditions."""
    return data.with_units(condition=data.trials["replicate"], replicate="1")


def context_of(study):
    return Context(study, partial(Memo(), no_progress))


def view_of(study, key, **settings):
    """Build a section as its page would, with some settings changed."""
    return SECTIONS[key].build(context_of(study), **settings)
