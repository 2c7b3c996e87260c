"""The cohort that the pages of the next season are about. It is kept from one of them to the other."""

from collections.abc import Callable

import streamlit as st

from pages.components import session
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import Workspace


def choose_cohort(
    workspace: Workspace, page: str, usual: Callable[[Workspace, Selection | None], CohortInfo]
) -> CohortInfo:
    """Until one has been chosen, `usual` finds it from the tab's selection."""
    by_name = {each.name: each for each in reversed(list_cohorts(workspace))}
    chosen = by_name.get(session.recall("cohort") or "") or usual(
        workspace, session.find_selection(workspace)
    )
    name = st.selectbox(
        "Cohort",
        list(by_name),
        list(by_name).index(chosen.name),
        format_func="Cohort {}".format,
        label_visibility="collapsed",
        key=f"{page}-cohort-{workspace.programme.id}",
        width=160,
    )
    session.keep(cohort=name)
    return by_name[name]
