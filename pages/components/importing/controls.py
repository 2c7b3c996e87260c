"""Widgets that show a guess and report a correction."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from pages.components.fields import show_saved

DIRECTIONS = {1: "Higher is better", -1: "Lower is better", 0: "No direction"}


def choice(
    label: str,
    key: str,
    names: Mapping[Any, str],
    current: object,
    chosen: Callable[[Any], None],
    **look: Any,
) -> None:
    """`chosen` is called before the page is drawn again. The key holds `current`, so a new guess shows."""
    key = f"{key} {label} {current}"
    values = list(names)

    def changed() -> None:
        if st.session_state[key] is not None:
            chosen(values[st.session_state[key]])

    selectbox: Callable[..., object] = st.selectbox
    selectbox(
        label,
        range(len(values)),
        index=values.index(current) if current in names else None,
        format_func=lambda at: names[values[at]],
        key=key,
        on_change=changed,
        **look,
    )


def entry(label: str, key: str, current: str, entered: Callable[[str | None], None], **look: Any) -> None:
    """A line of text; `entered` gets None for a blank."""
    key = f"{key} {label}"
    show_saved(key, current)
    st.text_input(
        label,
        key=key,
        max_chars=300,
        on_change=lambda: entered(st.session_state[key].strip() or None),
        **look,
    )
