import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tdscore
from tdscore.data import JarAnswers, LikingScores, Source, described, no_progress
from tdscore.demo import Design, simulate_tds
from tdscore.report import focus
from tdscore.report.content import _without_echoes, gather
from tdscore.report.sections import SECTIONS
from tdscore.report.settings import KeptView, ReportSettings
from tdscore.report.writing import make_report
from tdscore.sections.memo import Memo
from tdscore.topics.catalogue import with_settings_following
from tests.making import qda_of
from tests.report.reporting import with_report

TDS = simulate_tds(Design(n_products=4, n_attributes=3, n_panelists=6))
A, B, C, D = TDS.products
MEMO = Memo()


@pytest.fixture(autouse=True)
def little_room(monkeypatch):
    monkeypatch.setattr(focus, "MOST_SINGLE_VIEWS", 6)


def with_only(study, key, **choices):
    return with_report(study, removed=[other for other in SECTIONS if other != key], **choices)


def report_of(study):
    return gather(study, None, MEMO, no_progress)


def subjects(study):
    return [part.subject for part in report_of(study).parts]


@pytest.fixture
def pairs():
    return with_only(tdscore.Study("s", TDS), "differences")


def test_the_usual_report_keeps_the_products_that_fit_and_says_so(pairs):
    report = report_of(pairs)
    assert len(report.parts) == 6 and not any(D in part.subject for part in report.parts)
    assert "covers 6 of its 10 views" in report.parts[0].notes[-1]
    account = dict(report.appendix)["Left out"]
    assert f"{A}, {B} and {C}. That leaves out 4 views, of: Differences between" in account
    assert "Products in detail" in dict(report.appendix)["To get them"]


def test_a_report_that_fits_is_whole(pairs, monkeypatch):
    monkeypatch.setattr(focus, "MOST_SINGLE_VIEWS", 10)
    report = report_of(pairs)
    assert len(report.parts) == 10 and "Left out" not in dict(report.appendix)


def test_further_data_sets_give_way_before_products(monkeypatch):
    monkeypatch.setattr(focus, "MOST_SINGLE_VIEWS", 10)
    sources = [Source(name, TDS, dataset=name) for name in ("Flavour", "Texture")]
    report = report_of(with_only(tdscore.Study("s", sources=sources), "differences"))
    assert [part.subject.endswith("Flavour") for part in report.parts] == [True] * 10
    assert "only the first data set of each kind" in dict(report.appendix)["Left out"]


def test_the_control_the_best_liked_and_the_prototype_come_first(monkeypatch):
    monkeypatch.setattr(focus, "MOST_SINGLE_VIEWS", 3)
    study = with_only(tdscore.demo_study(), "product_character")
    assert set(subjects(study)) == {study.information.control, "Brew I", "Prototype"}


@pytest.mark.parametrize("choices", [{"preset": "developer"}, {"sections": ["differences"]}])
def test_what_is_asked_for_every_product_has_them_all(pairs, choices):
    assert len(subjects(with_report(pairs, **choices))) == 10


def test_the_workbook_has_every_pair(pairs):
    content = make_report(with_report(pairs, products=[A, B]), "xlsx")
    labels = [row[0] or "" for row in openpyxl.load_workbook(io.BytesIO(content))["Summary"].values]
    assert sum(" against " in label for label in labels) == 10


def test_chosen_products_follow_a_renaming(pairs):
    chosen = with_report(pairs, products=[B, D])
    renamed = chosen.changed(edits=tdscore.Edits(product_names={D: "New"}))
    shown = subjects(with_settings_following(chosen, renamed))
    assert len(shown) == 3 and f"{B} against New" in shown


def test_only_the_main_questions_are_asked_of_every_data_set(monkeypatch):
    monkeypatch.setattr(focus, "MOST_SINGLE_VIEWS", 1)
    sources = [Source(name, TDS, dataset=name) for name in ("Flavour", "Texture", "Aroma")]
    removed = [key for key in SECTIONS if key not in ("all_pairs", "bands")]
    report = report_of(with_report(tdscore.Study("s", sources=sources), removed=removed))
    assert [part.item.key for part in report.parts] == [*["all_pairs"] * 3, "bands"]


def test_a_panel_without_experience_has_one_example_of_trust():
    scores = [(p, f"J{j}", n + j % 3, n * j % 5) for n, p in enumerate("ABC") for j in range(6)]
    study = tdscore.Study("s", qda=qda_of(scores, "product panelist Sweet Sour"))
    report = report_of(with_only(study, "trusted_profile"))
    assert len(report.parts) == 1 and "Trust has one example" in dict(report.appendix)["Left out"]


def test_products_with_the_same_empty_answer_share_a_slide():
    who = pd.DataFrame([(p, f"C{n}") for p in "PQR" for n in range(8)])
    who.columns = ["product", "consumer"]
    jar = JarAnswers.from_values(who, np.zeros((24, 1)), ["Sweet"])
    liking = LikingScores(who.assign(score=np.arange(24) % 7 + 1))
    study = with_only(tdscore.Study("s", liking=liking, jar=jar), "brief")
    [part] = report_of(study).parts
    assert part.subject == "P" and "The finding is the same for Q and R." in part.notes
    assert subjects(with_report(study, preset="developer")) == ["P", "Q", "R"]


def test_a_count_is_not_taken_for_a_numbered_products_name():
    report = report_of(with_only(tdscore.Study("s", TDS), "similarity"))
    parts = [
        replace(
            part,
            view=replace(part.view, outcome=described(f"{n} trials to review.")),
            source=KeptView("similarity", {"outliers": {"product": n, "datasets": {}}}),
            notes=(),
        )
        for n, part in zip("12", [report.parts[0]] * 2, strict=True)
    ]
    assert len(_without_echoes(parts, ReportSettings())) == 2
