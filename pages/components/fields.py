"""Fields that show a saved setting and can be emptied again.

Streamlit puts a field back to its `value` or `index` when it is emptied. So these are drawn without one, and
the saved setting goes in through the session state.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from workflows.selections.adjusting import as_typed

Option = TypeVar("Option")


def number(label: str, key: str, saved: float | None = None, **look: Any) -> str:
    """The text, for `adjusting.typed_number`. A browser's own number field would take 40,5 for 405."""
    show_saved(key, as_typed(saved))
    typed: str = st.text_input(label, key=key, autocomplete="off", **look)
    return typed


def count(label: str, key: str, saved: int | None, **look: Any) -> int | None:
    """It has no bounds, since a field keeps back a number outside them and the old one would be saved."""
    show_saved(key, saved)
    typed: int | None = st.number_input(label, value=None, step=1, key=key, **look)
    return typed


def choice(
    label: str, key: str, options: Sequence[Option], saved: Option | None, **look: Any
) -> Option | None:
    """A saved choice stays among the options, so that saving the form does not drop it."""
    show_saved(key, saved)
    offered = [*options, saved] if saved is not None and saved not in options else options
    selectbox: Callable[..., Option | None] = st.selectbox
    return selectbox(label, offered, key=key, **{"index": None} | look)


def choices(label: str, key: str, options: Sequence[str], saved: Sequence[str], **look: Any) -> list[str]:
    show_saved(key, list(saved))
    chosen: list[str] = st.multiselect(label, list(dict.fromkeys([*options, *saved])), key=key, **look)
    return chosen


def show_saved(key: str, saved: object) -> None:
    """When the field is first drawn, and whenever the setting has changed, perhaps in another tab."""
    if key not in st.session_state or st.session_state.get(f"{key} saved") != saved:
        st.session_state[key] = st.session_state[f"{key} saved"] = saved
