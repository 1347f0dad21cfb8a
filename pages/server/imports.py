"""Imports into a workspace, of which each study's last can be undone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from db import StudyEntry
from pages.server.workspaces import Workspace
from tdscore.data import Study
from tdscore.data.undoing import Import, undo_import

Add = Callable[[Study], Study]


def into_new(workspace: Workspace, name: str, add: Add) -> int:
    study = add(empty := Study(name))
    study_id = workspace.create(study)
    workspace.last_imports[study_id] = replace(Import.between(empty, study), began_the_study=True)
    return study_id


def into(workspace: Workspace, entry: StudyEntry, add: Add) -> None:
    done = []

    def add_and_record(before: Study) -> Study:
        done.append(Import.between(before, after := add(before)))
        return after

    # A file that is read anew is not one that the analyst wants gone from the older copies.
    workspace.change(entry, add_and_record, spares_older_copies=True)
    workspace.last_imports[entry.id] = done[0]


def last_of(workspace: Workspace, entry: StudyEntry, study: Study) -> Import | None:
    """Return the import that can be undone, if any."""
    last = workspace.last_imports.get(entry.id)
    return last if last and last.can_be_undone_in(study) else None


def undo(workspace: Workspace, entry: StudyEntry, done: Import) -> bool:
    """Undo an import unless that has been done. A study that it began goes too, if untouched."""
    if workspace.last_imports.get(entry.id) is not done:
        return False
    is_as_begun = done.began_the_study and entry in workspace.store.studies()
    if is_as_begun and not workspace.was_worked_on(entry):
        workspace.delete(entry.id, spares_older_copies=True)
    else:
        workspace.change(entry, partial(undo_import, done=done), spares_older_copies=True)
        workspace.last_imports.pop(entry.id, None)
    return True
