import numpy as np
import pandas as pd
import pytest

from tdscore import Study
from tdscore.report.slides.long_tables import in_pages
from tests.making import qda_of, view_of


@pytest.mark.parametrize(("n_attributes", "sizes"), [(24, [24]), (33, [16, 17])])
def test_a_long_table_is_shared_among_slides_with_every_cell_once(n_attributes, sizes):
    rng = np.random.default_rng(0)
    rows = [(p, f"J{j}", *rng.uniform(0, 9, n_attributes)) for p in "ABC" for j in range(4)]
    columns = " ".join(["product", "panelist", *(f"note{n}" for n in range(n_attributes))])
    table = view_of(Study("s", qda=qda_of(rows, columns)), "qda_means").figures[0]
    pages = in_pages(table)
    assert [len(page.data["rows"]) for page in pages] == sizes
    cells = pd.concat(page.data["cells"] for page in pages).sort_index()
    pd.testing.assert_frame_equal(cells, table.data["cells"])
