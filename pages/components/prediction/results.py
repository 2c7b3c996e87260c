"""What a prediction found: the lines' values, the trials behind them, and what looked wrong."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.components import charts, downloads, text
from pages.components.prediction import figures
from recommender.prediction.predicting import Prediction
from storage.formats.out.tables import csv_bytes
from storage.formats.plots.headers import short_name
from workflows.core.workspace import Workspace
from workflows.prediction.predicting import Outcome

_NUMBER = st.column_config.NumberColumn
_SHARE = partial(st.column_config.ProgressColumn, min_value=0, max_value=1, format="%.2f")


def show(workspace: Workspace, outcome: Outcome) -> None:
    for warning in outcome.warnings:
        text.message(warning, "warning")
    trait = next(iter(outcome.traits))
    if len(outcome.traits) > 1:
        trait = st.selectbox("Look at", list(outcome.traits), format_func=short_name, width=360)
    found = outcome.traits[trait]
    trials, known = found.corrected.trials, found.lines.dropna(subset="genetic_value")
    text.figures(
        {
            "Lines with a value": f"{len(known):,}",
            "Mean expected accuracy": _share(known["value_accuracy"].mean()),
            "Median trial heritability": _share(trials["heritability"].median()),
            "Plots": f"{trials['plots'].sum():,}",
            "Outliers": f"{trials['outliers'].sum():,}",
        }
    )
    sections = {"Lines": _lines, "Trials": _trials, "Field maps": _maps, "Outliers": _outliers}
    if found.correlations is not None:
        sections["Genetic correlations"] = _correlations
    if found.target_weights is not None:
        sections["Target"] = _target
    for tab, section in zip(st.tabs(list(sections), on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab:
                section(outcome, trait)
    download(workspace, "All values (CSV)", "breeding-values.csv", outcome.table("values"))
    text.paragraph(" ".join([*outcome.inputs.sources, *outcome.method]), quiet=True)


def download(workspace: Workspace, label: str, name: str, table: pd.DataFrame) -> None:
    downloads.button(
        label,
        lambda: csv_bytes(list(table.columns), table.round(6).itertuples(index=False)),
        f"simulated-{name}" if workspace.programme.simulated else name,
        icon=":material/download:",
        on_click="ignore",
    )


def _share(value: float) -> str:
    return "unknown" if pd.isna(value) else f"{value:.2f}"


def _digits(found: Prediction) -> str:
    spread = found.lines["genetic_value"].std()
    return ".0f" if spread > 30 else ".1f" if spread > 3 else ".2f" if spread > 0.3 else ".3g"


def _lines(outcome: Outcome, trait: str) -> None:
    found = outcome.traits[trait]
    digits = _digits(found)
    said = "The genetic value is how the line itself should perform: use it for advancement."
    table = outcome.table("values", trait)
    columns: dict[str, Any] = {
        "line": "Line",
        "family": "Family",
        "plots": "Plots",
        "performance": _NUMBER("Genetic value", format=f"%{digits}"),
        "value_accuracy": _SHARE("Its accuracy"),
    }
    if found.has_gebvs:
        base = f"{found.mean:{digits}}"
        said += f" The GEBV is what it passes on, as a deviation from {base}: use it to choose parents."
        columns |= {"gebv": _NUMBER("GEBV", format=f"%+{digits}"), "accuracy": _SHARE("Its accuracy")}
    text.paragraph(said, quiet=True)
    for site in found.at_sites:
        columns[f"expected at {site}"] = _NUMBER(f"Expected at {site}", format=f"%{digits}")
        columns[f"accuracy at {site}"] = _SHARE("Its accuracy")
    table = table.dropna(subset="performance")[list(columns)]
    table["family"] = table["family"].mask(table["family"] == "")
    st.dataframe(table.dropna(axis=1, how="all"), hide_index=True, column_config=columns, placeholder="")


def _trials(outcome: Outcome, trait: str) -> None:
    text.paragraph(
        "Heritability is that of a trial's line means, as in the trial results, and needs repeated lines. "
        "A trial that agrees poorly with the others counts for less.",
        quiet=True,
    )
    columns: dict[str, Any] = {
        "env": "Environment",
        "plots": "Plots",
        "lines": "Lines",
        "mean": _NUMBER("Mean", format=f"%{_digits(outcome.traits[trait])}"),
        "heritability": _SHARE("Heritability"),
        "field_share": _SHARE("Variation due to the field"),
        "outliers": "Outliers",
    }
    st.dataframe(outcome.table("trials", trait)[list(columns)], hide_index=True, column_config=columns)


def _maps(outcome: Outcome, trait: str) -> None:
    plots = outcome.traits[trait].corrected.plots.query("field >= 0")
    if plots.empty:
        text.message(
            "No trial has rows and columns for its plots, so only blocks and replicates were corrected."
        )
        return
    several = plots.groupby("env")["field"].transform("max") > 0
    labels = plots["env"].mask(several, plots["env"] + ", field " + (plots["field"] + 1).astype(str))
    chosen = st.selectbox("Trial", sorted(labels.unique()), width=360)
    charts.show(figures.field_maps(plots[labels == chosen], outcome.inputs.names), 400)


def _outliers(outcome: Outcome, trait: str) -> None:
    table = outcome.table("outliers", trait).drop(columns="trait").dropna(axis=1, how="all")
    if table.empty:
        text.message("No plot lies suspiciously far from what its line and place would suggest.", "success")
        return
    done = "were kept" if outcome.settings.filters.keep_outliers else "were left out"
    text.paragraph(
        f"These plots lie far from what their line and place suggest, and {done}. Keep a sound one under "
        "Trial results > Suspect plots. To mend a typing error, correct your file and upload it again.",
        quiet=True,
    )
    headings = {"env": "environment", "col": "column", "trial_median": "trial's median"}
    st.dataframe(table.rename(columns=headings).rename(columns=str.capitalize), hide_index=True)


def _correlations(outcome: Outcome, trait: str) -> None:
    related = outcome.traits[trait].correlations
    if related is not None:
        text.paragraph(
            "Near 1, the same lines are best in both. Near −1, the best in one are the worst.", quiet=True
        )
        size = min(260 + 24 * len(related), 800)
        charts.show(figures.correlation_map(related.rename(columns=short_name)), size, width=size + 300)


def _target(outcome: Outcome, trait: str) -> None:
    weights = outcome.traits[trait].target_weights
    if weights is not None:
        text.paragraph(
            "An environment counts by how accurate it is and how much it resembles the target.", quiet=True
        )
        columns: dict[str, Any] = {
            "_index": "Environment",
            "accuracy": _SHARE("Expected accuracy"),
            "likeness": _SHARE("Genetic correlation with the target"),
            "weight": _SHARE("Weight"),
        }
        st.dataframe(weights.sort_values("weight", ascending=False), column_config=columns)
