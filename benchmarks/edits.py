"""Time in a browser from an edit to its page, at the usual size, on a laptop and on a server."""

import os
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.measuring import show
from benchmarks.studies import sized_study
from tests.browser.driving import BROWSER_FLAGS, HOSTED, LOCAL, ROOT, Analyst, server
from tests.making import write_files

_N_ROUNDS = 15
# The browser times it, from the click to the end of the run that shows the outcome.
_TIMED_CLICK = """(button, [words, isWanted]) => new Promise(done => {
    const app = document.querySelector("[data-testid=stApp]"), began = performance.now()
    const watcher = new MutationObserver(() => {
        const isIdle = app.dataset.testScriptState === "notRunning"
        if (isIdle && app.textContent.includes(words) === isWanted) {
            watcher.disconnect()
            done(performance.now() - began)
        }
    })
    watcher.observe(app, {subtree: true, childList: true, attributes: true, characterData: true})
    button.click()
})"""


def run() -> None:
    """TDSCORE_PEER may name a checkout of another version, which is timed in the same run."""
    if not (chromium := shutil.which("chromium")):
        print("chromium is not on the PATH, so nothing can be edited.")
        return
    peer = os.environ.get("TDSCORE_PEER")
    trees = {"ms": ROOT} | ({"peer, ms": Path(peer)} if peer else {})
    rows: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        for place, command in (("laptop", LOCAL), ("server", HOSTED)):
            for column, tree in trees.items():
                for edit, times in _time_edits(browser, command, tree).items():
                    rows[place, edit][column] = statistics.median(times)
    show([{"on a": place, "edit": edit} | own for (place, edit), own in rows.items()])


def _time_edits(browser: Any, command: list[str], tree: Path) -> dict[str, list[float]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        server(command, cwd=tree, TDSCORE_HOME=folder, TDSCORE_MEMORY_MB=4000) as running,
        Analyst(browser, running.url, height=900) as analyst,
    ):
        if (secret := Path(folder) / "tdscore.secret").exists():
            analyst.come_in(secret.read_text())
        analyst.open()
        analyst.import_files(*write_files(sized_study(1), Path(folder)).values())
        times = defaultdict(list)

        def click(edit: str, label: str, words: str, *, is_wanted: bool = True) -> None:
            button = analyst.page.locator("button, [role=menuitem]").filter(has_text=label).first
            times[edit].append(button.evaluate(_TIMED_CLICK, [words, is_wanted]))
            analyst.settle()

        analyst.go("Data")
        analyst.tab("Exclusions")
        analyst.choose("Exclude a", "panelist")
        for _ in range(_N_ROUNDS):
            analyst.choose("Which", "Panelist J01")
            click("exclude a panelist", "Exclude", "Excluded from every page: 1")
            click("undo that", "Undo", "Nothing is excluded")
        analyst.go("Report")
        for _ in range(_N_ROUNDS):
            analyst.open_entry_menu()
            click("remove a report's section", "Remove", "Put the removed sections back")
            click("put it back", "Put the removed", "Put the removed", is_wanted=False)
    return times
