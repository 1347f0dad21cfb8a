"""Five visitors walk every page of the demo at once, on a clean install of requirements.txt."""

import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import sync_playwright

from app import PAGES
from benchmarks.measuring import peak_mb, show, timed
from tests.browser.driving import BROWSER_FLAGS, HOSTED, ROOT, Analyst, server

_VISITORS = 5


def run() -> None:
    if not shutil.which("chromium"):
        print("chromium is not on the PATH, so nobody can visit.")
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        server([_clean_install(Path(folder)), *HOSTED[1:]]) as running,
        ThreadPoolExecutor(_VISITORS) as visitors,
    ):
        seconds, tabs = timed(lambda: sum(visitors.map(_walk, [running.url] * _VISITORS)))
        show([{"tabs opened": tabs, "s": seconds, "server's peak, MB": peak_mb(running.pid)}])


def _clean_install(folder: Path) -> Path:
    run_module, requirements = [sys.executable, "-m"], str(ROOT / "requirements.txt")
    subprocess.check_call([*run_module, "venv", "--without-pip", str(folder)])
    subprocess.check_call(
        [*run_module, "uv", "pip", "install", "-q", "--python", str(folder), "-r", requirements]
    )
    return folder / "bin" / "python"


def _walk(url: str) -> int:
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        visitor, n_opened = Analyst(browser, url, height=900), 0
        visitor.open()
        visitor.click("Open the simulated demo study")
        for title, _ in PAGES.values():
            visitor.go(title)
            for tab in visitor.tabs():
                visitor.tab(tab)
                n_opened += 1
        visitor.click("Make the report")
        visitor.download("Download the report")
        return n_opened
