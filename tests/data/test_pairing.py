import pytest

from tdscore.data import DataError, Source, Study, checks, editing
from tests.making import qda_of


def study_of(*lists):
    sets = (
        qda_of([(name, n * n) for n, name in enumerate(names, 1)], "Product Sweet")
        for names in lists
    )
    return Study("s", sources=[Source(f"{n}", d, dataset=f"Set {n}") for n, d in enumerate(sets)])


def test_the_table_lists_proposals_and_leaves_the_unsure_blank():
    found = checks.pairing(
        study_of(["P01", "P02", "Opt"], ["1", "2", "New"]), {"1": "P01", "2": "P02"}
    )
    assert found.table[["product", "same_as"]].to_numpy().tolist() == [
        ["1", "P01"],
        ["2", "P02"],
        ["New", ""],
    ]
    assert found.candidates == ["Opt", "P01", "P02"]


def test_a_product_that_one_set_merely_lacks_needs_no_pairing():
    assert checks.pairing(study_of("ABC", "AB"), {}).table.empty


@pytest.mark.parametrize("pairs", [{"C": "B", "B": "A"}, {"B": "A", "C": "B"}])
def test_a_chain_of_pairs_ends_in_one_name(pairs):
    assert editing.pair_products(study_of("A", "B", "C"), pairs).products == ["A"]


def test_two_products_of_one_set_are_never_paired_with_the_same():
    with pytest.raises(DataError, match="“X” and “Y” are two products of Set 1"):
        editing.pair_products(study_of("AB", "XY"), {"X": "A", "Y": "A"})
