from functools import partial
from itertools import combinations

import pytest

import tdscore
from tdscore.data import Source, editing, no_progress
from tdscore.data.study_file import load_study, save_study
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.overview import summarise
from tdscore.report.content import gather
from tdscore.report.outline import as_reported
from tdscore.report.sections import SECTIONS, usual
from tdscore.report.settings import ReportSettings, basis_of, kept_view, with_view
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import with_settings_following
from tests.pages.driving import Dashboard
from tests.report.reporting import with_report

DESIGN = Design(n_products=3, n_attributes=3, n_panelists=6)
TDS = simulate_tds(DESIGN)
A, B, C = TDS.products
MEMO = Memo()


def report_of(study, sections=None):
    return gather(study, sections, MEMO, no_progress)


def with_only(study, *keys):
    return with_report(study, preset="panel", removed=list(SECTIONS), sections=keys)


@pytest.fixture
def study():
    return tdscore.Study("s", TDS)


@pytest.fixture
def with_pair(study):
    """The pair C and A was added at the level 0.01."""
    section, context = SECTIONS["differences"], Context(study, partial(MEMO, no_progress))
    view = kept_view(section, *section.prepared(context, product=C, other=A, alpha=0.01))
    added = with_view(ReportSettings(), view)
    return with_report(with_only(study, "durations"), added=added, basis=basis_of(study))


def test_a_section_repeats_over_each_pair_once_whatever_was_viewed(study):
    viewed = study.changed(settings={"curves": {"product": C, "other": B}})
    subjects = [part.subject for part in report_of(with_only(viewed, "differences")).parts]
    pairs = [subject for subject in subjects if subject.split(" against ")[1] in TDS.products]
    assert pairs == [f"{one} against {other}" for one, other in combinations(TDS.products, 2)]


def test_a_named_section_takes_its_pages_settings(study):
    viewed = study.changed(settings={"curves": {"product": C, "other": B}})
    [part] = report_of(viewed, ["differences"]).parts
    assert part.subject == f"{C} against {B}"


def test_a_section_repeats_over_data_sets():
    sources = [Source(name, TDS, dataset=name) for name in ("Flavour", "Texture")]
    report = report_of(with_only(tdscore.Study("s", sources=sources), "durations"))
    assert [part.subject for part in report.parts] == ["Flavour", "Texture"]


def test_exploring_changes_nothing_until_the_report_takes_the_settings(with_pair):
    def methods(study):
        return [(part.name, part.view.method) for part in report_of(study).parts]

    explored = {"curves": {"product": B, "alpha": 0.1, "duration_time": "seconds", "phase": "late"}}
    explored = with_pair.changed(settings=with_pair.settings | explored)
    assert methods(explored) == methods(with_pair)
    durations, pair = methods(with_report(explored, basis=basis_of(explored)))
    assert durations != methods(with_pair)[0] and pair == methods(with_pair)[1]


def test_order_and_comments_are_kept_in_the_study_file(with_pair, tmp_path):
    key = "differences 1"
    save_study(with_report(with_pair, order=[key], comments={key: "Look"}), tmp_path / "s.tdscore")
    parts = report_of(load_study(tmp_path / "s.tdscore")).parts
    assert [(p.subject, p.comment) for p in parts] == [(f"{C} against {A}", "Look"), ("", "")]


def test_an_added_view_follows_a_renaming(with_pair):
    renamed = with_pair.changed(edits=tdscore.Edits(product_names={C: "New"}))
    parts = report_of(with_settings_following(with_pair, renamed)).parts
    assert parts[1].subject == f"New against {A}"


def test_an_added_view_never_becomes_another_products(with_pair):
    report = report_of(editing.exclude(with_pair, tdscore.Exclusion("product", C)))
    assert [part.item.key for part in report.parts] == ["durations"]
    assert f"The data no longer has {C}" in dict(report.appendix)["Left out"]


def test_an_untouched_report_takes_the_pages_settings(study):
    explored = study.changed(settings={"curves": {"phase": "late"}})
    [part] = [part for part in report_of(explored).parts if part.item.key == "durations"]
    assert "in the late third" in part.view.method


def test_a_section_with_no_product_to_be_about_is_not_usual(study):
    assert "brief" not in usual(study)
    liked = tdscore.Study("s", TDS, simulate_tl(DESIGN))
    assert "brief" in usual(liked)


def test_adding_a_view_fixes_the_reports_settings(study):
    dashboard = Dashboard(study.changed(settings={"curves": {"phase": "late"}}))
    dashboard.go("curves", "Durations")
    dashboard.click("Add to report")
    dashboard.visit.choices["curves"]["phase"] = "early"
    assert as_reported(dashboard.visit.with_settings()).settings == {"curves": {"phase": "late"}}
    dashboard.go("report")
    dashboard.click("Use the pages' settings")
    assert as_reported(dashboard.visit.with_settings()).settings == {"curves": {"phase": "early"}}


@pytest.mark.parametrize(
    ("phase", "comments", "keys"),
    [
        ("whole", {}, ["durations"]),
        ("whole", {"durations 1": "Look"}, ["durations 1"]),
        ("late", {}, ["durations", "durations 1"]),
    ],
)
def test_an_added_view_that_the_report_has_already_shows_once(study, phase, comments, keys):
    added = {"durations 1": {"section": "durations", "settings": {"curves": {"phase": phase}}}}
    report = report_of(with_report(with_only(study, "durations"), added=added, comments=comments))
    assert [part.item.key for part in report.parts] == keys


def test_the_summary_opens_each_answer_with_the_overviews_headline():
    demo = tdscore.demo_study()
    study = tdscore.Study("s", qda=demo.qda, liking=demo.liking)
    headlines = summarise(study).headlines
    summary = report_of(with_report(study, preset="director")).summary
    assert "qda_means" in [found.section.key for found in headlines[:3]]
    for found, (_, words) in zip(headlines[:3], summary, strict=False):
        assert words.startswith(found.headline) and words.count(found.headline) == 1


@pytest.mark.parametrize("n_products", [2, 3])
def test_one_pair_among_several_says_that_its_p_is_not_adjusted(n_products):
    tds = simulate_tds(Design(n_products=n_products, n_attributes=4, n_panelists=30))
    first = report_of(tdscore.Study("s", tds), ["differences"]).parts[0]
    assert first.view.claims
    assert any("one comparison alone" in note for note in first.notes) == (n_products > 2)
