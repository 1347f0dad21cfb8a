"""One file that holds a whole study: data, mappings, edits, settings and seeds."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from tdscore.data.archive import MAX_UNPACKED_BYTES, Archive, pack
from tdscore.data.files import MAX_FILE_BYTES, FileLike, read_bytes
from tdscore.data.information import FACT_COLUMNS
from tdscore.data.notes import require
from tdscore.data.sources import Source
from tdscore.data.study import Edits, Study

EXTENSION = "tdscore"
FORMAT_VERSION = 3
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
    """Write `study` as a study file, to `path`, which may also be a binary file object."""
    if not isinstance(path, str | os.PathLike):
        path.write(study_bytes(study))
        return
    # An earlier file of that name is replaced only by a whole one.
    unfinished = Path(f"{os.fspath(path)}.part")
    unfinished.write_bytes(study_bytes(study))
    unfinished.replace(path)


def load_study(path: FileLike, *, most_bytes: int = MAX_UNPACKED_BYTES) -> Study:
    """Read the study file at `path`, which may also be a binary file object.

    One of an older format is migrated in memory. A damaged, foreign or newer one raises
    `DataError`, as does one that unpacks to more than `most_bytes`.
    """
    archive = Archive(read_bytes(path, MAX_FILE_BYTES), "study file", most_bytes)
    version: Any = archive.manifest.get("version")
    is_ours = archive.manifest.get("format") == _FORMAT and isinstance(version, int)
    require(is_ours and version >= 1, "This is not a tdscore study file.")
    require(
        version <= FORMAT_VERSION,
        f"This study file has format {version}, from a newer tdscore. Upgrade to open it.",
    )
    migrations = [migrate for later, migrate in _MIGRATIONS.items() if later > version]
    content = archive.unpack(_Content, migrations)
    for source in content.sources:
        source.data.check()
    study = Study(
        content.name, sources=content.sources, edits=content.edits, settings=content.settings
    )
    study.check()
    return study


def _to_format_2(content: dict[str, Any], archive: Archive) -> None:
    """Make the changes that db/migrations/2.sql makes to a store."""
    for data in (source["data"] for source in content["sources"]):
        if data["kind"] == "qda":
            data["evaluations"] = data.pop("reviews")
            ratings = archive.part(data["ratings"])
            data["ratings"] = ratings.rename(columns={"review": "evaluation"})
        if data["kind"] == "liking":
            data["ratings"] = data.pop("scores")
            described = archive.part(data.pop("descriptors"))
            facts = described.rename(columns={"consumer": "name", "descriptor": "field"})
            data["facts"] = facts.assign(about="consumer")[FACT_COLUMNS].astype("str")
    if "n_segments" in (prefmap := content["settings"].get("prefmap", {})):
        content["settings"]["consumers"] = {"n_segments": prefmap.pop("n_segments")}
    offered = content["edits"]["offered"]
    content["edits"]["offered"] = {"TDS": offered} if offered else {}


# Format 3 only adds fields, and their defaults say what older files meant.
_MIGRATIONS: dict[int, Callable[[dict[str, Any], Archive], None]] = {2: _to_format_2}
