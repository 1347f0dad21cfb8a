import shutil
import tempfile
from pathlib import Path

import pytest

from db import Store
from tests.db.stores import add_named_study


@pytest.fixture(scope="session")
def two_studies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two_studies")
    store = Store(folder / "studies.duckdb")
    for tag in ("Gone", "Kept"):
        add_named_study(store, tag)
    store.close()
    return folder


@pytest.fixture
def path(two_studies):
    """A closed store of two studies with its backup, where another user can be let in."""
    with tempfile.TemporaryDirectory(prefix="d'été ") as folder:
        shutil.copytree(two_studies, folder, dirs_exist_ok=True)
        yield Path(folder) / "studies.duckdb"
