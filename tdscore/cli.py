"""The `tdscore` command, which starts the dashboard on this computer."""

import argparse
import os
import runpy
import sys
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

STORE_VARIABLE = "TDSCORE_STORE"
"""Names the DuckDB file. Without it, each visitor gets a workspace in memory."""


def _app_file() -> Path:
    package = Path(__file__).parent
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def main() -> None:
    parser = argparse.ArgumentParser("tdscore", description="Start the tdscore dashboard.")
    parser.add_argument("--port", type=int, help="by default 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    arguments = parser.parse_args()

    home = Path(os.environ.get("TDSCORE_HOME") or platformdirs.user_data_dir("tdscore", False))
    home.mkdir(parents=True, exist_ok=True)
    try:
        only_one = FileLock(home / "tdscore.lock").acquire(blocking=False)
    except Timeout:
        sys.exit("tdscore is already running. Use its window, or close it first.")
    os.environ[STORE_VARIABLE] = str(home.resolve() / "studies.duckdb")
    print(f"Studies are kept in {os.environ[STORE_VARIABLE]}")

    sys.argv = ["streamlit", "run", str(_app_file()), "--server.address=127.0.0.1"]
    sys.argv += [f"--server.allowedHosts={host}" for host in ("127.0.0.1", "localhost")]
    sys.argv += [f"--server.port={arguments.port}"] if arguments.port else []
    sys.argv += ["--server.headless=true"] if arguments.no_browser else []
    with only_one:
        runpy.run_module("streamlit", run_name="__main__")
