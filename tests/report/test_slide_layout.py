import io

import numpy as np
from PIL import Image

from tdscore import Study
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.report.slides.figures import regridded
from tdscore.report.writing import make_report
from tests.making import view_of
from tests.report.reporting import opened

TDS = simulate_tds(Design(n_products=2, n_attributes=8, n_panelists=6))


def test_a_legend_is_not_cut_off_at_the_pictures_edge():
    tds = TDS.relabel("attribute", {name: f"{name:_<12}"[:12] for name in TDS.attributes})
    slide = opened(make_report(Study("s", tds), "pptx", ["differences"])).slides[1]
    [picture] = [shape.image.blob for shape in slide.shapes if hasattr(shape, "image")]
    pixels = np.asarray(Image.open(io.BytesIO(picture)))
    assert (pixels[:60, -12:] == 255).all()


def test_a_short_table_is_not_stretched_over_its_slide():
    appendix = opened(make_report(Study("s", TDS), "pptx", ["curves"])).slides[-1]
    [table] = [shape.table for shape in appendix.shapes if shape.has_table]
    assert max(row.height.pt for row in table.rows) < 75


def test_a_tall_grid_gets_more_columns_on_a_slide_and_each_row_starts_with_its_axis_titles():
    design = Design(n_products=8, n_panelists=4)
    study = Study("s", simulate_tds(design), simulate_tl(design))
    spec = view_of(study, "curves").figures[0].spec()
    wide = regridded(spec, aspect=1.7)
    assert (spec["columns"], wide["columns"]) == (3, 4)

    def titled(grid):
        stacks = [panel["concat"] for panel in grid["concat"]]
        ys = [(top["layer"][-2]["encoding"]["y"], low["encoding"]["y"]) for top, low in stacks]
        titles = [(top["title"], low["title"]) for top, low in ys]
        return {number: pair for number, pair in enumerate(titles) if any(pair)}

    assert titled(spec) == dict.fromkeys([0, 3, 6], ("Dominance rate", "Liking"))
    assert titled(wide) == dict.fromkeys([0, 4], ("Dominance rate", "Liking"))


def test_a_grid_whose_first_column_names_the_rows_keeps_its_columns():
    study = Study("s", simulate_tds(Design(n_products=8, n_panelists=12)))
    spec = view_of(study, "bands").figures[0].spec()
    assert regridded(spec, aspect=9) == spec
