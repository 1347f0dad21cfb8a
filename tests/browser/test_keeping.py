"""A hosted server that restarts, and the studies that the visitor's browser keeps meanwhile."""

import signal
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import tdscore
from tdscore.data import Profiles
from tests.browser.driving import AS_SCRIPT, HOSTED, Analyst, server
from tests.making import SMALL, TEMPLATES, assert_same_study, tds_of, write_files

IN_THE_BROWSER = """async () => {
    const outcome = request => new Promise(done => request.onsuccess = () => done(request.result))
    const stores = (await outcome(indexedDB.open("tdscore"))).transaction(["studies", "parts"])
    const studies = outcome(stores.objectStore("studies").getAll())
    const parts = outcome(stores.objectStore("parts").count())
    return [(await studies).filter(one => !one.is_behind).map(one => one.name), await parts]
}"""
SPOIL_THE_DATA = """async name => {
    const outcome = request => new Promise(done => request.onsuccess = () => done(request.result))
    const database = await outcome(indexedDB.open("tdscore"))
    const stores = database.transaction(["studies", "parts"], "readwrite")
    const study = (await outcome(stores.objectStore("studies").getAll())).find(s => s.name == name)
    stores.objectStore("parts").put(new ArrayBuffer(study.sizes.files), `${study.key}/files`)
    await new Promise(done => stores.oncomplete = done)
}"""
NO_ROOM = """const put = IDBObjectStore.prototype.put
IDBObjectStore.prototype.put = function (...given) {
    if (window.isFull && this.name == "parts") throw new DOMException("", "QuotaExceededError")
    return put.apply(this, given)
}"""


class Host:
    """A server with one published study, which can be killed and started again."""

    def __init__(self, held, command, folder):
        self._held, self._command, self._folder = held, command, folder
        self.running = held.enter_context(server(command, TDSCORE_STUDIES=folder))

    def restart(self, **limits):
        self.running.send_signal(signal.SIGKILL)
        self.running.wait()
        again = server(
            self._command, port=self.running.port, TDSCORE_STUDIES=self._folder, **limits
        )
        self.running = self._held.enter_context(again)


@pytest.fixture
def host(request, tmp_path):
    (folder := tmp_path / "studies").mkdir()
    tdscore.save_study(tdscore.Study("Ours", tds_of(J="AAB", K="BBA")), folder / "ours.tdscore")
    with ExitStack() as held:
        yield Host(held, getattr(request, "param", HOSTED), folder)


@pytest.fixture
def visitor(browser, host):
    with Analyst(browser, host.running.url) as analyst:
        yield analyst


def kept_by(visitor, *names):
    """Wait until the browser holds these studies, and nothing of any other."""
    for _ in range(300):
        kept, n_parts = visitor.page.evaluate(IN_THE_BROWSER)
        if (sorted(kept), n_parts) == (sorted(names), 2 * len(names)):
            return
        visitor.page.wait_for_timeout(100)
    raise AssertionError(f"The browser has {kept}, in {n_parts} parts.")


def import_template(visitor, tmp_path, name):
    (path := tmp_path / f"{name}.csv").write_text(TEMPLATES["qda"].replace("Example", name))
    visitor.go("Data")
    visitor.import_files(path)


@pytest.mark.parametrize("host", [HOSTED, AS_SCRIPT], ids=["app", "plain script"], indirect=True)
def test_a_visitor_finds_their_study_exclusions_and_comments_after_a_kill(host, visitor, tmp_path):
    files = write_files(tdscore.demo_study(SMALL), tmp_path)
    visitor.open("data?study=ours")
    visitor.import_files(files["qda"], files["liking"], into_new="Mine")
    visitor.go("Data")
    visitor.tab("Exclusions")
    visitor.choose("Exclude a", "product")
    visitor.choose("Which", "Product Brew A")
    visitor.type("Reason for excluding", "Stale")
    visitor.click("Exclude")
    visitor.go("Report")
    visitor.write("Comment", "Look at Brew B")
    before = visitor.saved_study()
    kept_by(visitor, "Mine")

    host.restart()
    visitor.sees("Brought back “Mine” from this browser")
    visitor.settle()
    expect(visitor.open_study).to_have_value("Mine")
    visitor.expand("Sections, in order")
    visitor.sees("Look at Brew B")
    after = visitor.saved_study()
    assert_same_study(after, before)
    assert [(one.label, one.reason) for one in after.exclusions] == [("Product Brew A", "Stale")]

    visitor.page.set_viewport_size({"width": 500, "height": 900})  # The sidebar folds away.
    visitor.reload()
    visitor.write("Write your recommendation", "Launch it")
    visitor.page.close()
    host.restart()
    next_day = visitor.another_tab()
    next_day.open("report")
    next_day.sees("Launch it")
    assert next_day.studies() == ["Mine", "ours (published)"]


def test_work_on_a_published_study_comes_back_under_its_link(host, visitor):
    visitor.open("outliers?study=ours")
    kept_by(visitor)
    visitor.click("Exclude this trial")
    kept_by(visitor, "Ours")
    host.restart()
    visitor.open("outliers?study=ours")
    expect(visitor.sidebar).to_contain_text("Excluded from every page: 1 trial")
    assert visitor.studies() == ["Ours"]


def test_a_study_of_several_megabytes_comes_back_whole(host, visitor, tmp_path):
    units = pd.DataFrame({"product": ["P", "Q"] * 11_500, "panelist": map(str, range(23_000))})
    values = np.random.default_rng(0).random((len(units), 20))
    qda = Profiles.from_values(units, values, list("ABCDEFGHIJKLMNOPQRST"))
    tdscore.save_study(tdscore.Study("Large", qda=qda), path := tmp_path / "large.tdscore")
    assert path.stat().st_size > 3 * 2**20  # It comes back in several pieces.
    host.restart(TDSCORE_MEMORY_MB=4000)
    visitor.open()
    visitor.upload(path)
    visitor.page.get_by_role("button", name="Open large").click()
    visitor.sees("Opened large")
    visitor.go("Data")
    kept_by(visitor, "Large")
    host.restart(TDSCORE_MEMORY_MB=4000)
    visitor.open()
    assert visitor.saved_study().qda.fingerprint == qda.fingerprint


def test_a_study_that_cannot_come_back_is_named_and_stays_in_the_browser(host, visitor, tmp_path):
    visitor.open()
    for name in ("Oak", "Elm", "Fir"):
        import_template(visitor, tmp_path, name)
    kept_by(visitor, "Oak", "Elm", "Fir")
    visitor.page.evaluate(SPOIL_THE_DATA, "Fir")
    host.restart(TDSCORE_MAX_STUDIES=1)
    visitor.sees(
        "“Fir” could not be brought back from this browser. This is not a whole study file"
    )
    visitor.sees("“Oak” could not be brought back from this browser. A workspace holds 1 studies")
    visitor.settle()
    visitor.click("Forget it")
    kept_by(visitor, "Oak", "Elm")

    visitor.go("Data")
    visitor.tab("Studies")
    visitor.click("Delete the open study")
    visitor.click("Delete for good")
    visitor.click("Try again")
    expect(visitor.open_study).to_have_value("Oak")
    kept_by(visitor, "Oak")


def test_a_full_browser_says_which_study_it_lacks_then_and_after_a_restart(host, visitor, tmp_path):
    visitor.context.add_init_script(NO_ROOM)
    visitor.open()
    import_template(visitor, tmp_path, "Oak")
    kept_by(visitor, "Oak")
    visitor.page.evaluate("window.isFull = true")
    visitor.go("Report")
    visitor.write("Write your recommendation", "Launch it")
    expect(visitor.sidebar).to_contain_text("“Oak” is not kept in this browser")
    import_template(visitor, tmp_path, "Elm")
    expect(visitor.sidebar).to_contain_text("“Elm” is not kept in this browser")
    host.restart()
    visitor.sees("“Oak” lacks its last changes")
    visitor.sees("“Elm” could not be brought back")


def test_without_storage_a_lost_study_is_named_and_no_other_takes_its_place(
    host, visitor, tmp_path
):
    visitor.context.add_init_script("IDBFactory.prototype.open = () => { throw new Error() }")
    visitor.open()
    import_template(visitor, tmp_path, "Oak")
    expect(visitor.sidebar).to_contain_text("“Oak” is not kept in this browser")
    host.restart()
    visitor.sees("“Oak” is no longer on the server")
    expect(visitor.open_study).to_have_value("(none open)")


def test_forgotten_studies_are_in_neither_the_browser_nor_the_server(visitor, tmp_path):
    visitor.open()
    import_template(visitor, tmp_path, "Oak")
    other = visitor.another_tab()
    other.open()
    kept_by(visitor, "Oak")
    visitor.click("Forget my studies in this browser")
    visitor.click("Forget them for good")
    visitor.sees("Your studies are forgotten")
    kept_by(visitor)
    other.link_to("Curves").click()
    other.click("Start again")
    assert other.studies() == visitor.studies() == ["Ours"]
    kept_by(visitor)


def test_an_idle_workspace_comes_back(browser, tmp_path):
    quick_clock = "import sys, time; real = time.monotonic\n"
    quick_clock += "from pathlib import Path\n"
    quick_clock += "from pages.server import visitors\n"
    quick_clock += f"late = Path({str(tmp_path / 'late')!r})\n"
    quick_clock += "visitors.VISITORS._clock = lambda: real() + 7500 * late.exists()\n"
    command = [*AS_SCRIPT[:-1], quick_clock + AS_SCRIPT[-1]]
    with server(command) as running, Analyst(browser, running.url) as visitor:
        visitor.open()
        import_template(visitor, tmp_path, "Oak")
        kept_by(visitor, "Oak")
        (tmp_path / "late").touch()
        visitor.link_to("Data").click()
        visitor.sees("erased after 120 idle minutes")
        visitor.click("Start again")
        expect(visitor.open_study).to_have_value("Oak")
