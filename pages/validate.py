"""How accurate are the predictions? Engines side by side, on plots that they never saw."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.components import charts, jobs, session, text
from pages.components.prediction import controls, figures, results
from recommender.prediction.engines import ENGINES
from recommender.prediction.schemes import SCHEMES
from recommender.prediction.validation import Validation
from storage.formats.plots.headers import short_name
from workflows.core.workspace import Workspace
from workflows.prediction.records import PlotData
from workflows.prediction.validating import validation_work

_JOB = "validation"
_NO_DIFFERENCE = 0.01
_SCORE = partial(st.column_config.NumberColumn, format="%.2f")
_COLUMNS: dict[str, Any] = {
    "scheme": "Test",
    "engine": "Engine",
    "r_within_env": _SCORE("Within environments", help="The mean correlation with each environment's plots."),
    "r_within_family": _SCORE("Within families", help="The same, among full sibs only."),
    "r_across_env": _SCORE("Across environments", help="Mostly a test of the site means."),
    "rmse": st.column_config.NumberColumn(
        "RMSE", format="%.4g", help="The usual error, in the trait's unit."
    ),
    "success": _SCORE("Success", help="The share of the best eighth that was predicted so."),
    "chance": _SCORE("By chance", help="The success of a random order. It is higher in small groups."),
    "expected_accuracy": _SCORE("Expected accuracy", help="What the model promised."),
    "realised_accuracy": _SCORE("Realised accuracy", help="The correlation, allowing for the plots' noise."),
    "records": "Records",
}


def render() -> None:
    workspace = session.workspace()
    text.heading(
        "How accurate are the predictions?",
        "Some plots are hidden from every step of the fit, predicted from the rest, and compared.",
        workspace.programme,
    )
    _controls(workspace, controls.plots_or_stop(workspace))
    if found := jobs.follow(workspace, _JOB, "Validating"):
        for warning in found.warnings:
            text.message(warning, "warning")
        for trait, own in found.scores.groupby("trait", sort=False):
            _scores(str(trait), own)
        results.download(workspace, "Scores (CSV)", "validation.csv", found.scores)
        text.paragraph(" ".join(found.sources), quiet=True)


def _controls(workspace: Workspace, held: PlotData) -> None:
    with st.container(border=True):
        first, second, third = st.columns([2, 3.2, 1], vertical_alignment="bottom")
        traits = controls.traits(first, held, 1)
        scheme = second.selectbox(
            "What to predict",
            list(SCHEMES),
            None,
            format_func=lambda name: SCHEMES[name].question,
            placeholder="New lines or, without markers, known lines elsewhere",
        )
        pressed = third.button("Validate", type="primary", width="stretch", icon=":material/play_arrow:")
        with st.expander("Engines, folds and filters"):
            left, right = st.columns([4, 1])
            engines = left.multiselect(
                "Engines",
                list(ENGINES),
                format_func=controls.engine_label,
                placeholder="Default, and with markers GBLUP",
            )
            folds = right.number_input("Folds", value=None, step=1, placeholder="Automatic")
            records = controls.records(held)
            years, filters = controls.years_and_filters(held)
    if pressed:
        with jobs.preparing(workspace, _JOB, "Reading plots and markers"):
            settings = Validation([scheme] if scheme else [], engines, folds, filters)
            jobs.start(workspace, _JOB, validation_work(workspace, traits, settings, years, records))


def _scores(trait: str, scores: pd.DataFrame) -> None:
    text.subheading(short_name(trait))
    scores = scores.assign(scheme=scores["scheme"].map(_test_label))
    best = scores.sort_values("r_within_env", ascending=False).iloc[0]
    if scores["scheme"].nunique() == 1 and pd.notna(best["r_within_env"]):
        level = scores["r_within_env"].min() > best["r_within_env"] - _NO_DIFFERENCE
        verdict = "The predictions reach" if level else f"{ENGINES[best['engine']].title} does best, with"
        text.message(
            f"{verdict} a correlation of {best['r_within_env']:.2f} with the hidden plots. The predicted top "
            f"eighth held {best['success']:.0%} of the field's top eighth; chance gives {best['chance']:.0%}."
        )
    charts.show(figures.engine_bars(scores), 130 + 34 * len(scores), key=f"bars {trait}")
    table = scores.assign(engine=[ENGINES[name].title for name in scores["engine"]])[list(_COLUMNS)]
    st.dataframe(table.dropna(axis=1, how="all"), hide_index=True, column_config=_COLUMNS)


def _test_label(name: str) -> str:
    scheme, _, environments = name.partition(", ")
    label = scheme.upper() if scheme.startswith("cv") else scheme.replace("-", " ").capitalize()
    label += " left out" * (scheme in ("family", "location", "year"))
    return f"{label}, {environments} environments" if environments else label
