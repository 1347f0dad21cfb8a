"""The one workspace of a run on the analyst's own computer, which is kept in a file."""

import functools
import threading

from db import Store
from pages.server.limits import STORE_FILE
from pages.server.workspaces import Workspace

_opening = threading.Lock()


def local_workspace() -> Workspace | None:
    with _opening:
        return _open()


@functools.cache
def _open() -> Workspace:
    return Workspace(Store(STORE_FILE))
