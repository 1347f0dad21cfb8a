"""What shows in place of the pages while the file of studies cannot be used."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import streamlit as st

from db import Cause, StoreError
from db.recovery import Backup, find_backup, recover, set_log_aside, start_empty
from pages.widgets import text
from tdscore.data import DataError
from tdscore.data.notes import count, listing

_LOST = (Cause.DAMAGED, Cause.MISSING, Cause.FOREIGN)
# With the other causes no file can be replaced, and the studies are whole once that is mended.
_REPLACEABLE = (*_LOST, Cause.DAMAGED_LOG, Cause.NEWER, Cause.NEWER_DUCKDB, Cause.READ_ONLY_FILE)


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
                _go_on(lambda: ("Opened them without the latest changes.", set_log_aside(store)))
        _offer_recovery(find_backup(store), fault.cause, store)
        if fault.cause in _LOST and st.button("Start with no studies"):
            _go_on(lambda: ("Started with no studies.", start_empty(store)))
        if fault.cause in _REPLACEABLE:
            st.caption(
                "A file that is replaced stays in its folder, renamed, until you delete a study."
            )


def _offer_recovery(backup: Backup | None, cause: Cause, store: Path) -> None:
    st.subheader("From the backup, and what can be read", anchor=False)
    if backup:
        when = f"{backup.made:%Y-%m-%d at %H:%M}, {_age(datetime.now() - backup.made)} ago"
        names = _quoted(backup.studies)
        st.text(f"The backup was made on {when}. It holds {names}.")
    else:
        st.text("There is no backup that can be read whole. Saved study files can be imported.")
    if backup and cause not in _LOST:
        st.text("You should not need it: the way above keeps at least as much.")
    if cause in _LOST or (backup and cause in _REPLACEABLE):
        st.text("Each study is taken from the file if it is sound there, and else from the backup.")
        if st.button("Recover my studies", type="primary" if cause in _LOST else "secondary"):
            _go_on(lambda: _recovered(store))
    elif backup:
        st.download_button("Save a copy of the backup", backup.path.read_bytes, store.name)


def _recovered(store: Path) -> tuple[str, list[Path]]:
    saved, aside = recover(store)
    if saved.lost:
        text.say(f"Neither file has a sound copy of {_quoted(saved.lost)}.", is_error=True)
    origins = {"with all changes": saved.whole, "from the backup": saved.from_backup}
    news = (f"Recovered {_quoted(names)} {origin}." for origin, names in origins.items() if names)
    return " ".join(news), aside


def _quoted(names: Sequence[str]) -> str:
    return listing(f"“{name}”" for name in names)


def _age(elapsed: timedelta) -> str:
    if elapsed >= timedelta(days=2):
        return count(elapsed.days, "day")
    if elapsed >= timedelta(hours=2):
        return count(elapsed // timedelta(hours=1), "hour")
    return count(max(elapsed // timedelta(minutes=1), 1), "minute")


def _go_on(action: Callable[[], tuple[str, list[Path]]]) -> None:
    try:
        outcome, aside = action()
    except DataError as refusal:
        text.error(refusal)
        return
    if aside:
        outcome += (
            f" Kept in {aside[0].parent}, until you next delete a study or remove a file from one: "
            f"{listing(path.name for path in aside)}."
        )
    text.say(outcome)
    st.rerun()
