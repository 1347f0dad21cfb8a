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
    "validate": "validate the reservoir, 12 products",
    "first_prediction": "first prediction, released demo",
    "walk": "both model pages, usual size",
}


def _in_tree(tree: Path, job: str, folder: Path) -> dict[str, Any]:
    """Run a job in a fresh process that imports tdscore from the tree."""
    script = Path(__file__).with_name("release_jobs.py")
    command = [sys.executable, "-P", str(script), job, str(folder)]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    return json.loads(subprocess.check_output(command, cwd=tree, env=environment))


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive, released = folder / "released.zip", folder / "released"
        subprocess.run(["git", "archive", "-o", archive, _RELEASE], cwd=_ROOT, check=True)
        shutil.unpack_archive(archive, released)
        _in_tree(released, "save", folder)
        before = {job: _in_tree(released, job, folder) for job in _JOBS}
        show([{"released": _JOBS[job], **measured} for job, measured in before.items()])
        now = {job: _in_tree(_ROOT, job, folder) for job in _JOBS}
    show(
        [
            {
                "this version": _JOBS[job],
                **measured,
                "faster ×": before[job]["s"] / measured["s"],
                "less CPU ×": before[job]["CPU s"] / measured["CPU s"],
            }
            for job, measured in now.items()
        ]
    )
    print("The error is the RMSE once 90% have rated.")
