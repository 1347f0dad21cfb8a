"""`tdscore report` from its start to its file, on data files of three sizes."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import tdscore
from benchmarks.measuring import show, timed
from benchmarks.studies import sized_study
from tests.making import write_files

_REPORTS = {
    "director's slides, s": ("director", "pptx"),
    "web page, s": ("analyst", "html"),
}


def run() -> None:
    studies = {"the demo": tdscore.demo_study(), "usual": sized_study(1), "10×": sized_study(10)}
    show([{"study": name} | _times(study) for name, study in studies.items()])


def _times(study: tdscore.Study) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        files = list(write_files(study, Path(folder)).values())
        return {
            name: timed(partial(_report, files, preset, Path(folder) / f"report.{format}"))[0]
            for name, (preset, format) in _REPORTS.items()
        }


def _report(files: list[Path], preset: str, output: Path) -> None:
    options = ["--yes", "--preset", preset, "-o", str(output)]
    command = [sys.executable, "-m", "tdscore", "report", *map(str, files), *options]
    subprocess.run(command, check=True, capture_output=True)
