"""What the pages on trials share: the choice of a trait, waiting for its results, and a table of figures."""

from collections.abc import Mapping

import streamlit as st

from pages.components import jobs, session, text
from storage.formats.out.tables import Table
from storage.formats.plots.headers import short_name
from workflows.catalogue.trials import TrialData, trial_data
from workflows.core.wording import fixed
from workflows.core.workspace import Workspace
from workflows.trials import analysis
from workflows.trials.choosing import TrialChoice, traits_in_order
from workflows.trials.results import TrialResults


def trials_or_stop(workspace: Workspace, offer: str) -> TrialData:
    """The programme's trials. Without any, the page ends here with its `offer` and how to get some."""
    held = trial_data(workspace)
    if not held.traits:
        why = (
            f"There are no measured plots yet. {offer} Upload a table with a row for each plot, a Breedbase "
            "or T3 download, a Field Book export with its layout, or a BMS fieldbook. No markers are needed."
        )
        session.dead_end(why, "upload", "Upload plots")
        st.stop()
    return held


def choose_trait(held: TrialData) -> str:
    """The choice follows the breeder from one of these pages to the next."""
    offered = traits_in_order(held)
    if st.session_state.get("trial trait") not in offered:
        last = st.session_state.get("last trial trait")
        st.session_state["trial trait"] = last if last in offered else offered[0]
    # Two labels can be alike once they are shortened.
    distinct = len(set(map(short_name, offered))) == len(offered)
    trait: str = st.selectbox(
        "Trait", offered, format_func=short_name if distinct else str, key="trial trait"
    )
    st.session_state["last trial trait"] = trait
    return trait


def results_or_stop(workspace: Workspace, choice: TrialChoice) -> TrialResults:
    """Trials that need fitting are fitted unasked. Where that takes long, the page ends with the progress."""
    name = f"trials {hash((choice, workspace.revision()))}"
    if not jobs.is_started(workspace, name):
        with st.spinner("Analysing the trials"):
            if stored := analysis.stored_results(workspace, choice):
                return stored
            work = analysis.results_work(workspace, choice)
            if not work.tasks:
                return work.assemble([])
        cancelled = st.session_state.get("trials begun") == name
        if cancelled and not st.button("Analyse the trials", type="primary"):
            st.stop()
        st.session_state["trials begun"] = name
        jobs.start(workspace, name, work)
    results: TrialResults | None = jobs.follow(workspace, name, "Analysing the trials", changes_data=True)
    if results is None:
        st.stop()
    jobs.forget(workspace, name)
    return results


def open_questions(results: TrialResults) -> None:
    """On a page other than the one where they are answered."""
    for question in results.questions:
        text.message(f"{question.text} It is not used until you answer, under Trial results.", "warning")


def figures_table(table: Table, decimals: Mapping[str, int]) -> None:
    places = {at: decimals[name] for at, name in enumerate(table.header) if name in decimals}
    rows = [
        [fixed(float(str(cell)), places[at]) if at in places else cell for at, cell in enumerate(row)]
        for row in table.rows
    ]
    text.table(table.header, rows, places)
