"""The paper's and the talk's methods, for those who want them. No other page offers a choice among them."""

from importlib import import_module

import streamlit as st

from pages.components import session, text

# The module whose `methods` fills each tab. Its libraries load when the tab is opened.
_TABS = {
    "Selection model": "pages.methods.model",
    "Compare models": "pages.evaluation",
    "Prediction engines": "pages.predict",
    "Validation schemes": "pages.validate",
}


def render() -> None:
    workspace = session.workspace()
    text.heading(
        "Methods",
        "The models and tests of Michel et al. (2025), and the engines of Xavier (2023). "
        "You need none of this to select.",
        workspace.programme,
    )
    for tab, module in zip(
        st.tabs(list(_TABS), key="method", on_change="rerun"), _TABS.values(), strict=True
    ):
        if tab.open:
            with tab:
                import_module(module).methods(workspace)
