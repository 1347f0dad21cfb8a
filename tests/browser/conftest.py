import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import BROWSER_FLAGS, HOSTED, LOCAL, Analyst, server


def pytest_itemcollected(item):
    item.add_marker("browser")


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)


@pytest.fixture(scope="module")
def hosted(browser):
    with server(HOSTED) as running:
        yield running.url


@pytest.fixture
def visitor(browser, hosted):
    """A newcomer to a hosted server, on the Data page."""
    with Analyst(browser, hosted) as analyst:
        analyst.open()
        yield analyst


@pytest.fixture
def at_home(browser, tmp_path):
    """Return a way to start `tdscore`, again and again, on one folder of studies."""

    @contextmanager
    def start(command=LOCAL, **options):
        with (
            server(command, TDSCORE_HOME=tmp_path / "home", **options) as running,
            Analyst(browser, running.url) as analyst,
        ):
            analyst.come_in((tmp_path / "home" / "tdscore.secret").read_text())
            yield analyst

    return start
