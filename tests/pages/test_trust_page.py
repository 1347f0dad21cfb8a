from benchmarks.calibration.reviews import Reviews
from tests.pages.driving import Dashboard


def test_choosing_a_reference_batch_names_the_one_that_is_off():
    dashboard = Dashboard(Reviews(n_products=1, n_batches=2, n_people=14, fault=4).study(0))
    dashboard.go("trust", "Batches")
    assert "The batches of P1 differ" in dashboard.words
    dashboard.set("Reference batch", "Lot 2")
    assert "Lot 1 of P1 is off" in dashboard.words
