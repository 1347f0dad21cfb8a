import gc
import threading
import weakref
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tdscore
from pages.server import housekeeping, needs, uploads
from pages.server.admission import Admission
from pages.server.cache import Shelf, size_of
from pages.server.jobs import Jobs
from pages.server.limits import LIMITS, Limits
from pages.server.memory import GAUGE
from pages.server.runner import PageRunner, Pending
from pages.server.visitors import Visitors
from tdscore import DataError, Study
from tdscore.data import Exclusion, editing
from tdscore.data.archive import Archive, pack
from tdscore.data.files import MB
from tdscore.data.study_file import study_bytes
from tdscore.sections.memo import Memo
from tdscore.topics.prediction.analyses.reservoir import CheckedModel, fit_reservoir_with_check
from tests.making import SMALL, tds_of, workbook
from tests.pages.driving import Dashboard


def opened(workspace):
    return workspace.load(workspace.store.studies()[0])[1]


def test_a_page_that_was_left_holds_on_to_nothing():
    dashboard = Dashboard(Study("Ours", tds_of(J="AAB", K="ABB")))
    dashboard.go("curves")
    left = weakref.ref(dashboard.visit)
    dashboard.go("data")
    dashboard.run()
    gc.collect()
    assert left() is None


def test_unchanged_copies_share_their_tables_but_not_their_names_or_edits():
    visitors, study = Visitors(LIMITS), Study("Published", tds_of(J="AAB", K="ABB"))
    first, second = visitors.workspace("a"), visitors.workspace("b")
    ours = first.copy_of("one", lambda: study)
    second.copy_of("one", lambda: pytest.fail("It is made once."))
    first.store.rename(ours, "Ours")
    first.store.save_setting(ours, "curves", "alpha", 0.01)
    renamed, plain = opened(first), opened(second)
    assert renamed.tds is plain.tds
    assert (renamed.name, plain.name, plain.settings) == ("Ours", "Published", {})

    [entry] = first.store.studies()
    first.change(entry, lambda stored: editing.exclude(stored, Exclusion("panelist", "J")))
    assert list(opened(first).tds.people) == ["K"]
    assert (opened(first).name, opened(first).settings) == ("Ours", {"curves": {"alpha": 0.01}})
    assert list(opened(second).tds.people) == ["J", "K"]


def test_a_finished_job_is_not_called_cancelled_when_the_next_one_starts():
    jobs = Jobs()
    first = jobs.ensure("first", "one slot", lambda _: 1)
    first.outcome.result(10)
    jobs.ensure("second", "another slot", lambda _: 2).outcome.result(10)
    assert not first.is_cancelled


def test_a_report_and_its_contents_can_both_wait(monkeypatch):
    dashboard = Dashboard(tdscore.demo_study(SMALL))
    dashboard.go("report")
    with monkeypatch.context() as busy:
        busy.setattr("pages.server.jobs._free_places", threading.Semaphore(0))
        dashboard.widget("Make a director's deck").click()
        dashboard.run(wait=False)
        assert len(dashboard.app.get("progress")) == 2
        dashboard.visit.workspace.jobs.cancel_all()


def test_an_idle_workspace_expires_with_its_results():
    now = [0]
    visitors = Visitors(Limits(idle_minutes=1), lambda: now[0])
    idle, busy = visitors.workspace("a"), visitors.workspace("b")
    Shelf(idle.id)["result"] = 1
    for now[0] in (50, 100):
        assert visitors.workspace("b") is busy
    assert visitors.workspace("a") is not idle
    assert Shelf(idle.id).get("result") is None


def test_an_idle_workspace_is_erased_though_nobody_calls(monkeypatch):
    now = [0]
    visitors = Visitors(Limits(idle_minutes=1), lambda: now[0])
    monkeypatch.setattr("pages.server.visitors.VISITORS", visitors)
    idle = visitors.workspace("a")
    idle.create(Study("Mine"))
    housekeeping.tidy_up()
    assert len(idle.store.studies()) == 1
    now[0] = 61
    housekeeping.tidy_up()
    assert idle.store.studies() == []


def test_a_full_server_keeps_work_and_active_visitors():
    now = [0]
    visitors = Visitors(Limits(max_workspaces=3), lambda: now[0])
    owner, exploring, commenting = map(visitors.workspace, "abc")
    owner.create(Study("Mine"))
    exploring.copy_of("demo", lambda: Study("Demo"))
    copy = commenting.copy_of("demo", lambda: Study("Demo"))
    commenting.store.save_setting(copy, "report", "recommendation", "Launch it")
    now[0] = 14 * 60
    with pytest.raises(DataError, match="server is full"):
        visitors.workspace("d")
    now[0] = 16 * 60
    visitors.workspace("d")
    assert "made room" in exploring.ending
    with pytest.raises(DataError, match="server is full"):
        visitors.workspace("e")
    assert (visitors.workspace("a"), visitors.workspace("c")) == (owner, commenting)


def test_a_tab_says_why_its_workspace_is_gone_and_lets_go_of_it(monkeypatch):
    now = [0]
    monkeypatch.setattr("pages.server.visit.VISITORS", Visitors(LIMITS, lambda: now[0]))
    dashboard = Dashboard(Study("Mine", tds_of(J="AB", K="BA")))
    now[0] = 121 * 60
    dashboard.run()
    assert "erased after 120 idle minutes" in dashboard.words
    assert "visit" not in dashboard.app.session_state
    dashboard.click("Start again")
    assert dashboard.visit.store.studies() == []


def test_the_cache_never_holds_more_than_its_budget():
    shelf, budget = Shelf("test"), LIMITS.cache_mb * MB
    for number in range(4):
        shelf[number] = {"half": np.zeros(budget // 2, dtype=np.uint8)[:10]}
    shelf["all"] = bytes(budget + 1)
    assert [key for key in (*range(4), "all") if shelf.get(key) is not None] == [3]
    shelf.clear()


def test_a_part_that_is_shared_counts_once_and_text_counts():
    array, words = np.zeros(MB // 8), np.array(["x" * MB], dtype=object)
    assert size_of([array, array[1:], {"again": array}]) == pytest.approx(MB, rel=0.01)
    assert size_of(words) == pytest.approx(MB, rel=0.01)


def test_a_view_is_shown_though_the_cache_keeps_none_of_its_results(monkeypatch):
    monkeypatch.setattr(Shelf, "__setitem__", lambda *_: None)
    dashboard = Dashboard(tdscore.demo_study(SMALL))
    dashboard.go("brief")
    assert dashboard.charts


def test_a_lack_of_memory_is_never_reported_as_nothing_found(monkeypatch):
    dashboard = Dashboard(tdscore.demo_study(SMALL))
    with monkeypatch.context() as full:
        full.setattr("pages.server.needs.to_analyse", lambda *_: 10**12)
        full.setattr("pages.server.memory.ADMISSION", Admission(10**9, GAUGE))
        dashboard.page = "overview"
        dashboard.run()
        assert "more than this server has" in dashboard.words
        assert "found" not in dashboard.words
        dashboard.page = "liking"
        dashboard.run()
        assert "more than this server has" in dashboard.words
    dashboard.click("Try again")
    assert dashboard.charts


def test_visitors_share_the_results_of_the_demo_and_of_nothing_else():
    first, second = map(Visitors(LIMITS).workspace, "ab")
    for workspace in (first, second):
        workspace.copy_of("two", lambda: Study("Demo", tds_of(J="AB", K="BA")))
    [own], [other] = first.store.studies(), second.store.studies()
    first.shelf(own)["unchanged"] = 1
    first.change(own, lambda study: editing.exclude(study, Exclusion("panelist", "J")))
    [changed] = first.store.studies()
    first.shelf(changed)["changed"] = 2
    assert [first.shelf(changed).get(key) for key in ("unchanged", "changed")] == [1, 2]
    assert [second.shelf(other).get(key) for key in ("unchanged", "changed")] == [1, None]


def test_a_job_cancelled_during_the_wait_for_it_shows_as_cancelled():
    visit = Dashboard(Study("Mine")).visit

    def cancelled_by_another_tab(progress):
        visit.workspace.jobs.cancel_all()
        progress(0.5)

    with pytest.raises(Pending) as pending:
        PageRunner(visit, "slot", patience=30).in_background("key", "", cancelled_by_another_tab)
    assert pending.value.job.is_cancelled


def test_a_result_is_named_by_its_content_in_the_keys_that_build_on_it(demo):
    def key_of(result):
        return Memo().key(lambda given: given, result)

    first, again, other = (
        fit_reservoir_with_check(demo.tds, demo.tl, n_networks=1, n_resamples=10, seed=seed)
        for seed in (0, 0, 1)
    )
    kept = Archive(pack(first, {}), "result").unpack(CheckedModel)
    assert key_of(first.check) == key_of(again.check) == key_of(kept.check) != key_of(other.check)
    assert key_of(first.model) == key_of(kept.model)
    nudged = replace(first.model, refits=first.model.refits + 1e-9)
    assert key_of(nudged) != key_of(first.model)


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("TDSCORE_MEMORY_MB", "1 GB")
    with pytest.raises(ValueError, match="TDSCORE_MEMORY_MB"):
        Limits.from_environment()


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

    tdscore.save_study(Study("Ours", tds_of(J="AB", K="BA", L="BB")), tmp_path / "ours.tdscore")
    assert len(Dashboard().visit.study.tds) == 3
    for returning, kept in ((first, ["Ours (2)", "Ours"]), (second, ["Ours"])):
        returning.app.query_params["study"] = "ours"
        del returning.app.session_state["workspace_id"]  # As when the link is opened again.
        returning.run()
        assert len(returning.visit.study.tds) == 3
        assert [entry.name for entry in returning.visit.store.studies()] == kept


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


def test_a_study_file_that_unpacks_past_a_hosts_limit_is_refused(demo, monkeypatch):
    content = study_bytes(demo)
    assert len(uploads.open_study_file(content).tds) == len(demo.tds)
    monkeypatch.setattr(uploads, "LIMITS", Limits(memory_mb=7))
    with pytest.raises(DataError, match="limit of 1 MB"):
        uploads.open_study_file(content)


def test_a_small_workbook_with_a_far_cell_is_sized_by_its_span():
    sheet = pd.DataFrame(index=range(2000), columns=range(200))
    sheet.iloc[-1, -1] = 1
    content = workbook(Data=sheet).getvalue()
    assert len(content) < 2 * MB and needs.to_open(content) > 40 * MB


def test_a_liking_model_asks_for_more_with_the_papers_time_steps(demo):
    usual = {"tds": demo.tds, "n_resamples": 100, "n_intervals": 100}
    assert needs.to_analyse(usual | {"n_intervals": 1000}) > 100 * MB + needs.to_analyse(usual)
