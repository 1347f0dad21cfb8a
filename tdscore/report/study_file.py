"""One file that holds a whole study: data, mappings, edits, settings and seeds."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from tdscore.data import Edits, Source, Study, require
from tdscore.data.archive import Archive, pack
from tdscore.readers.files import MAX_FILE_BYTES, FileLike, read_bytes

EXTENSION = "tdscore"
FORMAT_VERSION = 1
_FORMAT = "tdscore study"


@dataclass(frozen=True)
class _Content:
    name: str
    sources: list[Source]
    edits: Edits
    settings: dict[str, dict[str, Any]]


def study_bytes(study: Study) -> bytes:
    """Return the study file. One that could not be opened again is refused now."""
    content = _Content(study.name, list(study.sources), study.edits, study.settings)
    packed = pack(content, {"format": _FORMAT, "version": FORMAT_VERSION})
    require(
        len(packed) <= MAX_FILE_BYTES, f"A study file is limited to {MAX_FILE_BYTES // 2**20} MB."
    )
    Archive(packed, "study file").unpack(_Content)
    return packed


def save_study(study: Study, path: str | os.PathLike[str] | BinaryIO) -> None:
    """Write a study file, to a path or a binary file object."""
    if not isinstance(path, str | os.PathLike):
        path.write(study_bytes(study))
        return
    # An earlier file of that name is replaced only by a whole one.
    unfinished = Path(f"{os.fspath(path)}.part")
    unfinished.write_bytes(study_bytes(study))
    unfinished.replace(path)


def load_study(path: FileLike) -> Study:
    """Read a study file. A damaged, foreign, oversized or newer one raises `DataError`."""
    archive = Archive(read_bytes(path, MAX_FILE_BYTES), "study file")
    version = archive.manifest.get("version")
    is_ours = archive.manifest.get("format") == _FORMAT and isinstance(version, int)
    require(is_ours, "This is not a tdscore study file.")
    require(
        version == FORMAT_VERSION,
        f"This study file has format {version}, from a newer tdscore. Upgrade to open it.",
    )
    content = archive.unpack(_Content)
    study = Study(
        content.name, sources=content.sources, edits=content.edits, settings=content.settings
    )
    for source in study.sources:
        source.data.check()
    study.check()
    return study
