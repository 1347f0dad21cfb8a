"""A report's maps ring a consumer only if someone chose them."""

import pytest

from benchmarks.calibration.recipes import ConsumerStudy
from tdscore.data import no_progress
from tdscore.report.content import gather
from tdscore.sections.memo import Memo


@pytest.mark.parametrize(("choice", "ringed"), [("", []), ("Nobody", []), ("C3", ["C3"])])
def test_only_a_chosen_consumer_is_ringed(choice, ringed):
    study = ConsumerStudy(("qda",), n_consumers=12).study(0)
    study = study.changed(settings={"prefmap": {"consumer": choice}})
    (part,) = gather(study, ["sensory_map"], Memo(), no_progress).parts
    figure = part.view.figures[-1]
    assert list(figure.data["chosen"]["consumer"]) == ringed
    assert ("ring marks" in figure.caption) == bool(ringed)
