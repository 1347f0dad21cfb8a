"""Every section gives a result or a clear refusal, on every sort of study."""

from contextlib import suppress
from functools import partial

import pytest

import tdscore
from tdscore import DataError, Study
from tdscore.data import no_progress
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import SECTIONS
from tests.making import SMALL, tds_of

QUICK = {"liking": {"n_networks": 2, "n_resamples": 10}, "synergies": {"n_resamples": 10}}
FIRST_SECTIONS = {
    "tds": {"curves", "differences", "durations", "similarity", "pairwise"},
    "tcata": {"curves", "differences", "durations", "similarity", "pairwise"},
    "tl": {"curves"},
    "qda": {"qda_means", "profile_map", "trusted_profile", "trust", "batches"},
    "liking": {"liking_means", "segments"},
    "cata": {"cata", "cata_map"},
    "jar": {"jar"},
}


@pytest.fixture(scope="module")
def small():
    return tdscore.demo_study(SMALL)


def sections_made(study):
    context, made = Context(study, partial(Memo(), no_progress)), set()
    for key, section in SECTIONS.items():
        if section.is_possible(study) and section.applies(context):
            with suppress(DataError):
                view = section.build(context)
                assert view.finding and "nan" not in view.finding.split(), key
                assert all(figure.spec() for figure in view.figures), key
                made.add(key)
    return made


@pytest.mark.parametrize("kind", FIRST_SECTIONS)
def test_a_single_kind_of_data(small, kind):
    assert sections_made(Study("One kind", **{kind: small.first(kind)})) >= FIRST_SECTIONS[kind]


@pytest.mark.parametrize("thing", ["product", "person", "replicate"])
def test_a_study_with_one_of_something(small, thing):
    kept = {}
    for data in small.datasets.values():
        values = data.units.get(data.PERSON if thing == "person" else thing)
        kept[data.kind] = data if values is None else data.take(values == values[0])
    assert "curves" in sections_made(Study("Thin", **kept, settings=QUICK))


def test_a_study_in_which_nothing_varies():
    assert "similarity" in sections_made(Study("Flat", tds_of(**dict.fromkeys("JKLMNOPQR", "AA"))))
