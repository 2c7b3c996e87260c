"""A long run's progress bar and cancel button. The run goes on while the breeder is on other pages."""

from typing import Any

import streamlit as st

from pages.components import text
from workflows.core.jobs import Job, Work
from workflows.core.workspace import Workspace
from workflows.selections import history


@st.cache_resource(show_spinner=False)
def _jobs() -> dict[tuple[object, ...], tuple[Job[Any], str]]:
    """Kept by the server, not the tab, so that a reload finds its run again. With the data's revision."""
    return {}


def _key(workspace: Workspace, name: str) -> tuple[object, ...]:
    return workspace.place, workspace.user, name


def start(workspace: Workspace, name: str, work: Work[Any]) -> None:
    """Begin this breeder's run of that name, in place of any earlier one."""
    forget(workspace, name)
    _jobs()[_key(workspace, name)] = Job(work), history.revision(workspace)


def forget(workspace: Workspace, name: str) -> None:
    if found := _jobs().pop(_key(workspace, name), None):
        found[0].cancel()


def follow(workspace: Workspace, name: str, label: str, *, changes_data: bool = False) -> Any:
    """The run's result once it is ready, else None. Until then it shows progress under `label`."""
    job, revision = _jobs().get(_key(workspace, name), (None, ""))
    if job is None:
        return None
    if not job.finished:
        _progress(workspace, name, label, job)
        return None
    if not changes_data and revision != history.revision(workspace):
        text.message(
            "The data has changed since this was run. Run it again to include the changes.", "warning"
        )
    with text.mendable():
        return job.result()
    return None


@st.fragment(run_every=0.5)
def _progress(workspace: Workspace, name: str, label: str, job: Job[Any]) -> None:
    with st.container(border=True):
        bar, button = st.columns([6, 1], vertical_alignment="center")
        so_far = f"{label}: {job.done} of {job.total} steps done after {job.seconds:.0f} s"
        bar.progress(job.done / max(job.total, 1), so_far)
        if button.button("Cancel", key=f"cancel {name}", width="stretch"):
            forget(workspace, name)
            text.tell_after_rerun("The run was cancelled.", "info")
        st.caption("You can go on reviewing meanwhile. The result will be here when you come back.")
    if job.finished:
        st.rerun()
