"""One button takes trials and markers to a cohort that is ready to select from."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components import jobs, session, text
from pages.components.prediction import controls, results
from recommender.prediction.engines import DEFAULT, ENGINES
from recommender.prediction.predicting import PredictionSettings
from storage.formats.words import some
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.corrections import show_columns
from workflows.prediction.destinations import CohortChoice, Members, likely_cohorts
from workflows.prediction.predicting import prediction_work, read_covariates
from workflows.prediction.records import PlotData
from workflows.prediction.writing import Purpose, WrittenValues, and_write, not_in_use

_JOB = "prediction"
_USUAL_TRAITS = 3
_NAMED = "New: choose the trials and a name"
_NOWHERE = "None: only look"
_PURPOSES: dict[Purpose, str] = {
    "both": "Genetic values, with GEBVs beside them",
    "advancement": "Genetic values only",
    "parents": "GEBVs only, for choosing parents",
}


def render() -> None:
    workspace = session.workspace()
    text.heading(
        "From trials to a selection",
        "Field trends are taken out, trials are combined, and markers carry what was learnt to every line.",
        workspace.programme,
    )
    _section(workspace, choices=False)


def methods(workspace: Workspace) -> None:
    _section(workspace, choices=True)


def _section(workspace: Workspace, *, choices: bool) -> None:
    _controls(workspace, controls.plots_or_stop(workspace), choices)
    if done := jobs.follow(workspace, _JOB, "Predicting", changes_data=True):
        if workspace.revision() not in (done.revision, st.session_state.get("switched at")):
            text.message("The data has changed since this was run. Predict again to include it.", "warning")
        if done.written:
            with text.mendable():
                _written(workspace, done.written)
        results.show(workspace, done.outcome)


def _written(workspace: Workspace, written: WrittenValues) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.message(written.sentence, "success")
        if st.button("Go to selecting", type="primary", icon=":material/arrow_forward:"):
            session.go("home")
        session.link("validate", "How accurate are they?")
    beside, why = not_in_use(workspace, written)
    if beside:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.message(why)
            if st.button("Use the new values instead", disabled=not workspace.may_decide):
                show_columns(workspace, written.cohort_id, beside)
                st.session_state["switched at"] = workspace.revision()
                text.tell_after_rerun(f"The cohort now shows and ranks by {some(beside)}.")
                st.rerun()


def _controls(workspace: Workspace, held: PlotData, choices: bool) -> None:
    with st.container(border=True):
        first, second, third = st.columns([3, 2.2, 1], vertical_alignment="bottom")
        traits = controls.traits(first, held, _USUAL_TRAITS)
        destination = _destination(second, workspace, held)
        pressed = third.button("Predict", type="primary", width="stretch", icon=":material/play_arrow:")
        layout = held.measured
        sizes = counted(len(layout), held.noun), counted(layout["line_id"].nunique(), "line")
        text.paragraph(
            f"From {' of '.join(sizes)} in {counted(layout['env'].nunique(), 'environment')}.", quiet=True
        )
        engine = DEFAULT
        if choices:
            engine = st.selectbox("Engine", list(ENGINES), format_func=controls.engine_label)
            st.caption(ENGINES[engine].summary)
        with st.expander("Target environments, years and filters"):
            purpose = st.selectbox("The cohort gets", list(_PURPOSES), format_func=_PURPOSES.__getitem__)
            targets, covariates = _targets(held)
            records = controls.records(held)
            years, filters = controls.years_and_filters(held)
    if pressed:
        with jobs.preparing(workspace, _JOB, "Reading plots and markers"):
            settings = PredictionSettings(engine, filters, targets, covariates)
            work = prediction_work(workspace, traits, settings, years, destination, records)
            jobs.start(workspace, _JOB, and_write(workspace, work, purpose))


def _destination(place: DeltaGenerator, workspace: Workspace, held: PlotData) -> CohortChoice | None:
    offered = likely_cohorts(workspace, held) if workspace.may_decide else {}
    linked = controls.linked_trials(held)
    labels = [*offered, *[_NAMED] * workspace.may_decide, _NOWHERE]
    label = place.selectbox("Into cohort", labels, len(offered) if linked else 0)
    if label != _NAMED:
        return offered.get(label)
    # A field of its own, since a name typed into a list without Enter never arrives.
    left, right, box = st.columns([3, 2.2, 1], vertical_alignment="bottom")
    newest_first = held.measured.sort_values(["year", "env"], ascending=[False, True])["env"].unique()
    trials = left.multiselect("With the lines of", newest_first, linked, placeholder="All the latest trials")
    name = right.text_input("Name of the new cohort", max_chars=100)
    members: Members = "first-year" if box.checkbox("First-year lines only") else "latest"
    return CohortChoice(name, members, must_be_new=True, trials=trials)


def _targets(held: PlotData) -> tuple[list[str], pd.DataFrame | None]:
    left, right = st.columns(2)
    upload = right.file_uploader(
        "Site covariates (optional)",
        help="A row for each location or environment, with numbers such as rainfall or latitude. "
        "A site that you have not sown yet can then be a target too.",
    )
    covariates = None
    if upload:
        with text.mendable(), TemporaryDirectory() as folder:
            (path := Path(folder) / "sites").write_bytes(upload.getvalue())
            covariates = read_covariates(path, upload.name)
    places = dict.fromkeys([*held.places, *(() if covariates is None else covariates.index)])
    return left.multiselect("Aim at", list(places), placeholder="All environments alike"), covariates
