"""What the programme holds: its files, cohorts, traits and markers, with the means to correct them."""

from importlib import import_module

import streamlit as st

from pages.components import session, text
from pages.components.importing import cards
from workflows.importing.inventory import list_imports

# The title, and the module in `pages.data`.
_VIEWS = {
    "Cohorts": "cohorts",
    "Traits": "traits",
    "Markers": "markers",
    "Population": "population",
    "Names": "names",
    "Files": "files",
}


def render() -> None:
    st.html(cards.STYLE)
    workspace = session.workspace()
    text.heading("Data", f"What programme {workspace.programme.name} holds.", workspace.programme)
    if not list_imports(workspace):
        session.dead_end("Nothing has been imported yet.", "upload", "Upload your lines")
        return
    for tab, module in zip(
        st.tabs(list(_VIEWS), key="data view", on_change="rerun"), _VIEWS.values(), strict=True
    ):
        if tab.open:
            with tab, text.mendable():
                import_module(f"pages.data.{module}").show(workspace)
