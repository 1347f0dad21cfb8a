import numpy as np
import pytest

from tdscore.topics.curves.analyses.paired_samples import paired_samples
from tdscore.topics.prediction.analyses.sample_curves import pair_tasks
from tests.making import as_sips


@pytest.mark.parametrize("task_with_sips", ["tds", "tl"])
def test_a_task_without_sips_stands_for_each_sip_of_the_other(tasks, task_with_sips):
    tds, tl = tasks
    mixed = (as_sips(tds), tl) if task_with_sips == "tds" else (tds, as_sips(tl))
    pairing = pair_tasks(*mixed, 10, ["Brew A"])
    assert [(p.product, p.whole_product) for p in pairing.samples] == [
        ("Brew A (1)", "Brew A"),
        ("Brew A (2)", "Brew A"),
    ]
    whole = pair_tasks(tds, tl, 10, ["Brew A"]).samples[0]
    shared, split = ("liking", "tds") if task_with_sips == "tds" else ("tds", "liking")
    whole = whole.of(np.argsort(whole.panelists))
    for sample in (one.of(np.argsort(one.panelists)) for one in pairing.samples):
        np.testing.assert_allclose(getattr(sample, shared), getattr(whole, shared), atol=1e-6)
        assert not np.allclose(getattr(sample, split), getattr(whole, split))
    assert "Each is paired with the same" in pairing.notes[0].text


def test_liking_of_the_last_sip_is_paired_with_that_sip_alone(tasks):
    tds, tl = map(as_sips, tasks)
    paired = paired_samples(tds, tl.take(tl.trials["condition"] == "2"))
    assert paired == {f"{product} (2)": product for product in tl.products}
