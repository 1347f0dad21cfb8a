"""What shows in place of the pages while the file of studies cannot be used."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import streamlit as st

from db import Cause, StoreError
from db.recovery import Backup, find_backup, restore_backup, set_log_aside, start_empty
from pages.widgets import text
from tdscore.data import DataError
from tdscore.data.notes import count, listing

_LOST = (Cause.DAMAGED, Cause.MISSING, Cause.FOREIGN)
# With the other causes no file can be replaced, and the studies are whole once that is mended.
_REPLACEABLE = (*_LOST, Cause.DAMAGED_LOG, Cause.NEWER, Cause.READ_ONLY_FILE)


def show(fault: StoreError, store: Path) -> None:
    """Name the cause, and offer the ways on that can work with it."""
    with st.container(width=760):
        st.title("Your studies cannot be opened", anchor=False)
        text.error(fault)
        st.button("Try again", icon=":material/refresh:")
        if fault.cause is Cause.DAMAGED_LOG:
            st.subheader("Without the latest changes", anchor=False)
            st.text("The file of your studies is sound. Only the changes in that record are lost.")
            if st.button("Go on without them", type="primary"):
                _recover(set_log_aside, store, "Opened your studies without the latest changes.")
        st.subheader("From the backup", anchor=False)
        if backup := find_backup(store):
            _offer_backup(backup, fault.cause, store)
        else:
            st.text("There is no backup that can be read. Saved study files can still be imported.")
        if fault.cause in _LOST and st.button("Start with no studies"):
            _recover(start_empty, store, "Started with no studies.")
        if fault.cause in _REPLACEABLE:
            st.caption("No file is deleted: any that is replaced stays in its folder, renamed.")


def _offer_backup(backup: Backup, cause: Cause, store: Path) -> None:
    when = f"{backup.made:%Y-%m-%d at %H:%M}, {_age(datetime.now() - backup.made)} ago"
    names = listing(f"“{name}”" for name in backup.studies)
    st.text(f"The backup was made on {when}. It holds {names}, without any later changes.")
    if cause not in _LOST:
        st.text("You should not need it: the way above keeps more of your work.")
    if cause in _REPLACEABLE:
        if st.button("Restore the backup", type="primary" if cause in _LOST else "secondary"):
            _recover(restore_backup, store, f"Restored the backup made on {when}.")
    else:
        st.download_button("Save a copy of the backup", backup.path.read_bytes, store.name)


def _age(elapsed: timedelta) -> str:
    if elapsed >= timedelta(days=2):
        return count(elapsed.days, "day")
    if elapsed >= timedelta(hours=2):
        return count(elapsed // timedelta(hours=1), "hour")
    return count(max(elapsed // timedelta(minutes=1), 1), "minute")


def _recover(action: Callable[[Path], list[Path]], store: Path, outcome: str) -> None:
    try:
        aside = action(store)
    except DataError as refusal:
        text.error(refusal)
        return
    if aside:
        outcome += (
            f" Kept in {store.parent}, until you next delete a study or remove a file from one: "
            f"{listing(path.name for path in aside)}."
        )
    text.say(outcome)
    st.rerun()
