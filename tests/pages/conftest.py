import pytest

from pages.server.limits import LIMITS
from pages.server.visitors import Visitors


@pytest.fixture(autouse=True)
def empty_server(monkeypatch):
    """Earlier tests' workspaces would fill the server."""
    monkeypatch.setattr("pages.server.visit.VISITORS", Visitors(LIMITS))
