"""The `tdscore` command, which starts the dashboard on this computer, or writes a report."""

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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tdscore", description="Start the tdscore dashboard.")
    parser.add_argument("--port", type=int, help="by default 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    report = parser.add_subparsers(dest="command").add_parser(
        "report", help="write a report without a browser", description="Write a report."
    )
    report.add_argument("files", nargs="+", type=Path, metavar="FILE", help="data or study files")
    report.add_argument(
        "-o", "--output", required=True, type=Path, metavar="OUT", help=".pptx, .xlsx or .html"
    )
    report.add_argument("--yes", action="store_true", help="take each question's likeliest answer")
    report.add_argument("--preset", help="director, developer, panel or analyst")
    report.add_argument("--template", type=Path, help="a .pptx or .potx for the slides")
    report.add_argument("--anonymise", action="store_true", help="replace people's names")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    if arguments.command == "report":
        _report(arguments)
    else:
        _serve(arguments)


def _report(arguments: argparse.Namespace) -> None:
    # The dashboard's start does not wait for these.
    from tdscore.data import DataError
    from tdscore.report.command import report_files

    try:
        report_files(
            arguments.files,
            arguments.output,
            yes=arguments.yes,
            preset=arguments.preset,
            template=arguments.template,
            anonymise=arguments.anonymise,
        )
    except (DataError, OSError) as refusal:
        sys.exit(str(refusal))
    except (KeyboardInterrupt, EOFError):
        sys.exit("Cancelled.")


def _serve(arguments: argparse.Namespace) -> None:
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
