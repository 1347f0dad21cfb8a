"""A real server and a real browser, driven as an analyst would."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from copy import copy
from io import BytesIO
from pathlib import Path

from playwright.sync_api import expect

from tdscore import load_study

ROOT = Path(__file__).parents[2]
LOCAL = [sys.executable, "-c", "from tdscore.cli import main; main()", "--no-browser", "--port"]
HOSTED = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
HOSTED += ["--server.address=127.0.0.1", "--server.port"]
# `streamlit run` would find the `st.App` in app.py, which a host may not look for.
_RUN_AS_SCRIPT = """
import os, sys
from streamlit import config
from streamlit.web import bootstrap

config._main_script_path = os.path.abspath("app.py")
flags = {"server_headless": True, "server_address": "127.0.0.1", "server_port": int(sys.argv[1])}
bootstrap.load_config_options(flags)
bootstrap.run(config._main_script_path, False, [], flags)
"""
AS_SCRIPT = [sys.executable, "-c", _RUN_AS_SCRIPT]
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=60_000)


@contextmanager
def server(command, cwd=ROOT, port=0, **environment):
    """Yield the process, with its address as `url`, and end it afterwards."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    own = ("PYTHONPATH", "TDSCORE_MEMORY_MB")
    inherited = {name: value for name, value in os.environ.items() if name not in own}
    environment = inherited | {name: str(value) for name, value in environment.items()}
    process = subprocess.Popen([*map(str, command), str(port)], cwd=cwd, env=environment)
    process.port, process.url = port, f"http://127.0.0.1:{port}"
    try:
        _wait_until_healthy(process)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(15)
        except subprocess.TimeoutExpired:
            process.kill()


def _wait_until_healthy(process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        assert process.poll() is None, "The server ended at its start."
        with suppress(OSError), direct.open(f"{process.url}/_stcore/health", timeout=2):
            return
        time.sleep(0.1)
    raise AssertionError("The server did not start.")


class Analyst:
    """One visitor, with a browser profile of their own."""

    def __init__(self, browser, url, height=2400, patience=300, width=1400, **options):
        self.url, self.patience = url, patience
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.page = self.context.new_page()
        self.problems = []
        self._watch_page()

    def _watch_page(self):
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", self._watch)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def _watch(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.problems.append(f"Fetched {request.url}")

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def sidebar(self):
        return self.page.get_by_test_id("stSidebar")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def open_study(self):
        return self.sidebar.get_by_role("combobox")

    @property
    def charts(self):
        return self.main.get_by_test_id("stVegaLiteChart")

    @property
    def finding(self):
        return self.main.locator("[class*=st-key-finding-]").first.inner_text()

    def settle(self):
        """Wait until nothing runs, and fail if anything went wrong."""
        self.page.locator("h1, [data-testid=stAlert], [data-testid=stException]").first.wait_for()
        busy = self.page.locator(
            "[data-testid=stApp]:not([data-test-script-state=notRunning]), [data-stale=true], "
            "[data-testid=stProgress], [data-testid=stSkeleton]"
        )
        deadline, quiet = time.monotonic() + self.patience, 0
        while quiet < 4:
            assert time.monotonic() < deadline, "The page never settled."
            self.page.wait_for_timeout(100)
            quiet = 0 if busy.count() else quiet + 1
        exceptions = self.page.get_by_test_id("stException").all_inner_texts()
        assert not exceptions, exceptions
        assert not self.problems, self.problems

    def open(self, path="data"):
        self.page.goto(f"{self.url}/{path}")
        self.settle()

    def come_in(self, secret):
        """Take the cookie without opening a page, so that the server stays cold."""
        assert self.context.request.get(f"{self.url}/?secret={secret}").ok

    def another_tab(self):
        """Return the same visitor in a second tab of their browser."""
        twin = copy(self)
        twin.page = self.context.new_page()
        twin._watch_page()
        return twin

    def link_to(self, title):
        """By letter case, "Data" is not "(no data)"."""
        return self.page.get_by_test_id("stSidebarNavLink").filter(has_text=re.compile(title))

    def go(self, title):
        self.link_to(title).click()
        expect(self.page.locator("h1")).to_have_text(title)
        self.settle()

    def tab(self, label):
        self.page.get_by_role("tab", name=label, exact=True).click()
        self.settle()

    def tabs(self):
        return self.page.get_by_role("tab").all_inner_texts()

    def each_tab(self):
        """Open each tab in turn, and yield its label. A page without tabs yields once."""
        for label in self.tabs() or [""]:
            if label:
                self.tab(label)
            yield label

    def click(self, label):
        self.page.get_by_role("button", name=label).first.click()
        self.settle()

    def expand(self, label):
        self.page.locator("summary").filter(has_text=label).first.click()
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.page.keyboard.press("Escape")
        self.settle()

    def type(self, label, words):
        self.page.get_by_label(label, exact=True).fill(words)
        self.page.keyboard.press("Enter")
        self.settle()

    def open_entry_menu(self, nth=0):
        """Open the menu of one of the report's sections, and their list if it is folded."""
        menus = self.main.get_by_role("button", name=re.compile("^Edit( |$)(?!your)"))
        if not menus.count():
            self.expand("Sections, in order")
        menus.nth(nth).click()

    def edit_entry(self, choice, nth=0):
        self.open_entry_menu(nth)
        self.page.get_by_role("menuitem", name=choice).click()
        self.settle()

    def write(self, label, words, nth=0, *, saves=True):
        """Type into the dialog that a button opens, or the menu of a report's section."""
        if label == "Comment":
            self.edit_entry(label, nth)
        else:
            self.main.get_by_role("button", name=label).nth(nth).click()
        self.dialog.get_by_role("textbox").fill(words)
        if saves:
            self.dialog.get_by_role("button", name="Save").click()
            expect(self.dialog).to_have_count(0)
            self.settle()

    def double_click(self, label, pause):
        """The pause lets the first click reach the server, which may draw the page anew."""
        self.main.get_by_role("button", name=label).first.hover()
        self.page.mouse.down()
        self.page.mouse.up()
        self.page.wait_for_timeout(pause)
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)
        self.settle()

    def reload(self):
        self.page.reload()
        self.settle()

    def upload(self, *paths):
        self.page.locator("input[type=file]").set_input_files([str(path) for path in paths])
        expect(
            self.main.get_by_role("button", name=re.compile("^(Import|Open .*tdscore)"))
        ).to_be_visible()
        for path in paths:
            # A later card's question may name the file too.
            naming = self.main.locator("strong, button p").filter(has_text=path.name)
            expect(naming.first).to_be_visible()
        self.settle()

    def take_likeliest_readings(self):
        questions = self.main.get_by_role("radiogroup", name=re.compile("What does .* hold"))
        for number in range(questions.count()):
            questions.nth(number).locator("label").first.click()
            self.settle()

    def import_files(self, *paths, into_new=""):
        self.upload(*paths)
        self.take_likeliest_readings()
        if into_new:
            if self.page.get_by_role("combobox", name="Import into").count():
                self.choose("Import into", "A new study")
            self.type("Name of the new study", into_new)
        self.click(re.compile("^Import"))
        self.sees("Imported")

    def edit_cell(self, row, column, words):
        """Type into the first table, which is a canvas, by the keyboard. Both count from 0."""
        self.main.get_by_test_id("data-grid-canvas").first.wait_for()
        self.main.get_by_test_id("stDataFrame").first.click(position={"x": 30, "y": 50})
        for key in ["ArrowDown"] * row + ["ArrowRight"] * column + ["Enter"]:
            self.page.wait_for_timeout(100)
            self.page.keyboard.press(key)
        self.page.locator("#portal textarea").fill(words)
        self.page.keyboard.press("Enter")
        self.settle()

    def studies(self):
        self.sidebar.get_by_role("combobox").click()
        self.page.get_by_role("option").first.wait_for()
        names = self.page.get_by_role("option").all_inner_texts()
        self.page.keyboard.press("Escape")
        return names

    def saved_study(self):
        return load_study(BytesIO(self.download("Save the study file")))

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).first.click()
        return Path(download.value.path()).read_bytes()

    def section(self, key):
        return self.main.locator(f".st-key-section-{key}")

    def click_mark(self, description, section=""):
        """Click the mark of a chart whose accessible description matches."""
        place = self.section(section) if section else self.main
        chart = place.get_by_test_id("stVegaLiteChart")
        marks = chart.locator("path[role=graphics-symbol]").and_(chart.get_by_label(description))
        marks.first.click(force=True)
        self.settle()

    def sees(self, words):
        expect(self.main).to_contain_text(words)
