import os
from pathlib import Path

import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

import tdscore
from tdscore.demo import ODD_TRIALS, Design

# A worker holds much besides the dashboard, so a small server's limit is not for it.
os.environ["TDSCORE_MEMORY_MB"] = "100000"


def pytest_configure():
    # Each worker has a core, and more BLAS threads would only fight over it.
    if os.environ.get("PYTEST_XDIST_WORKER"):
        threadpool_limits(1)


def pytest_sessionfinish(session):
    """Where everything is provided, as in CI, a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TDSCORE_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def reference():
    if not os.environ.get("TDSCORE_REFERENCE_DIR"):
        pytest.skip("TDSCORE_REFERENCE_DIR does not name the folder of reference data")
    return Path(os.environ["TDSCORE_REFERENCE_DIR"]).resolve()


@pytest.fixture(scope="session")
def real(reference):
    return reference / "data" / "real"


@pytest.fixture(scope="session")
def simulated(reference):
    return reference / "data" / "simulated"


@pytest.fixture(scope="session")
def expected(reference):
    def read(name):
        names = dict.fromkeys(["product", "consumer", "panelist", "replicate"], str)
        return pd.read_csv(reference / "expected" / f"{name}.csv", dtype=names)

    return read


@pytest.fixture(scope="session")
def demo():
    """The demo's story in eight products, which is quicker. `tests/test_demo.py` has the whole."""
    return tdscore.demo_study(Design(simultaneous=True, odd_trials=ODD_TRIALS))
