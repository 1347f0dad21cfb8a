from dataclasses import replace

import tdscore
from tdscore.demo import Design, simulate_tds, simulate_tl
from tdscore.topics.curves.charts import comparisons

SMALL = Design(n_products=2, n_panelists=6)


def test_the_legend_of_drivers_does_not_deny_an_interval_clear_of_zero():
    result = tdscore.liking_drivers(simulate_tds(SMALL), simulate_tl(SMALL))
    rows = result.drivers.assign(effect=1.0, lower=0.5, upper=1.5, direction="not shown")
    figure = comparisons.drivers(replace(result, drivers=rows))
    assert set(figure.data["drivers"]["direction"]) == {"no effect of its own shown"}
    assert "no effect of its own shown" in str(figure.spec())


def test_a_duration_that_rounds_to_zero_has_no_sign():
    result = tdscore.compare_durations(simulate_tds(SMALL))
    means = result.means.assign(duration=-0.01, letters="b")
    (figure,) = comparisons.durations(
        replace(result, means=means, anova=result.anova.assign(significance=""))
    )
    assert set(figure.data["cells"]["text"]) == {"0.0 b"}
