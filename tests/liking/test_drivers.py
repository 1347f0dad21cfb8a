import pytest

import tdscore
from tdscore.demo import Design, simulate_tds, simulate_tl
from tests.making import file


def test_drivers_worked_by_hand():
    rows = "".join(f"J{j},P,{{0}},0,1\nJ{j},P,{{1}},1,4\n" for j in range(3))
    tds = tdscore.read_tds(file("Panelist,Product,Attribute,Start,Stop\n" + rows.format("A", "B")))
    tl = tdscore.read_tl(file("Panelist,Product,Score,Start,Stop\n" + rows.format(8, 4)))
    drivers = tdscore.liking_drivers(tds, tl).drivers
    assert drivers["effect"].tolist() == pytest.approx([3, -1])
    assert drivers["n_panelists"].tolist() == [3, 3]


def test_the_planted_signs_are_recovered(shared_tds, shared_tl):
    effect = tdscore.liking_drivers(shared_tds, shared_tl["linked"]).drivers.set_index("attribute")[
        "effect"
    ]
    assert (effect[["Sweet", "Fruity", "Creamy"]] > 0).all()
    assert (effect[["Bitter", "Dry", "Watery"]] < 0).all()


def test_unrelated_liking_has_no_drivers():
    design = Design(link=0)
    assert (
        tdscore.liking_drivers(simulate_tds(design), simulate_tl(design)).finding
        == "No attribute is shown to drive liking."
    )
