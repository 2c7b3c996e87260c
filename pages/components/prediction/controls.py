"""The choices that predicting and validating share."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components import session
from recommender.prediction.engines import ENGINES
from recommender.prediction.field import PlotFilters
from storage.formats.plots.headers import short_name
from workflows.catalogue.markers import genotyped_lines
from workflows.core.workspace import Workspace
from workflows.prediction.records import PlotData, RecordChoice, plot_data, uploaded_data


def plots_or_stop(workspace: Workspace) -> PlotData:
    """The plots or the uploaded entry means. With neither, the page ends here with the way to get some."""
    held = plot_data(workspace)
    # Without markers, means alone have nothing to add to themselves.
    if genotyped_lines(workspace) and not uploaded_data(workspace).values.empty:
        sources = {"Plots": held, "The cohorts' uploaded values": uploaded_data(workspace)}
        offered = [name for name, each in sources.items() if not each.values.empty]
        held = sources[st.radio("Learn from", offered, horizontal=True) if len(offered) > 1 else offered[0]]
    if held.values.empty:
        why = (
            "There are no measured plots yet. Upload a table with a row for each plot, a Breedbase or T3 "
            "download, a Field Book export with its layout, or a BMS fieldbook. Add markers if you have any."
        )
        session.dead_end(why, "upload", "Upload plots")
        st.stop()
    return held


def traits(place: DeltaGenerator, held: PlotData, offered: int) -> list[str]:
    """One that a link names comes first."""
    named = [each for each in st.query_params.get_all("trait") if each in held.values.columns]
    usual = list(dict.fromkeys([*named, *held.best_traits]))[:offered]
    return place.multiselect("Traits", list(held.values.columns), usual, format_func=short_name)


def linked_trials(held: PlotData) -> list[str]:
    """The names of those that were chosen in the trial results."""
    ids = st.query_params.get_all("trial")
    if held.uploaded or not ids:
        return []
    trials = held.measured.drop_duplicates("trial_id")
    return sorted(trials["env"][trials["trial_id"].astype(str).isin(ids)])


def engine_label(name: str) -> str:
    return f"{ENGINES[name].title}: for {ENGINES[name].suits}"


def records(held: PlotData) -> RecordChoice:
    weights = st.selectbox(
        "Weigh entry means by",
        list(held.values.columns),
        None,
        format_func=short_name,
        placeholder="Their standard errors, if any",
        help='A column of weights. One named like "yield SE" is taken for standard errors without asking.',
        width=360,
    )
    return RecordChoice(held.uploaded, weights)


def years_and_filters(held: PlotData) -> tuple[list[int], PlotFilters]:
    years = st.multiselect("Years", held.years, placeholder="All years") if len(held.years) > 1 else []
    with st.container(horizontal=True, gap="large"):
        spatial = st.toggle(
            "Correct for field position",
            st.query_params.get("spatial") != "off",
            help="Needs each plot's row and column.",
        )
        outliers = st.toggle(
            "Leave outliers out",
            True,
            help="The suspect plots of the trial results, unless you have kept them.",
        )
        units = st.toggle(
            "Leave out trials in another unit", True, help="Seven times the others, or a seventh."
        )
    return years, PlotFilters(spatial, keep_outliers=not outliers, keep_units=not units)
