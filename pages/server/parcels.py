"""A study as the two study files that a browser keeps.

"files" has its data, and "work" its name, edits and settings. So an edit sends a few kilobytes.
"""

import hashlib
import json

from pages.server.memory import room_for
from pages.server.needs import to_edit
from pages.server.uploads import open_study_file
from tdscore.data import Edits, Study
from tdscore.data.study_file import study_bytes


def files_digest(study: Study) -> str:
    """Return what changes when the "files" part does. A file's bytes and roles decide its rows."""
    described = [
        (s.id, s.name, s.mapping, s.data.describe(), s.dataset, s.on_duplicate, s.occasion)
        for s in study.sources
    ]
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:32]


def files_part(study: Study) -> bytes:
    """Return the data, with the renamings that make its files fit together."""
    names = Edits((), study.edits.product_names, study.edits.attribute_names)
    with room_for(to_edit(study)):
        return study_bytes(Study("Files", sources=study.sources, edits=names))


def work_part(study: Study) -> bytes:
    return study_bytes(Study(study.name, edits=study.edits, settings=study.settings))


def from_parts(files: bytes, work: bytes) -> Study:
    """Return the study, after all the checks that an uploaded study file gets."""
    data, own = open_study_file(files), open_study_file(work)
    return Study(own.name, sources=data.sources, edits=own.edits, settings=own.settings)
