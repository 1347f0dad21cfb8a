"""The `tdscore` command, which starts the dashboard on this computer, or writes a report."""

import argparse
import os
import sys
from contextlib import suppress
from pathlib import Path

from tdscore import __version__
from tdscore.launcher import serve, store_file

STORE_VARIABLE = "TDSCORE_STORE"
"""Names the DuckDB file. Without it, each visitor gets a workspace in memory."""

_HIGHEST_PORT = 65535


def _port(typed: str) -> int:
    if not typed.isdecimal() or not 0 < int(typed) <= _HIGHEST_PORT:
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to {_HIGHEST_PORT}")
    return int(typed)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tdscore", description="Start the tdscore dashboard.")
    parser.add_argument("--version", action="version", version=f"tdscore {__version__}")
    parser.add_argument("--port", type=_port, help="by default 8501, or the next free one")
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
        store = store_file()
        os.environ[STORE_VARIABLE] = str(store)
        with suppress(KeyboardInterrupt):
            serve(store, arguments.port, open_browser=not arguments.no_browser)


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
