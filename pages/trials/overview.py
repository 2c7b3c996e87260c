"""How good each trial was, how the trials agree, and one trial's field."""

import streamlit as st

from pages.components import analysing, charts, text
from pages.components.prediction import figures
from pages.trials import changing, units
from workflows.core.workspace import Workspace
from workflows.exporting.trial_tables import trials_table
from workflows.trials.results import TrialResults
from workflows.trials.screening import TrialChanges


def show(workspace: Workspace, results: TrialResults) -> None:
    analysing.figures_table(*trials_table(results))
    text.paragraph(
        "CV: the plot error, in percent of the mean. LSD: the least difference between two lines that is "
        "significant at 5%. A trial with a low heritability that agrees with no other is in doubt.",
        quiet=True,
    )
    _one_trial(workspace, results)
    related = results.correlations()
    if related.count().max() > 1:
        text.subheading("Do the trials rank the lines alike?")
        names = results.trials["env"].to_dict()
        charts.show(
            figures.correlation_map(related.rename(index=names, columns=names)), 260 + 18 * len(names)
        )
        text.paragraph("Correlations of the adjusted means, where two trials share enough lines.", quiet=True)


def _one_trial(workspace: Workspace, results: TrialResults) -> None:
    names: dict[int, str] = dict(zip(results.trials.index, results.trials["env"], strict=True))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        trial = st.selectbox("Look at", list(names), format_func=names.__getitem__, key="trial", width=320)
        if results.trials["why_not_used"][trial] == "left out":
            label, changes, verb = (
                "Use this trial again",
                TrialChanges(take_back=[trial]),
                "is used again for",
            )
        else:
            label, changes, verb = "Leave this trial out", TrialChanges(leave_out=[trial]), "is left out of"
        changing.button(workspace, results, label, changes, f"{names[trial]} {verb} {results.title}.")
        units.change(workspace, results, trial)
    plots = results.plots[results.plots["trial_id"] == trial].dropna(subset=["ground", "field", "row", "col"])
    for number, field in plots.groupby("field"):
        drawn = field.assign(corrected=field["value"] - field["ground"], line=range(len(field)))
        charts.show(figures.field_maps(drawn, field["line"].tolist()), key=f"field {number}")
    corrections = results.trials["corrected_for"][trial]
    about = "The maps show differences from the trial's usual value."
    if plots.empty:
        about = "A map needs each plot's row and column, and the correction for field position."
    text.paragraph(f"Corrected for {corrections or 'nothing'}. {about}", quiet=True)
