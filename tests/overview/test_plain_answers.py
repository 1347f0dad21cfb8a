"""What is plain in the real files must be said, and nothing that is false."""

import re
from functools import cache, partial

import pytest

import tdscore
from benchmarks.calibration.real_files import FILES, real_study
from tdscore.data import DataError, no_progress
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import SECTIONS
from tests.making import view_of

pytestmark = pytest.mark.usefixtures("reference")

# The study, the key of a claim that its summary must make, and words of that answer's finding.
PLAIN = [
    ("biscuits", "liking_means/most/P10", "P10 is liked most (7.4), 1.1 points ahead of P01."),
    ("biscuits", "attribute_drivers/All consumers/Sweet/rises", "rises with Sweet"),
    ("biscuits", "liking_factors/Protein", "higher where Protein is Low than High"),
    ("biscuits", "sensory_drivers/predicts", "to within about 0.7 points"),
    ("wines", "liking_means/top group", "C_ZINFANDEL, C_MERLOT"),
    ("wines", "qda_means/Jam", "10 of 20 attributes"),
    ("wines", "performance/1413", "Retrain Panelist 1413"),
    ("perfumes", "liking_means/top group", "top group"),
    ("cocktails", "liking_means/2/15", "Product 2 (7.0)"),
    ("cocktails", "attribute_drivers/All consumers/acidity/falls", "falls with acidity"),
    ("cocktails", "segments/tastes", "Tastes differ, but without sharp segments."),
    ("goji", "jar/127/Sweet/too_much", "too much Sweet (94%)"),
    ("goji", "liking_means/245/127", "Product 245"),
    ("oranges", "liking_means/products", "liking"),
    ("beers", "cata/S_Smoked", "The products differ in"),
    ("compotes", "liking_means/products", "liking"),
    ("coffees", "liking_descriptors/experience/Coffee D", "first where experience is 7–10"),
    ("coffees", "qda_means/Acidity", "Acidity is highest in Coffee D"),
    ("crisps", "durations/Bland", "Bland lasts longest in C4"),
    ("crisps", "differences/C3/C4", "Furthest apart are C3 and C4."),
    ("bars", "differences/products", "differ over time"),
    ("juices", "differences/products", "differ over time"),
]


@cache
def summary_of(name):
    return tdscore.summarise(real_study(name))


@pytest.mark.parametrize(("name", "key", "words"), PLAIN)
def test_the_summary_gives_the_plain_answer(name, key, words):
    answers = [a for a in summary_of(name).headlines if key in [claim.key for claim in a.claims]]
    assert answers and words in answers[0].finding


def test_no_winner_is_named_where_the_runner_up_is_close():
    for name in ("wines", "perfumes", "cocktails", "goji"):
        assert not [claim for claim in summary_of(name).claims if "liked most" in claim.sentence]


def test_the_second_liking_question_is_read(reference):
    path = reference / "data" / "cases" / "summary_hides_second_liking.csv"
    summary = tdscore.summarise(tdscore.read_files(path))
    assert [found.subject for found in summary.headlines] == ["Liking · Liking after"]


def test_an_attribute_that_the_panel_cannot_tell_apart_is_no_driver():
    study = real_study("biscuits")
    tasted = study.qda.take(study.qda.evaluations["product"] != "POpt")
    anova = tdscore.qda_means(tasted).anova
    alike = set(anova["attribute"][anova["p"] >= 0.05])
    drivers = tdscore.attribute_drivers(study.qda, study.liking)
    assert alike and not alike & {
        claim.about for claim in (*drivers.claims, *drivers.outcome.alone)
    }
    drawn = view_of(study, "attribute_drivers").figures[0].data["drivers"]
    assert not alike & set(drawn["attribute"])


def test_a_panelist_who_never_discriminates_is_not_good():
    check = tdscore.panel_performance(real_study("wines").qda)
    own = check.panelists.set_index("panelist").loc["1405"]
    assert own["verdict"] == "watch" and "10 of the 10" in own["reason"]
    assert "needs more products" not in check.finding


def test_the_contour_quotes_what_consumers_said_of_a_real_product():
    view = view_of(real_study("cocktails"), "contour")
    observed = view.tables["Products"].set_index("Product")["Observed share"]
    assert re.findall(r"\d+%", view.finding) == [f"{observed['11']:.0%}"]


def test_a_sip_is_called_a_sip(reference):
    study = tdscore.read_files(reference / "data" / "projects" / "sugar_tds.csv")
    findings = " ".join(found.finding for found in tdscore.summarise(study).answers)
    assert "(Sip " in findings and not re.search(r"\(\d\)", findings)
    assert len(view_of(study, "curves").headline.split()) <= 15


@pytest.mark.parametrize("name", [*FILES, "demo"])
def test_every_section_keeps_to_the_word_limits(name, demo):
    quick = {
        "liking": {"n_networks": 2},
        "prefmap": {"n_boot": 20},
        "synergies": {"n_resamples": 10},
    }
    study = (demo if name == "demo" else real_study(name)).changed(settings=quick)
    context = Context(study, partial(Memo(), no_progress))
    for key, section in SECTIONS.items():
        try:
            view = section.build(context)
        except DataError:
            continue
        assert len(view.headline.split()) <= 15 and not re.search(r"\bp [<=]", view.headline), key
        assert len(view.finding.split()) <= 50 and "nan" not in view.finding.split(), key
        assert view.evidence and "\n" not in view.evidence and "nan" not in view.evidence.split(), (
            key
        )
