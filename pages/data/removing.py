"""The confirmation before anything is removed."""

from collections.abc import Callable

import streamlit as st

from pages.components import text
from workflows.core.workspace import Workspace


def removal_button(workspace: Workspace, label: str, name: str, remove: Callable[..., list[str]]) -> None:
    """`remove(confirmed=...)` says what depends on the thing, and removes it only when confirmed."""
    if st.button(label, icon=":material/delete:", disabled=not workspace.may_decide):
        _confirm(name, remove(confirmed=False), remove)


@st.dialog("Remove for good?", width="medium")
def _confirm(name: str, losses: list[str], remove: Callable[..., list[str]]) -> None:
    text.subheading(name)
    text.message("\n".join(losses), "warning")
    with st.container(horizontal=True), text.mendable():
        if st.button("Keep it", type="primary"):
            st.rerun()
        if st.button("Remove it"):
            remove(confirmed=True)
            text.tell_after_rerun(f"Removed {name}.")
            st.rerun()
