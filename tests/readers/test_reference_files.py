import numpy as np
import pytest

import tdscore


@pytest.mark.parametrize(
    "name",
    [
        "clicks.csv",
        "clicks_french_excel.csv",
        "intervals.csv",
        "intervals_coded.xlsx",
        "matrix.csv",
        "slices.csv",
    ],
)
def test_every_layout_gives_the_expected_rates(reference, expected, name):
    rates = tdscore.dominance_curves(
        tdscore.read_tds(reference / "data" / "layouts" / name), n_intervals=1
    ).rates
    both = expected("layouts_rates").merge(rates, on=["product", "attribute"], how="outer")
    np.testing.assert_allclose(both["rate_y"], both["rate_x"], atol=1e-9, equal_nan=False)


def test_the_crisps_import_with_their_repairs_listed(real):
    tds = tdscore.read_tds(real / "crisps_tds.csv")
    assert len(tds) == 280
    [dropped] = [note for note in tds.notes if "last no time" in note.text]
    assert len(dropped.rows) == 34


def test_tcata_is_refused_under_its_name(real):
    with pytest.raises(tdscore.DataError, match="TCATA"):
        tdscore.read_tds(real / "orange_juice_tcata.csv")


def test_wine_identifiers_and_demographics_are_no_scores(real):
    assert len(tdscore.read_qda(real / "wine_qda.csv").people) == 14
    qda = tdscore.read_qda(real / "wine_qda.csv", columns={"panelist": "NJ"})
    assert qda.describe() == "336 evaluations, 8 products, 14 panelists, 20 attributes"
    liking = tdscore.read_liking(real / "wine_liking.csv")
    assert (liking.products, liking.facts["field"].nunique()) == (qda.products, 4)


def test_one_perfume_has_two_spellings(real):
    study = tdscore.Study(
        "Perfumes",
        qda=tdscore.read_qda(real / "perfume_qda.csv"),
        liking=tdscore.read_liking(real / "perfume_liking.csv"),
    )
    assert len(study.products) == 12
    assert "Cinéma" in str(study.notes[0])
