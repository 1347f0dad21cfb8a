from benchmarks.calibration.reviews import Reviews
from tests.pages.driving import Dashboard


def test_choosing_a_reference_batch_names_the_one_that_is_off():
    dashboard = Dashboard(Reviews(n_products=1, n_batches=2, n_people=14, fault=4).study(0))
    dashboard.go("stability")
    assert "Saying which batch is off needs a reference batch" in dashboard.words
    dashboard.set("Reference batch", "Lot 2")
    assert "Lot 1 of P1 is too high in A1" in dashboard.words


def test_a_panelist_is_excluded_after_seeing_what_it_would_change():
    panel = Reviews(n_products=6, n_batches=2, product_spread=2, last_slope=-1)
    dashboard = Dashboard(panel.study(0))
    dashboard.go("trust")
    assert "Retrain J12 (reverses the products)" in dashboard.words
    dashboard.go("trust", "One panelist or attribute")
    assert "Without J12, the products" in dashboard.words
    dashboard.set("Reason", "Reverses the scale")
    dashboard.click("Exclude this panelist")
    dashboard.go("trust", "Panel performance")
    assert "The panel is good" in dashboard.words
