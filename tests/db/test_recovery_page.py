"""What the analyst sees and can do while the store cannot be used."""

import os
import time

import pytest

from db import Store
from db.recovery import older_copies
from tests.db.stores import damage_at, found_in, leave_a_log, room_for, without_privileges
from tests.pages.driving import Dashboard


@pytest.fixture(autouse=True)
def at_home(path, monkeypatch):
    opened = {}
    monkeypatch.setattr("pages.server.visit.IS_HOSTED", False)
    monkeypatch.setattr("pages.server.local._opened", opened)
    monkeypatch.setattr("pages.server.local.STORE_FILE", path)
    monkeypatch.setattr("pages.widgets.erasure.STORE_FILE", path)
    yield
    for workspace in opened.values():
        workspace.store.close()


def buttons(dashboard):
    return [button.label for button in dashboard.app.button]


def test_a_damaged_store_is_restored_and_a_deletion_says_what_else_goes(path):
    three_days_ago = time.time() - 3.5 * 24 * 3600
    os.utime(path.with_name("studies.backup.duckdb"), (three_days_ago, three_days_ago))
    damage_at(path, 5000)
    dashboard = Dashboard()
    assert "is damaged or incomplete" in dashboard.words
    assert "3 days ago. It holds “GoneStudyQz” and “KeptStudyQz”" in dashboard.words

    dashboard.click("Recover my studies")
    [aside] = older_copies(path)
    assert "Recovered “GoneStudyQz” and “KeptStudyQz” from the backup" in dashboard.words
    assert aside.name in dashboard.words

    dashboard.go("data", "Import")
    assert "This also erases" in dashboard.words
    dashboard.go("data", "Studies")
    assert "This also erases" in dashboard.words
    assert aside.name in dashboard.words
    dashboard.click("Delete for good")
    assert found_in(path.parent, "Kept") == set()
    assert "This also erases" not in dashboard.words


def test_a_second_tab_cannot_restore_over_a_recovered_store(path):
    damage_at(path, 5000)
    first, second = Dashboard(), Dashboard()
    first.click("Recover my studies")
    first.visit.store.rename(first.visit.entry.id, "New work")
    second.click("Recover my studies")
    assert second.visit.entry.name == "New work"
    assert len(older_copies(path)) == 1


def test_a_damaged_log_can_be_left_out(path):
    damage_at(leave_a_log(path, "UPDATE studies SET name = 'Lost'"), 100)
    dashboard = Dashboard()
    assert "Recover my studies" in buttons(dashboard)
    dashboard.click("Go on without them")
    assert dashboard.visit.entry.name == "KeptStudyQz"


def test_with_no_backup_the_analyst_can_start_again(path):
    path.with_name("studies.backup.duckdb").unlink()
    damage_at(path, 50)
    dashboard = Dashboard()
    dashboard.click("Recover my studies")
    assert "No study can be read from the file or from its backup" in dashboard.words
    dashboard.click("Start with no studies")
    assert dashboard.visit.store.studies() == []


def test_a_read_only_folder_offers_a_copy_of_the_backup_and_opens_once_mended(path):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("pages.server.local.Store", _opening_unprivileged)
        path.parent.chmod(0o500)
        dashboard = Dashboard()
    assert "folder of your studies is read-only" in dashboard.words
    assert buttons(dashboard) == ["Try again"]
    assert [one.label for one in dashboard.app.download_button] == ["Save a copy of the backup"]
    path.parent.chmod(0o700)
    dashboard.click("Try again")
    assert dashboard.visit.entry.name == "KeptStudyQz"


def _opening_unprivileged(path):
    with without_privileges(path.parent):
        return Store(path)


def test_a_store_that_is_lost_during_a_run_leads_to_the_backup(path):
    dashboard = Dashboard()
    path.unlink()
    dashboard.run()
    assert "is missing" in dashboard.words
    dashboard.click("Recover my studies")
    assert dashboard.visit.entry.name == "KeptStudyQz"
    assert "expired" not in dashboard.words


def test_an_overdue_erasure_shows_on_the_page():
    dashboard = Dashboard()
    with room_for(100_000):
        dashboard.visit.store.delete(dashboard.visit.entry.id)
    dashboard.run()
    assert "not yet erased from the disk" in dashboard.words
