"""Colours, names and axes on files that once drew badly."""

import re
from dataclasses import replace

import pytest

import tdscore
from tdscore.charts.pictures import to_svg
from tdscore.charts.sizes import drawn_at
from tdscore.charts.theme import COLOURS, Palette
from tdscore.data import Fact, in_order
from tdscore.data.information import fact_frame
from tdscore.topics.catalogue import SECTIONS
from tests.charts.test_figure import words_drawn
from tests.making import context_of, tds_of, view_of


def test_products_that_are_shown_together_never_share_a_colour(reference):
    projects = reference / "data" / "projects"
    study = tdscore.read_files(projects / "sugar_qda.xlsx", projects / "sugar_tds.csv")
    for names in (study.qda.samples, study.tds.samples[: len(COLOURS)]):
        assert len(set(Palette.of(study).products(names)["range"])) == len(names) > 6


def test_long_attribute_names_are_told_apart_in_every_chart(reference):
    study = tdscore.read_files(reference / "data" / "cases" / "long_attribute_names.csv")
    context, n_drawn = context_of(study), 0
    endings = tuple(name.split()[-1] for name in study.attributes)
    for section in SECTIONS.values():
        if section.is_usable(context) and section.settings.PAGE in ("profiles", "trust"):
            for figure in section.build(context).figures:
                cut = [words for words in words_drawn(figure) if "…" in words]
                n_drawn += bool(cut)
                assert all(words.endswith(endings) for words in cut), (figure.title, cut)
    assert n_drawn >= 4


def test_a_chart_with_nothing_to_draw_is_left_out():
    view = view_of(tdscore.Study("s", tds_of(J="AABBCC", K="BBCCAA", L="CCAABB")), "bands")
    assert view.finding and not view.figures


def test_a_factor_that_is_a_quantity_has_a_numeric_axis(demo):
    doses = zip(demo.liking.products, ["10", "2.5", "0.15", "0.2", "5", "20", "1"], strict=True)
    facts = fact_frame([Fact("product", product, "Dose", dose) for product, dose in doses])
    study = tdscore.Study("s", liking=replace(demo.liking, facts=facts))
    [figure] = view_of(study, "liking_factors", factors=["Dose"]).figures
    assert figure.spec()["layer"][1]["encoding"]["x"]["type"] == "quantitative"
    assert in_order(["10", "0.2", "0.15", "2.5"]) == ["0.15", "0.2", "2.5", "10"]


@pytest.mark.parametrize("width", [660, 1000, 1560])
@pytest.mark.parametrize("key", ["curves", "product_curves"])
def test_curves_fill_the_width_that_they_are_drawn_for(demo, key, width):
    with drawn_at(width):
        figure = view_of(demo, key).figures[0]
    drawn = int(re.search(r'width="(\d+)"', to_svg(figure))[1])
    assert 0.95 * width < drawn < width + 80
