"""The lines picked in the table or on the chart. They stay picked from one view to the other."""

from collections.abc import Iterable

import streamlit as st

from pages.components.selection_bar import OpenSelection


class Picks:
    """Kept by entry id, and handed out as rows of the cohort."""

    def __init__(self, opened: OpenSelection) -> None:
        self._cohort, self._key = opened.cohort, f"picks-{opened.selection.id}"

    def among(self, rows: Iterable[int]) -> list[int]:
        picked = st.session_state.get(self._key, ())
        return [row for row in rows if self._cohort.entry_ids[row] in picked]

    def keep(self, rows: Iterable[int]) -> None:
        st.session_state[self._key] = set(self._cohort.entry_ids[list(rows)].tolist())

    def keep_from_chart(self, rows: Iterable[int], *, drawn_on: bool) -> None:
        """A chart reports nothing of the picks that it starts with, so they stand until it is drawn on."""
        st.session_state["chart drawn on"] |= drawn_on
        if st.session_state["chart drawn on"]:
            self.keep(rows)

    def clear(self) -> None:
        self.keep(())
        st.session_state["picks cleared"] = st.session_state.get("picks cleared", 0) + 1

    def widget(self, name: str, rows: list[int]) -> tuple[str, set[int]]:
        """A key for a table or chart of these rows, and the picks that it starts with.

        Streamlit names what is picked by position, so other rows need another widget. One that is drawn with
        the same picks each time keeps its sorting or zoom.
        """
        layout = hash(self._cohort.entry_ids[rows].tobytes())
        key = f"{name}-{self._key}-{st.session_state.get('picks cleared', 0)}-{layout}"
        if key not in st.session_state or st.session_state["picks at first"][0] != key:
            st.session_state["picks at first"] = key, set(self.among(rows))
            st.session_state["chart drawn on"] = False
        return key, st.session_state["picks at first"][1]
