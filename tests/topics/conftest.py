import pytest

import tdscore
from tests.making import SMALL


@pytest.fixture(scope="session")
def tasks():
    """TDS of six products, and liking of five."""
    study = tdscore.demo_study(SMALL)
    return study.tds, study.tl


@pytest.fixture(scope="session")
def shared_tds(simulated):
    return tdscore.read_tds(simulated / "tds.csv")


@pytest.fixture(scope="session")
def shared_tl(simulated):
    return {name: tdscore.read_tl(simulated / f"{name}_tl.csv") for name in ("linked", "unlinked")}
