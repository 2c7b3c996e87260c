"""Backups of the whole database: making one, and going back to one."""

from datetime import timedelta, timezone
from functools import partial

import streamlit as st

from pages.components import session, text
from pages.components.once import once
from storage.backups import Backup, BackupReason, folder_of
from workflows.admin import backing_up

WHY = {
    BackupReason.AUTOMATIC: "Automatic",
    BackupReason.REQUEST: "On request",
    BackupReason.UPGRADE: "Before an upgrade",
    BackupReason.DELETION: "Before a deletion",
    BackupReason.RESTORE: "Before a restore",
}


def render() -> None:
    database, user = session.database(), session.user()
    backups = backing_up.list_backups(database, user)
    text.heading("Backups", "Made by themselves while you work, and before every deletion and upgrade.")
    left, right = st.columns([3, 2], gap="large")
    with left:
        if backups:
            text.table(["Made", "Why", "Size"], [_row(backup) for backup in backups], numeric=[2])
        else:
            text.message("There is no backup yet.")
    with right, st.container(border=True):
        text.subheading("Back up")
        text.paragraph("Backups lie in this folder. Copy it to another disk now and then.")
        text.paragraph(str(folder_of(database.url)), quiet=True)
        if st.button("Back up now", type="primary", icon=":material/backup:", width="stretch"):
            with text.mendable(), st.spinner("Backing up…"):
                once("back up", partial(backing_up.back_up, database, user))
                text.tell_after_rerun("Backed up.")
                st.rerun()
    if backups:
        with right, st.container(border=True):
            text.subheading("Go back")
            chosen = st.selectbox(
                "Backup",
                backups,
                index=None,
                format_func=_label,
                placeholder="Choose the moment to go back to",
                key="backup",
            )
            if st.button("Restore…", disabled=chosen is None, width="stretch") and chosen:
                _confirm(chosen)


# Not dismissible, since the second click of a double click lands beside it.
@st.dialog("Restore this backup?", dismissible=False)
def _confirm(backup: Backup) -> None:
    text.paragraph(
        f"Every programme goes back to {_when(backup)}, for everyone. "
        "What you have now is backed up first, so you can return to it."
    )
    keep, restore = st.columns(2)
    if keep.button("Cancel", width="stretch"):
        st.rerun()
    if restore.button("Restore", type="primary", width="stretch"):
        with text.mendable(), st.spinner("Restoring…"):
            once(backup, partial(backing_up.restore, session.database(), session.user(), backup.path))
            text.tell_after_rerun(f"Restored to {_when(backup)}.")
            st.rerun()


def _row(backup: Backup) -> list[str]:
    return [_when(backup), WHY[backup.reason], f"{backup.size / 1e6:,.1f} MB"]


def _label(backup: Backup) -> str:
    return f"{_when(backup)} · {WHY[backup.reason]}"


def _when(backup: Backup) -> str:
    """On the viewer's clock, which need not be the server's."""
    offset = st.context.timezone_offset
    zone = None if offset is None else timezone(-timedelta(minutes=offset))
    return f"{backup.made_at.astimezone(zone):%d %b %Y, %H:%M:%S}"
