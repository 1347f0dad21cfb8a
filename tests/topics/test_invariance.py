"""No claim turns on the order of rows and columns, or on what anything is called."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tdscore
from benchmarks.calibration.panels import Panel
from tdscore.data import DataError, Edits, Fact, Source, Study
from tdscore.data.information import POSITION
from tdscore.topics.catalogue import SECTIONS
from tests.making import SMALL, context_of

QUICK = {
    "liking": {"n_networks": 2, "n_resamples": 10},
    "synergies": {"n_resamples": 10},
    "prefmap": {"n_boot": 20},
}
NAMED = ("product", "panelist", "consumer", "batch", "attribute")


def new_names(study, rng):
    """Give everything a name that sorts elsewhere. The ideal has to stay the ideal."""
    old = {name for data in study.datasets.values() for name in data.attributes}
    for data in study.datasets.values():
        old |= {name for column in NAMED for name in data.units.get(column, ()) if name}
    old = sorted(old - {"Ideal"})
    return dict(zip(old, (f"N{number:04}" for number in rng.permutation(len(old))), strict=True))


def scrambled(study, names, rng):
    sources = []
    for title, data in study.datasets.items():
        for column in NAMED:
            data = data.relabel(column, names)
        data = data.at(rng.permutation(len(data)))
        attributes = tuple(rng.permutation(data.attributes).tolist())
        sources.append(Source(title, replace(data, attributes=attributes, first=()), dataset=title))
    facts = [
        Fact(about, names.get(name, name), field, value)
        for about, name, field, value in study.information.facts.to_numpy()
        if field != POSITION
    ]
    return Study("Scrambled", sources=sources, edits=Edits(facts=tuple(facts)), settings=QUICK)


@pytest.fixture(scope="module", params=["demo", "conditions"])
def twins(request):
    rng = np.random.default_rng(7)
    if request.param == "demo":
        study = tdscore.demo_study(replace(SMALL, n_reviewers=12, n_consumers=60, n_panelists=12))
    else:
        study = Panel(n_conditions=2, spread=0.5, fading=1).study(0)
    names = new_names(study, rng)
    study = study.changed(settings=QUICK)
    return context_of(study), context_of(scrambled(study, names, rng)), names


def renamed(value, names):
    """Rename each part of a key, or of a setting such as "J01/2"."""
    if not isinstance(value, str):
        return value
    parts = (re.match(r"(.*?)( \(.*\))?$", part).groups("") for part in value.split("/"))
    return "/".join(names.get(name, name) + condition for name, condition in parts)


def sizes(view, names=None):
    """A pair is the same pair in either order."""
    keys = (renamed(claim.key, names) if names else claim.key for claim in view.claims)
    parts = ("/".join(sorted(key.split("/"))) for key in keys)
    return pd.Series([abs(claim.size or 0) for claim in view.claims], list(parts)).sort_index()


@pytest.mark.parametrize("key", SECTIONS)
def test_no_claim_changes(twins, key):
    before, after, names = twins
    section = SECTIONS[key]
    try:
        _, settings = section.prepared(before)
        view = section.build(before)
    except DataError:
        with pytest.raises(DataError):
            section.build(after)
        return
    controls = settings.controls()
    chosen = {n: renamed(getattr(settings, n), names) for n in section.reads if controls[n].names}
    twin = section.build(after, **chosen)
    pd.testing.assert_series_equal(sizes(twin), sizes(view, names), atol=1e-3)
    assert twin.outcome.kind == view.outcome.kind


@pytest.mark.parametrize("holdout", ["product", "panelists"])
def test_the_liking_models_give_the_same_numbers(holdout):
    rng, study = np.random.default_rng(3), tdscore.demo_study(SMALL)
    twin = scrambled(study, new_names(study, rng), rng)
    options = {"n_networks": 2, "n_resamples": 10, "n_splits": 2}
    first, second = (
        tdscore.compare_liking_models(own.tds, own.tl, holdout, **options) for own in (study, twin)
    )
    pd.testing.assert_frame_equal(first.summary, second.summary, atol=1e-3)


def test_means_that_tie_print_alike_in_any_order():
    rng = np.random.default_rng(0)
    scores = {"A": [7] * 7 + [8], "B": [6, 8] * 3 + [7, 8], "C": [2, 3] * 4}
    rows = [(name, f"C{n}", score) for name, own in scores.items() for n, score in enumerate(own)]
    liking = tdscore.LikingScores(pd.DataFrame(rows, columns=["product", "consumer", "score"]))
    for _ in range(20):
        means = tdscore.liking_means(liking.at(rng.permutation(len(rows)))).means
        assert means["liking"].tolist() == [7.125, 7.125, 2.5]
