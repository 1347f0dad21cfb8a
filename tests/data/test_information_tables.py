import pytest

from tdscore.data import DataError, Study, editing
from tdscore.data.information import COLOUR, CONTROL, POSITION
from tdscore.data.information_tables import (
    AUTOMATIC,
    IN_FILES,
    NAME,
    new_field,
    table_of,
    with_cells,
)
from tests.making import qda_of, tds_of


@pytest.fixture
def study():
    qda = qda_of([("W", 1), ("X", 2), ("Y", 4), ("Z", 9)], "Product Sweet")
    return Study("s", tds=tds_of(J="AAAAABBBBB"), qda=qda)


def typed(study, column, **values):
    return with_cells(study, "product", {name: {column: value} for name, value in values.items()})


@pytest.mark.parametrize(
    ("positions", "order"),
    [
        ({"Z": 1}, "ZPWXY"),
        ({"P": 3}, "WXPYZ"),
        ({"P": 99}, "WXYZP"),
        ({"P": 5, "Z": 1}, "ZWXYP"),
        ({"Y": 1, "Z": 1}, "YZPWX"),
        ({"Y": None}, "PWXYZ"),
    ],
)
def test_a_typed_position_moves_its_row_there(study, positions, order):
    assert typed(study, POSITION, **positions).products == list(order)


def test_the_control_moves_with_a_new_tick_and_goes_with_the_last(study):
    moved = typed(typed(study, CONTROL, W=True), CONTROL, X=True)
    assert moved.information.control == "X"
    assert typed(moved, CONTROL, Y=False).information.control == "X"
    assert typed(moved, CONTROL, X=False).information.control is None
    with pytest.raises(DataError, match="Only one"):
        typed(moved, CONTROL, Y=True, Z=True)


def test_two_names_can_be_swapped_and_their_facts_go_along(study):
    swapped = with_cells(study, "product", {"W": {NAME: "X", "Price": "3"}, "X": {NAME: "W"}})
    row = table_of(swapped, "product").loc["X"]
    assert (row[IN_FILES], row["Price"]) == ("W", "3")


def test_an_emptied_name_undoes_a_pairing(study):
    paired = editing.pair_products(study, {"P": "W"})
    assert table_of(paired, "product").loc["W", IN_FILES] == "P, W"
    assert typed(paired, NAME, W=None).products == study.products


def test_a_colour_goes_back_to_automatic(study):
    coloured = typed(study, COLOUR, W="#112233")
    assert table_of(coloured, "product")[COLOUR].tolist()[:2] == [AUTOMATIC, "#112233"]
    assert typed(coloured, COLOUR, W=AUTOMATIC).information.colours("product") == {}


@pytest.mark.parametrize("heading", [" ", "@control", "_index", "modality"])
def test_an_empty_reserved_or_taken_heading_is_refused(study, heading):
    with pytest.raises(DataError):
        new_field(table_of(study, "attribute"), heading)
