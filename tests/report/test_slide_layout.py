import io

import numpy as np
from PIL import Image

from tdscore import Study
from tdscore.demo import Design, simulate_tds
from tdscore.report.writing import make_report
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
