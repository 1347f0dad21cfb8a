"""Work that is done in blocks, to bound its memory, gives what it would give all at once."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tdscore
from benchmarks.measuring import allocated_mb
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.stats import grid
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tdscore.topics.prediction.analyses.verdicts import within_product_p

DESIGN = Design(n_products=4, n_panelists=8, simultaneous=True)


def liking_by_cell(tds, tl):
    samples = pair_tasks(tds.take(np.arange(len(tds)) % 8 > 3), tl, 10).samples
    return pd.DataFrame(
        np.vstack([np.hstack([one.liking, one.rated, one.tds[..., 0]]) for one in samples])
    )


@pytest.mark.parametrize(
    "table",
    [
        lambda tds, tl: tdscore.liking_drivers(tds, tl).drivers,
        lambda tds, tl: tdscore.liking_drivers(tds, tl, simultaneous=False).drivers,
        lambda tds, _: tdscore.compare_all_products(tds, n_permutations=99).pairs,
        lambda tds, _: tdscore.panelist_behaviour(tds).panelists,
        liking_by_cell,
    ],
)
def test_small_blocks_change_nothing(table, monkeypatch):
    tds, tl = simulate_tds(DESIGN), simulate_tl(DESIGN)
    at_once = table(tds, tl)
    monkeypatch.setattr(grid, "_VALUES_A_BLOCK", 1)
    monkeypatch.setattr(grid, "_MOST_BLOCKS", 5)
    pd.testing.assert_frame_equal(table(tds, tl), at_once, atol=1e-8)


def test_a_large_panel_is_permuted_like_a_small_one(monkeypatch):
    design = replace(DESIGN, link=0)
    sample = pair_tasks(simulate_tds(design), simulate_tl(design), 10).samples[0]
    tabled = within_product_p(sample)
    monkeypatch.setattr("tdscore.topics.prediction.analyses.verdicts._MOST_TABLED", 0)
    assert within_product_p(sample) == pytest.approx(tabled, abs=0.002)


def test_all_pairs_do_not_keep_a_copy_of_the_curves_each():
    tds = simulate_tds(Design(n_products=12, n_panelists=60, n_replicates=1))
    # The 66 pairs' own copies would be 13 MB.
    assert allocated_mb(lambda: tdscore.compare_all_products(tds, n_permutations=99)) < 12
