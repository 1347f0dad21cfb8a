import numpy as np
import pandas as pd
import pytest

from tdscore import Study
from tdscore.data import Fact, LikingScores, editing
from tdscore.data.information import MODALITY
from tdscore.report.sections import SECTIONS
from tdscore.report.slides.long_tables import in_pages
from tdscore.report.writing import make_report
from tests.making import qda_of, view_of
from tests.report.reporting import opened, with_report, words_on


def study_of(n_attributes, products="ABC", planted=None):
    rng = np.random.default_rng(0)
    rows = [(p, f"J{j}", *rng.uniform(0, 9, n_attributes)) for p in products for j in range(4)]
    columns = " ".join(["product", "panelist", *(f"note{n}" for n in range(n_attributes))])
    if planted is not None:
        at = planted + 2
        rows = [
            (*row[:at], products.index(row[0]) * 4 + row[at] / 20, *row[at + 1 :]) for row in rows
        ]
    return Study("s", qda=qda_of(rows, columns))


@pytest.mark.parametrize(("n_attributes", "sizes"), [(24, [24]), (33, [11, 11, 11])])
def test_a_long_table_is_shared_among_slides_with_every_cell_once(n_attributes, sizes):
    table = view_of(study_of(n_attributes), "qda_means").figures[0]
    pages = in_pages(table)
    assert [len(page.data["rows"]) for page in pages] == sizes
    cells = pd.concat(page.data["cells"] for page in pages).sort_index()
    pd.testing.assert_frame_equal(cells, table.data["cells"])


def test_a_page_opens_on_a_heading_and_ends_on_an_attribute():
    groups = ["Aroma"] * 9 + ["Taste"] * 20
    facts = [Fact("attribute", f"note{n}", MODALITY, group) for n, group in enumerate(groups)]
    pages = in_pages(view_of(editing.describe(study_of(29), facts), "qda_means").figures[0])
    assert [page.data["rows"]["label"].iloc[0] for page in pages] == ["Aroma", "Taste", "Taste"]
    assert not any(page.data["rows"]["is_heading"].iloc[-1] for page in pages)


def test_a_shared_table_has_print_of_ten_points():
    slide = opened(make_report(study_of(36, "ABCDEFGHIJK"), "pptx", ["qda_means"])).slides[1]
    [picture] = [shape for shape in slide.shapes if hasattr(shape, "image")]
    points_a_pixel = picture.width.pt / (picture.image.size[0] / 2)
    assert 11 * points_a_pixel >= 10


def test_a_chart_of_many_rows_does_not_share_its_slide():
    study = study_of(30, "ABCDEFGH")
    rows = [(p, f"C{c}", 1 + (n * c) % 9) for n, p in enumerate("ABCDEFGH") for c in range(12)]
    liking = LikingScores(pd.DataFrame(rows, columns=["product", "consumer", "score"]))
    deck = opened(
        make_report(Study("s", qda=study.qda, liking=liking), "pptx", ["sensory_drivers"])
    )
    [weights] = [slide for slide in deck.slides if "Weight of each attribute" in words_on(slide)]
    assert "Predicted and observed" not in words_on(weights)


def test_a_claim_titles_only_the_slide_that_shows_it():
    chosen = {"removed": list(SECTIONS), "sections": ["qda_means"]}
    study = with_report(study_of(33, planted=30), comments={"qda_means": "Look"}, **chosen)
    slides = list(opened(make_report(study, "pptx")).slides)[1:]
    [claiming] = [slide for slide in slides if "note30" in slide.shapes.title.text]
    assert "(3 of 3)" in words_on(claiming) and "Comment: Look" in words_on(claiming)
