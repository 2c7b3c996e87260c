"""A long run's progress bar and cancel button. The run goes on while the breeder is on other pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import streamlit as st

from pages.components import text
from workflows.core.jobs import Job, Work
from workflows.core.workspace import Workspace
from workflows.selections import history


class _Run(NamedTuple):
    job: Job[Any]
    revision: str
    subject: object


@st.cache_resource(show_spinner=False)
def _jobs() -> dict[tuple[object, ...], _Run]:
    """Kept by the server, not the tab, so that a reload finds its run again."""
    return {}


def _key(workspace: Workspace, name: str) -> tuple[object, ...]:
    return workspace.place, workspace.user, name


@contextmanager
def preparing(workspace: Workspace, name: str, label: str) -> Iterator[None]:
    """Around `start`. The last run goes first, or its result would stand under this one's error."""
    forget(workspace, name)
    with text.mendable(), st.spinner(label):
        yield


def start(workspace: Workspace, name: str, work: Work[Any], subject: object = None) -> None:
    """Begin this breeder's run of that name. It holds only while `follow` is given the same `subject`."""
    forget(workspace, name)
    _jobs()[_key(workspace, name)] = _Run(Job(work), history.revision(workspace), subject)


def is_started(workspace: Workspace, name: str) -> bool:
    return _key(workspace, name) in _jobs()


def forget(workspace: Workspace, name: str) -> None:
    if found := _jobs().pop(_key(workspace, name), None):
        found.job.cancel()


def follow(
    workspace: Workspace, name: str, label: str, *, changes_data: bool = False, subject: object = None
) -> Any:
    """The run's result once it is ready, else None. Until then it shows progress under `label`."""
    if (run := _jobs().get(_key(workspace, name))) is None:
        return None
    job, revision = run.job, run.revision
    if run.subject != subject:
        forget(workspace, name)
        text.message("Your decisions or data have changed since the last run. Run it again.")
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
