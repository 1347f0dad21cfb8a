"""Study files that the owner of a server offers to every visitor."""

import functools
import hashlib
import os
from pathlib import Path

from tdscore.data.study_file import EXTENSION


def published_studies() -> dict[str, Path]:
    """Return the files by stem, which is what a link's `?study=` names."""
    folder = Path(os.environ.get("TDSCORE_STUDIES") or Path(__file__).parents[2] / "studies")
    return {path.stem: path for path in sorted(folder.glob(f"*.{EXTENSION}"))}


def edition_of(file: Path) -> str:
    """Tell one state of a file from the next, since a host updates it without a restart."""
    return _digest(file, file.stat().st_mtime_ns)


@functools.lru_cache(256)
def _digest(file: Path, changed: int) -> str:
    """A new deployment changes a file's time, and visitors' browsers still know its edition."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
