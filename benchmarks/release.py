"""The liking models against commit 9c8e803, on the same saved studies."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measuring import show

_RELEASE = "9c8e803"
_ROOT = Path(__file__).parents[1]
_JOBS = {
    "first_prediction": "first prediction, released demo",
    "validate": "validate the reservoir, 12 products",
    "walk": "both model pages, usual size",
}


def _in_tree(tree: Path, job: str, folder: Path) -> dict[str, Any]:
    """Run a job in a fresh process that imports tdscore from the tree."""
    script = Path(__file__).with_name("release_jobs.py")
    command = [sys.executable, "-P", str(script), job, str(folder)]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    return json.loads(subprocess.check_output(command, cwd=tree, env=environment))


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        archive, released = folder / "released.zip", folder / "released"
        subprocess.run(["git", "archive", "-o", archive, _RELEASE], cwd=_ROOT, check=True)
        shutil.unpack_archive(archive, released)
        _in_tree(released, "save", folder)
        for job, name in _JOBS.items():
            before, now = _in_tree(released, job, folder), _in_tree(_ROOT, job, folder)
            ratios = {measure: before[measure] / now[measure] for measure in now}
            rows = {"released": before, "this version": now, "ratio": ratios}
            show([{name: version, **measured} for version, measured in rows.items()])
    print("The error is the RMSE once 90% have rated.")
