"""The whole cohort: as a table, on a chart and side by side, with decisions on many lines at once."""

import time
from collections.abc import Sequence
from typing import cast

import numpy as np
import streamlit as st

from pages.components import record, text
from pages.components.deciding import decide_many, undo_button
from pages.components.selection_bar import OpenSelection, open_selection
from pages.components.settings_form import settings_button
from pages.explore import compare, scatter, table
from pages.explore.filters import filters
from pages.explore.picks import Picks
from recommender.arrays import Floats
from recommender.loop import best_first
from workflows.core.wording import counted
from workflows.ranking.background import LatestRanking, fingerprint, latest_ranking
from workflows.shortlist import exploring

_PATIENCE_SECONDS = 2
_FIRST_PATIENCE_SECONDS = 10
"""While there is no older ranking to show."""
_NEWS_SECONDS = 5
_VIEWS = ("Table", "Chart", "Side by side", "Checks")


def render() -> None:
    opened = open_selection("Explore", "Find lines, compare them, and decide many at once.")
    bar = st.container(horizontal=True, vertical_alignment="center")
    view = bar.segmented_control(
        "View", _VIEWS, default=_VIEWS[0], required=True, key="explore view", label_visibility="collapsed"
    )
    if opened.may_change:
        with bar:
            settings_button(opened.workspace, opened.selection)
    if view == "Checks":
        _checks(opened)
        return
    # A container of its own, so that a remark on the ranking does not shift what follows and redraw it.
    with st.container(key="remark"):
        cohort, index = opened.cohort, _index(opened)
    _news(opened)
    picks = Picks(opened)
    if view == "Side by side":
        rows = compare.side_by_side(opened, index)
        with bar:
            _record(opened, rows)
            _decide(opened, index, rows, f"Decide {counted(len(_candidates(opened, rows)), 'line')}…", picks)
            undo_button(opened)
        return
    found = exploring.matching(cohort, opened.state, filters(opened)) & ~cohort.is_check
    rows = best_first(np.nan_to_num(index), found).tolist()
    in_view = exploring.rows_in_view(cohort, opened.state, rows)
    (table.table if view == "Table" else scatter.scatter)(opened, in_view, index, picks)
    with bar:
        _actions(opened, index, rows, picks.among(in_view), picks)


@st.fragment(run_every=_NEWS_SECONDS)
def _news(opened: OpenSelection) -> None:
    """Told and not applied, since new decisions would move rows under the pointer."""
    with st.container(horizontal=True, vertical_alignment="center", key="news"), text.mendable():
        if news := exploring.news_since(opened.workspace, opened.state):
            text.message(news)
            if st.button("Show the changes", icon=":material/refresh:"):
                st.rerun()


def _index(opened: OpenSelection) -> Floats:
    """The breeder index. It stays as first drawn until something is decided, or ticked rows would move."""
    wanted = (opened.selection.id, fingerprint(opened.workspace, opened.state))
    if st.session_state.get("explored", (None,))[0] != wanted:
        with st.spinner("Ranking…"):
            followed = _await_ranking(opened, wanted[1])
        st.session_state["explored"] = wanted, followed
    followed = cast(LatestRanking | None, st.session_state["explored"][1])
    if followed is None or followed.fingerprint != wanted[1]:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.paragraph("The model is still learning from your latest decisions.", quiet=True)
            st.button(
                "Update the breeder index", type="tertiary", icon=":material/refresh:", on_click=_forget
            )
    if followed is None:
        return np.full(len(opened.cohort.names), np.nan)
    if followed.ranking.warning:
        text.paragraph(followed.ranking.warning, quiet=True)
    return followed.ranking.index_for(opened.cohort)


def _await_ranking(opened: OpenSelection, wanted: str) -> LatestRanking | None:
    started = time.monotonic()
    while True:
        followed = latest_ranking(opened.workspace, opened.state, 0.05)
        patience = _PATIENCE_SECONDS if followed else _FIRST_PATIENCE_SECONDS
        if (followed and followed.fingerprint == wanted) or time.monotonic() - started > patience:
            return followed


def _forget() -> None:
    st.session_state.pop("explored", None)


def _actions(opened: OpenSelection, index: Floats, shown: list[int], picked: list[int], picks: Picks) -> None:
    """Picked lines and shown lines have a button each, so that losing the picks never means all."""
    compared = picked or shown
    st.button(
        "Compare",
        icon=":material/view_column:",
        disabled=not 0 < len(compared) <= compare.MOST,
        help=f"Pick up to {compare.MOST} lines.",
        on_click=_compare,
        args=(opened, compared),
    )
    _record(opened, compared)
    if opened.may_change and st.button(f"Decide all {len(shown):,} shown…", disabled=not shown, key="all"):
        decide_many(opened, shown, index, picks.clear)
    _decide(opened, index, picked, f"Decide {len(_candidates(opened, picked)):,} picked…", picks)
    # Always there, or the first tick could wrap the row of buttons and move the table under the pointer.
    st.button(
        "Clear picks", type="tertiary", icon=":material/close:", disabled=not picked, on_click=picks.clear
    )
    if not opened.may_change:
        text.paragraph(f"{counted(len(shown), 'line')} shown", quiet=True)
    undo_button(opened)


def _record(opened: OpenSelection, rows: list[int]) -> None:
    record.button(opened.workspace, opened.cohort.info, [opened.cohort.names[row] for row in rows])


def _decide(opened: OpenSelection, index: Floats, rows: list[int], label: str, picks: Picks) -> None:
    candidates = _candidates(opened, rows)
    if opened.may_change and st.button(label, type="primary", disabled=not candidates, key="decide"):
        decide_many(opened, candidates, index, picks.clear)


def _candidates(opened: OpenSelection, rows: list[int]) -> list[int]:
    return [row for row in rows if not opened.cohort.is_check[row]]


def _compare(opened: OpenSelection, rows: Sequence[int]) -> None:
    st.session_state["explore view"] = "Side by side"
    st.session_state[compare.key(opened)] = [opened.cohort.names[row] for row in rows]


def _checks(opened: OpenSelection) -> None:
    cohort = opened.cohort
    now = [cohort.names[row] for row in np.flatnonzero(cohort.is_check)]
    text.paragraph(
        "Checks are always in view and never candidates. They belong to the cohort, so a change holds for "
        "every selection on it."
    )
    names = st.multiselect(
        "Checks",
        cohort.names,
        now,
        placeholder="Type a name",
        select_all=False,
        filter_mode="contains",
        disabled=not opened.workspace.may_decide,
    )
    if opened.workspace.may_decide and st.button(
        "Save checks", type="primary", disabled=set(names) == set(now)
    ):
        exploring.change_checks(opened.workspace, cohort, [cohort.names.index(name) for name in names])
        text.tell_after_rerun(f"Cohort {cohort.info.name} now has {counted(len(names), 'check')}.")
        st.rerun()
