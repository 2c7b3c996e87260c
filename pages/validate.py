"""How accurate are the predictions? Engines side by side, on plots that they never saw."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.components import charts, jobs, session, text
from pages.components.prediction import controls, figures, results
from recommender.prediction.engines import DEFAULT, ENGINES
from recommender.prediction.schemes import SCHEMES
from recommender.prediction.validation import Validation
from storage.formats.plots.headers import short_name
from workflows.core.workspace import Workspace
from workflows.prediction.records import PlotData
from workflows.prediction.validating import usual_schemes, validation_work

_JOB = "validation"
_USUAL = {
    "forward": ("Next year", "The last year's plots are hidden, and predicted from the years before."),
    "cv1": ("New lines", "A share of the lines is hidden in turn, and predicted from its markers."),
    "location": ("A new site", "Each site is hidden in turn, and predicted from the others."),
}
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
    _section(workspace, choices=False)


def methods(workspace: Workspace) -> None:
    _section(workspace, choices=True)


def _section(workspace: Workspace, *, choices: bool) -> None:
    _controls(workspace, controls.plots_or_stop(workspace), choices)
    if found := jobs.follow(workspace, _JOB, "Validating"):
        for warning in found.warnings:
            text.message(warning, "warning")
        for trait, own in found.scores.groupby("trait", sort=False):
            _scores(str(trait), own)
        results.download(workspace, "Scores (CSV)", "validation.csv", found.scores)
        text.paragraph(" ".join(found.sources), quiet=True)


def _controls(workspace: Workspace, held: PlotData, choices: bool) -> None:
    with st.container(border=True):
        first, second, third = st.columns([2, 3.2, 1], vertical_alignment="bottom")
        traits = controls.traits(first, held, 1)
        with second:
            scheme = _any_scheme() if choices else _usual_scheme(workspace, held)
        pressed = third.button("Validate", type="primary", width="stretch", icon=":material/play_arrow:")
        engines, folds = _engines_and_folds() if choices else ([DEFAULT], None)
        if scheme in _USUAL and not choices:
            text.paragraph(_USUAL[scheme][1], quiet=True)
        with st.expander("Years and filters"):
            records = controls.records(held)
            years, filters = controls.years_and_filters(held)
    if pressed:
        with jobs.preparing(workspace, _JOB, "Reading plots and markers"):
            settings = Validation([scheme] if scheme else [], engines, folds, filters)
            jobs.start(workspace, _JOB, validation_work(workspace, traits, settings, years, records))


def _usual_scheme(workspace: Workspace, held: PlotData) -> str | None:
    """None leaves the choice to the data, where they allow none of the three."""
    possible = usual_schemes(workspace, held)
    if not possible:
        return None
    chosen: str | None = st.segmented_control(
        "What to predict",
        possible,
        default=possible[0],
        required=True,
        format_func=lambda name: _USUAL[name][0],
    )
    return chosen


def _any_scheme() -> str | None:
    return st.selectbox(
        "What to predict",
        list(dict.fromkeys([*_USUAL, *SCHEMES])),
        None,
        format_func=lambda name: SCHEMES[name].question,
        placeholder="New lines or, without markers, known lines elsewhere",
    )


def _engines_and_folds() -> tuple[list[str], int | None]:
    left, right = st.columns([4, 1])
    engines = left.multiselect(
        "Engines",
        list(ENGINES),
        format_func=controls.engine_label,
        placeholder="Default, and with markers GBLUP",
    )
    return engines, right.number_input("Folds", value=None, step=1, placeholder="Automatic")


def _scores(trait: str, scores: pd.DataFrame) -> None:
    text.subheading(short_name(trait))
    scores = scores.assign(scheme=scores["scheme"].map(_test_label))
    best = scores.sort_values("r_within_env", ascending=False).iloc[0]
    if scores["scheme"].nunique() == 1 and pd.notna(best["r_within_env"]):
        level = scores["r_within_env"].min() > best["r_within_env"] - _NO_DIFFERENCE
        verdict = "The predictions reach" if level else f"{ENGINES[best['engine']].title} does best, with"
        text.message(
            f"{best['scheme']}. {verdict} a correlation of {best['r_within_env']:.2f} with the hidden plots. "
            f"The predicted top eighth held {best['success']:.0%} of the field's top eighth; "
            f"chance gives {best['chance']:.0%}."
        )
    table = scores.assign(engine=[ENGINES[name].title for name in scores["engine"]])[list(_COLUMNS)]
    if len(scores) > 1:
        charts.show(figures.engine_bars(scores), 130 + 34 * len(scores), key=f"bars {trait}")
    elif best["engine"] == DEFAULT:
        table = table.drop(columns="engine")
    st.dataframe(table.dropna(axis=1, how="all"), hide_index=True, column_config=_COLUMNS)


def _test_label(name: str) -> str:
    if name in _USUAL:
        return _USUAL[name][0]
    scheme, _, environments = name.partition(", ")
    label = scheme.upper() if scheme.startswith("cv") else scheme.replace("-", " ").capitalize()
    label += " left out" * (scheme in ("family", "year"))
    return f"{label}, {environments} environments" if environments else label
