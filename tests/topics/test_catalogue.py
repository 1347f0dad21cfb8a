"""What follows from declaring a section or a setting once."""

import io
import sys
import zipfile
from dataclasses import replace
from functools import partial

import pytest

import tdscore
from benchmarks.calibration.panels import Panel
from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.calibration.reviews import Reviews
from tdscore import Exclusion, Study
from tdscore.data import Source, editing, no_progress
from tdscore.report.writing import FORMATS, make_report
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics import catalogue, curves
from tdscore.topics.catalogue import SECTIONS, TOPICS, with_settings_following
from tdscore.topics.layout import PAGES
from tests.making import SMALL, tds_of
from tests.pages.driving import Dashboard

TOY = """
from tdscore.charts.figure import Figure, source
from tdscore.data import described
from tdscore.sections import View
from tdscore.topics.curves.sections import TOPIC

@TOPIC.section("toy", "Trial lengths", needs=["tds"], settings=["product"])
def toy(context, settings):
    trials = context.tds.of_samples([settings.product]).trials
    chart = source("trials").mark_tick().encode(x="duration:Q")
    figure = Figure("Lengths", chart, {"trials": trials}, f"n = {len(trials)}")
    outcome = described(f"A toy finding on {settings.product}.")
    return View(outcome, "None.", (), lambda: [figure], {})
"""
RELEASED_SECTIONS = """curves differences bands durations trajectories transitions drivers behaviour
outliers similarity trial before_and_after resolutions pairwise trusted_profile trust review classes
reviewers batches performance prediction validation sensitivity what_if synergies synergy_counts
synergy_scores synergy_qda synergy_prediction liking_means qda_means sensory_map prefmap quantiles
arrows consumer contour segments"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (tmp_path / "toy_sections.py").write_text(TOY)
    monkeypatch.setattr(curves, "__path__", [*curves.__path__, str(tmp_path)])
    catalogue.load_topic("curves")
    monkeypatch.setitem(SECTIONS, "toy", catalogue.sections_of(TOPICS.values())["toy"])
    monkeypatch.setitem(PAGES["curves"].tabs[2].names, "toy", [])
    yield
    del TOPICS["curves"].sections["toy"], sys.modules["tdscore.topics.curves.toy_sections"]


def test_one_new_module_makes_a_section_of_a_tab_and_of_every_report(toy):
    study = Study("s", tds_of(J="AB", K="BA"))
    dashboard = Dashboard(study)
    dashboard.go("curves", "Durations")
    assert "A toy finding on P." in dashboard.words
    assert "Lengths" in dashboard.words
    for format in FORMATS:
        content = make_report(study, format, ["toy"])
        if format != "html":
            with zipfile.ZipFile(io.BytesIO(content)) as parts:
                content = b"".join(map(parts.read, parts.namelist()))
        assert b"A toy finding on P." in content


def test_released_section_names_and_addresses_stand():
    assert set(RELEASED_SECTIONS.split()) <= set(tdscore.report.sections.SECTIONS)
    assert {"curves", "outliers", "trust", "liking", "synergies", "prefmap"} <= set(PAGES)


@pytest.fixture(scope="module")
def context():
    study = tdscore.demo_study(replace(SMALL, n_reviewers=12))
    study = study.changed(settings={"liking": {"n_networks": 2}})
    study = editing.exclude(study, Exclusion("trial", "J02", "", "tds", "Brew A", "1"))
    return Context(study, partial(Memo(), no_progress))


@pytest.mark.parametrize("key", SECTIONS)
def test_a_section_declares_every_setting_that_it_reads(context, key, monkeypatch):
    section, read = SECTIONS[key], set()
    if key in TOPICS["consumers"].sections:
        context = Context(Questionnaire(n_consumers=30).study(0), context.run)
    if key == "quality":
        context = Context(Reviews(n_people=30, has_experience=True).study(0), context.run)
    if key == "qda_conditions":
        context = Context(Panel(n_conditions=2).study(0), context.run)
    context, settings = section.prepared(context)

    def recording(self, name):
        if sys._getframe(1).f_globals["__name__"].startswith("tdscore.topics"):
            read.add(name)
        return object.__getattribute__(self, name)

    monkeypatch.setattr(section.settings, "__getattribute__", recording, raising=False)
    assert section.view(context, settings).figures
    assert read & section.settings.controls().keys() <= set(section.reads)


def test_settings_follow_a_renaming(demo):
    chosen = {"outliers": {"product": "Brew B", "weights": {"Sweet": 3}}}
    study = demo.changed(settings=chosen)
    for column, names in {"attribute": {"Sweet": "Sugary"}, "product": {"Brew B": "Mocha"}}.items():
        study = with_settings_following(study, editing.rename(study, column, names))
    assert study.settings == {"outliers": {"product": "Mocha", "weights": {"Sugary": 3}}}


def test_a_page_offers_each_data_set_that_fits():
    flavour, texture = tds_of(J="AAB", K="AAB"), tds_of(J="CCD", K="CCD")
    dashboard = Dashboard(Study("s", sources=[Source("f", flavour), Source("texture", texture)]))
    dashboard.go("curves", "Sequence")
    assert "A" in dashboard.table("Transitions").to_numpy()
    dashboard.set("TDS or TCATA data", "TDS: texture")
    assert "C" in dashboard.table("Transitions").to_numpy()
    assert dashboard.visit.store.settings(dashboard.visit.entry.id)["curves"] == {
        "datasets": {"tds|tcata": "TDS: texture"}
    }


def test_a_setting_that_the_data_cannot_serve_keeps_its_control(demo):
    means = demo.qda.take(~demo.qda.evaluations["product"].duplicated()).with_units(panelist="")
    dashboard = Dashboard(Study("Means", qda=means, liking=demo.liking))
    dashboard.go("prefmap")
    dashboard.set("Weight the QDA means by trust", True)
    assert dashboard.app.main.warning and not dashboard.charts
    dashboard.set("Weight the QDA means by trust", False)
    assert dashboard.charts


def test_excluding_a_reviewer_keeps_the_liking_models(context):
    shelf = {}
    for study in (context.study, editing.exclude(context.study, Exclusion("panelist", "R01"))):
        known = set(shelf)
        SECTIONS["prediction"].build(Context(study, partial(Memo(shelf), no_progress)))
    assert any(key.startswith("fit_reservoir") for key in known)
    assert set(shelf) == known


def test_a_result_records_the_arguments_of_its_call(demo):
    curves = tdscore.dominance_curves(demo.tds, "seconds", products=["Brew A"], alpha=0.1)
    recorded = tdscore.dominance_bands(curves).settings
    assert (recorded["time"], recorded["products"], recorded["alpha"]) == (
        "seconds",
        ["Brew A"],
        0.1,
    )


def test_conditions_of_scores_never_merge(demo):
    served = demo.qda.evaluations["replicate"].map(lambda n: "cold" if n in "12" else "warm")
    means = tdscore.qda_means(demo.qda.with_units(condition=served)).means
    assert list(means["product"].unique()[:2]) == ["Brew A (cold)", "Brew A (warm)"]


def test_a_key_cannot_be_used_twice():
    with pytest.raises(ValueError, match="Two sections have the key bands"):
        TOPICS["curves"].section("bands", "Again")
    other = replace(TOPICS["trust"], sections={"bands": SECTIONS["trust"]})
    with pytest.raises(ValueError, match="Two sections have the key bands"):
        catalogue.sections_of([TOPICS["curves"], other])


def test_no_two_sections_share_a_rank():
    ranks = [("overview", s.asked.rank) for s in SECTIONS.values() if s.asked]
    ranks += [place for section in SECTIONS.values() for place in section.ranks.items()]
    assert len(set(ranks)) == len(ranks)
    assert {reader for reader, _ in ranks} == {"overview", "director", "panel"}
