"""Settling names that did not match, and parting names that should not have."""

from collections.abc import Callable, Mapping

import streamlit as st

from pages.components import text
from workflows.core.wording import counted
from workflows.importing.markers.naming import suggest

Settle = Callable[[Mapping[str, str]], None] | None
"""None for someone who may only look."""
_MOST_SUGGESTED = 500


def unmatched(key: str, names: list[str], lines: list[str], settle: Settle) -> None:
    """`settle` gets the line that each name stands for."""
    suggested = suggest(names[:_MOST_SUGGESTED], lines)
    if suggested:
        text.table(["Name in the file", "Line that it resembles"], list(suggested.items()))
        st.button(
            f"Accept {counted(len(suggested), 'suggestion')}",
            key=f"{key} suggested",
            on_click=settle,
            args=[suggested],
            disabled=not settle,
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Name without a line", names, key=f"{key} name {len(names)}")
        likely = lines.index(suggested[name]) if name in suggested else None
        line = st.selectbox(
            "is the line", lines, index=likely, key=f"{key} line {name}", placeholder="Type to search"
        )
        st.button(
            "Match", key=f"{key} match", disabled=not (line and settle), on_click=settle, args=[{name: line}]
        )


def respelt(key: str, spellings: Mapping[str, str], settle: Settle) -> None:
    text.table(["Name in the file", "Taken for the line"], list(spellings.items())[:_MOST_SUGGESTED])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Wrongly matched?",
            spellings,
            index=None,
            format_func=lambda name: f"{name} = {spellings[name]}",
            key=f"{key} wrong {len(spellings)}",
        )
        st.button(
            "Keep apart",
            key=f"{key} apart",
            disabled=not (name and settle),
            on_click=settle,
            args=[{name: name}],
        )
