import pytest

from pages.common.limits import LIMITS
from pages.common.workspaces import Visitors


@pytest.fixture(autouse=True)
def empty_server(monkeypatch):
    """Earlier tests' workspaces would fill the server."""
    monkeypatch.setattr("pages.common.visit.VISITORS", Visitors(LIMITS))
