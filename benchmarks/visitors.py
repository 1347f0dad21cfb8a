"""Five visitors walk every page of the demo at once, on a clean install of requirements.txt."""

import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from threading import Barrier

from playwright.sync_api import sync_playwright

from benchmarks.measuring import family_mb, show
from pages.widgets.navigation import PAGES
from tdscore.report.writing import FORMATS
from tests.browser.driving import BROWSER_FLAGS, HOSTED, ROOT, Analyst, server

_VISITORS = 5
_LONGEST_WAIT, _SAMPLE_SECONDS = 600, 0.1


def run() -> None:
    if not shutil.which("chromium"):
        print("chromium is not on the PATH, so nobody can visit.")
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        server([_clean_install(Path(folder)), *HOSTED[1:]]) as running,
        ThreadPoolExecutor(_VISITORS) as visitors,
    ):
        peaks = [0.0]
        together = Barrier(_VISITORS, lambda: peaks.append(0), _LONGEST_WAIT)
        visits = [visitors.submit(_visit, running.url, together) for _ in range(_VISITORS)]
        while wait(visits, _SAMPLE_SECONDS).not_done:
            peaks[-1] = max(peaks[-1], family_mb(running.pid))
        for visit in visits:
            visit.result()
    stages = ["every tab of every page", *(f"then a report each: {name}" for name in FORMATS)]
    show([{"stage": s, "server's peak, MB": mb} for s, mb in zip(stages, peaks[:-1], strict=True)])


def _clean_install(folder: Path) -> Path:
    run_module, requirements = [sys.executable, "-m"], str(ROOT / "requirements.txt")
    subprocess.check_call([*run_module, "venv", "--without-pip", str(folder)])
    subprocess.check_call(
        [*run_module, "uv", "pip", "install", "-q", "--python", str(folder), "-r", requirements]
    )
    return folder / "bin" / "python"


def _visit(url: str, together: Barrier) -> None:
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        visitor = Analyst(browser, url, height=900)
        visitor.open()
        visitor.click("Open the simulated demo study")
        for title in (entry.title for entry in PAGES.values()):
            visitor.go(title)
            for tab in visitor.tabs():
                visitor.tab(tab)
        together.wait()
        for label in FORMATS.values():
            visitor.choose("Format", label)
            visitor.click("Make the report")
            visitor.download("Download the report")
            together.wait()
