"""The cohorts: what each has, and its name, year and stage."""

from functools import partial

import streamlit as st

from pages.components import session, text
from pages.components.importing.controls import choice
from pages.data.removing import removal_button
from storage.queries.cohort_data import CohortData
from storage.queries.traits import Basis
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.catalogue.markers import genotyped_lines
from workflows.catalogue.traits import list_traits
from workflows.core.workspace import Workspace
from workflows.importing.corrections import edit_cohort, show_columns
from workflows.importing.removal import remove_cohort


def show(workspace: Workspace) -> None:
    cohorts = {cohort.id: cohort for cohort in reversed(list_cohorts(workspace))}
    if not cohorts:
        session.dead_end("There is no cohort yet.", "upload", "Upload your lines")
        return
    genotyped = genotyped_lines(workspace).keys()
    left, right = st.columns([5, 2], gap="large")
    with left:
        rows = []
        for info in cohorts.values():
            cohort = load_cohort(workspace, info.id)
            candidates = cohort.line_ids[~cohort.is_check].tolist()
            families = len(set(filter(None, cohort.families)))
            counts = [info.candidates, int(cohort.is_check.sum()), families, len(cohort.traits)]
            rows.append([info.name, str(info.year), info.stage, *counts, len(genotyped & candidates)])
        text.table(["Cohort", "Year", "Stage", "Lines", "Checks", "Families", "Traits", "With markers"], rows)
        text.paragraph(
            "A cohort learns from earlier cohorts at its stage. "
            "Lines without markers are ranked by their traits.",
            quiet=True,
        )
    with right.container(border=True):
        chosen = cohorts[st.selectbox("Change a cohort", cohorts, format_func=lambda key: cohorts[key].name)]
        with st.form(f"cohort {chosen.id}", border=False):
            name = st.text_input("Name", chosen.name, max_chars=100)
            first, second = st.columns(2)
            year = first.number_input("Year", value=chosen.year)
            stage = second.text_input("Stage", chosen.stage or "", max_chars=100)
            if st.form_submit_button("Save", type="primary", disabled=not workspace.may_decide):
                with text.mendable():
                    edit_cohort(workspace, chosen.id, name=name, year=year, stage=stage)
                    text.tell_after_rerun(f"Saved cohort {name}.")
                    st.rerun()
        _bases(workspace, load_cohort(workspace, chosen.id))
        removal_button(
            workspace,
            "Remove this cohort…",
            f"cohort {chosen.name}",
            partial(remove_cohort, workspace, chosen.id),
        )


def _bases(workspace: Workspace, cohort: CohortData) -> None:
    """For each trait that the cohort has on several bases, the one that it shows and is ranked by."""
    for trait in list_traits(workspace):
        own = [each for each in cohort.columns if each.trait_id == trait.id]
        if any(each not in cohort.traits for each in own):
            text.paragraph(f"For {trait.name}, show and rank by")
            choice(
                f"Values shown for {text.spoken(trait.name)}",
                f"basis {cohort.info.id} {trait.id}",
                {each.name: each.name + " (uploaded)" * (each.basis == Basis.UPLOADED) for each in own},
                next(each.name for each in own if each in cohort.traits),
                lambda name: show_columns(workspace, cohort.info.id, [name]),
                label_visibility="collapsed",
                disabled=not workspace.may_decide,
            )
