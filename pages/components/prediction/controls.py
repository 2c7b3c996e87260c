"""The choices that predicting and validating share."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components import session
from recommender.prediction.engines import ENGINES
from recommender.prediction.field import PlotFilters
from storage.formats.plots.headers import short_name
from workflows.core.workspace import Workspace
from workflows.prediction.loading import PlotData, plot_data


def plots_or_stop(workspace: Workspace) -> PlotData:
    """The programme's plots. Without any, the page ends here with the way to get some."""
    held = plot_data(workspace)
    if held.values.empty:
        why = (
            "There are no measured plots yet. Upload a table with a row for each plot, a Breedbase or T3 "
            "download, a Field Book export with its layout, or a BMS fieldbook. Add markers if you have any."
        )
        session.dead_end(why, "upload", "Upload plots")
        st.stop()
    return held


def traits(place: DeltaGenerator, held: PlotData, offered: int) -> list[str]:
    return place.multiselect(
        "Traits", list(held.values.columns), held.best_traits[:offered], format_func=short_name
    )


def engine_label(name: str) -> str:
    return f"{ENGINES[name].title}: for {ENGINES[name].suits}"


def years_and_filters(held: PlotData) -> tuple[list[int], PlotFilters]:
    years = st.multiselect("Years", held.years, placeholder="All years") if len(held.years) > 1 else []
    with st.container(horizontal=True, gap="large"):
        spatial = st.toggle("Correct for field position", True, help="Needs each plot's row and column.")
        outliers = st.toggle("Leave outliers out", True, help="Plots 4.5 standard deviations from their fit.")
        units = st.toggle("Convert trials in another unit", True, help="Four times the others, or a quarter.")
    return years, PlotFilters(spatial, keep_outliers=not outliers, keep_units=not units)
