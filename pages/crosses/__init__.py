"""Planning the crosses of a cohort's accepted lines."""

from dataclasses import replace
from hashlib import sha256

import streamlit as st

from pages.components import fields, session, text
from pages.components.cohort_choice import choose_cohort
from pages.components.cross_desk import cross_desk
from pages.components.desk import PAGE_STYLE
from pages.crosses import dialogs
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import Workspace
from workflows.crossing import parents, planning, settings
from workflows.crossing.settings import PlanSettings
from workflows.selections import cross_log, lists, log


def render() -> None:
    workspace = session.workspace()
    if not list_cohorts(workspace):
        session.dead_end("There are no lines to cross yet.", "upload", "Upload your lines")
        return
    st.html(PAGE_STYLE)
    with st.container(horizontal=True, vertical_alignment="center", key="crosses-heading"):
        text.heading("Crosses", programme=workspace.programme)
        cohort = choose_cohort(workspace, "crosses", parents.usual_cohort)
        plan = _choose_plan(workspace, cohort)
        if plan:
            dialogs.buttons(workspace, cohort, plan)
    if plan is None:
        _start(workspace, cohort)
        return
    state = log.load(workspace, plan.id)
    with st.container(key="replaced"), st.spinner("Predicting every pair of parents…"):
        planning.propose(workspace, planning.plan_inputs(workspace, state), state)
    # The desk has the control of diversity itself. Any other setting makes it another plan.
    others = repr(replace(PlanSettings.of(state), diversity=0))
    cross_desk(workspace, plan, sha256(others.encode()).hexdigest()[:8])


def _choose_plan(workspace: Workspace, cohort: CohortInfo) -> Selection | None:
    """None for a new one."""
    plans = {each.uid[:8]: each for each in cross_log.list_plans(workspace, cohort.id)}
    own = [uid for uid, each in plans.items() if each.breeder == workspace.user]
    may_start = workspace.may_decide and not cross_log.open_plan_among(list(plans.values()), workspace.user)
    options = [*plans, *["new"] * (may_start or not plans)]
    chosen = session.recall("plan") or ""
    chosen = chosen if chosen in plans else (own or list(plans) or options)[-1]
    # A viewer has nothing to choose where there is one plan, but must see whose it is.
    if len(options) > 1 or (plans and not own):
        labels = {uid: each.name if uid in own else lists.titled(each) for uid, each in plans.items()}
        chosen = st.selectbox(
            "Plan",
            options,
            options.index(chosen),
            format_func=lambda uid: labels.get(uid, "A new plan"),
            label_visibility="collapsed",
            key=f"crosses-plan-{options}",
            width=190,
        )
    session.keep(plan=chosen)
    return plans.get(chosen)


def _start(workspace: Workspace, cohort: CohortInfo) -> None:
    if not workspace.may_decide:
        text.message(f"No crosses have been planned for cohort {cohort.name} yet.")
        return
    usual = PlanSettings()
    pools = parents.choose_parents(workspace, parents.source_selection(workspace, cohort, usual), usual)
    with st.container(border=True, width=640):
        text.subheading("Which parents will give the most lines that you would accept?")
        text.paragraph(
            "The progeny of every pair are predicted and judged by your own decisions. You accept or reject "
            "the proposed crosses, or add your own, and the rest of the plan follows."
        )
        text.paragraph(f"The parents are {pools.source}. You can add checks and other cohorts' lines next.")
        for warning in pools.warnings:
            text.message(warning, "warning")
        count = fields.count(
            "Crosses to make", f"crosses-count-{cohort.id}", planning.usual_crosses(pools), width=170
        )
        if st.button("Plan the crosses", type="primary", key=f"crosses-start-{cohort.id}"):
            session.keep(plan=settings.start(workspace, cohort, crosses=count).uid[:8])
            st.rerun()
