import threading
from concurrent.futures import CancelledError

import pytest

import tdscore
from pages.server.cache import Shelf
from pages.server.jobs import Jobs
from pages.server.limits import LIMITS, Limits
from pages.server.workspaces import Visitors
from tdscore import DataError, Study
from tests.making import SMALL, tds_of
from tests.pages.driving import Dashboard


def test_an_idle_workspace_expires_with_its_results():
    now = [0]
    visitors = Visitors(Limits(idle_minutes=1), lambda: now[0])
    idle, busy = visitors.workspace("a"), visitors.workspace("b")
    Shelf(idle.id)["result"] = 1
    for now[0] in (50, 100):
        assert visitors.workspace("b") is busy
    assert visitors.workspace("a") is not idle
    assert Shelf(idle.id).get("result") is None


def test_a_full_server_drops_only_workspaces_with_no_work():
    visitors = Visitors(Limits(max_workspaces=2))
    first = visitors.workspace("a")
    first.store.create(Study("Mine"))
    visitors.workspace("b").copy_of("demo", lambda: Study("Demo"))
    visitors.workspace("c").store.create(Study("Mine"))
    with pytest.raises(DataError, match="server is full"):
        visitors.workspace("d")
    assert visitors.workspace("a") is first


def test_the_cache_is_bounded():
    shelf = Shelf("test")
    for number in range(12):
        shelf[number] = bytes(LIMITS.cache_mb * 2**20 // 10)
    assert [shelf.get(number) is None for number in (0, 11)] == [True, False]
    shelf.clear()


def test_jobs_are_capped_replaced_and_cancelled():
    jobs = Jobs()

    def endless(progress):
        while True:
            progress(0.5)
            threading.Event().wait(0.01)

    started = [jobs.ensure(n, f"slot {n}", endless) for n in range(LIMITS.max_jobs_each)]
    assert jobs.ensure(0, "another tab", endless) is started[0]
    assert jobs.ensure("one more", "another slot", endless) is None
    assert jobs.ensure("new settings", "slot 0", lambda _: 42).outcome.result(10) == 42
    jobs.cancel_all()
    assert all(isinstance(job.outcome.exception(10), CancelledError) for job in started)


def test_each_visitor_gets_a_copy_of_a_published_study(tmp_path, monkeypatch):
    tdscore.save_study(Study("Ours", tds_of(J="AB", K="BA")), tmp_path / "ours.tdscore")
    monkeypatch.setenv("TDSCORE_STUDIES", str(tmp_path))
    first, second = Dashboard(), Dashboard()
    first.go("outliers")
    first.click("Exclude this trial")
    second.run()
    assert (len(first.visit.study.tds), len(second.visit.study.tds)) == (1, 2)


def test_a_choice_survives_a_page_switch_and_reaches_the_study_file():
    dashboard = Dashboard(tdscore.demo_study(SMALL))
    dashboard.go("outliers")
    dashboard.set("Time intervals", 7)
    dashboard.go("curves")
    dashboard.go("outliers")
    assert dashboard.widget("Time intervals").value == 7
    assert dashboard.visit.with_settings().settings == {"outliers": {"n_intervals": 7}}


def test_training_shows_progress_survives_a_page_switch_and_can_be_cancelled(demo):
    dashboard = Dashboard(demo.changed(settings={"liking": {"preset": "paper", "tune": True}}))
    dashboard.go("liking", wait=False)
    assert dashboard.is_busy
    [job] = dashboard.visit.workspace.jobs._jobs.values()
    dashboard.go("curves")
    dashboard.go("liking", wait=False)
    assert list(dashboard.visit.workspace.jobs._jobs.values()) == [job]
    dashboard.click("Cancel")
    assert "Cancelled" in dashboard.words
    assert isinstance(job.outcome.exception(60), CancelledError)
