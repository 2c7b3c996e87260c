"""The tables of `TrialResults`, which describes their columns."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from recommender.trials import comparisons, screening
from recommender.trials.series import SeriesFit
from recommender.trials.single import TrialFit
from storage.queries.trials import TrialInfo
from workflows.trials.counts import sites_of
from workflows.trials.results import PlotStatus

_TERMS = {
    "set": "sets",
    "rep": "replicates",
    "block": "blocks",
    "field": "fields",
    "row": "rows",
    "col": "columns",
}
_ESTIMATES = ["blue", "blue_se", "blup", "reliability"]


def plot_table(
    plots: pd.DataFrame, fitted: Mapping[int, pd.Index], fits: Mapping[int, TrialFit]
) -> pd.DataFrame:
    """`fitted` has the ids of the plots of each fit."""
    columns = {name: [getattr(fit, name) for fit in fits.values()] for name in ("fitted", "ground", "field")}
    columns["suspect"] = [
        screening.suspects(plots.loc[fitted[each], ["value", "lean"]], fit) for each, fit in fits.items()
    ]
    ids = np.concatenate([fitted[each] for each in fits])
    table = plots.assign(
        **{name: pd.Series(np.concatenate(parts), ids, dtype=float) for name, parts in columns.items()}
    )
    table["used"] = table["fitted"].notna()
    table["fitted"] = table["fitted"].fillna(
        table.groupby(["trial_id", "line_id"])["fitted"].transform("mean")
    )
    reasons = {
        PlotStatus.LEFT_OUT: table["left_out"],
        PlotStatus.HELD_OUT: table["slip"],
        PlotStatus.UNIT_IN_QUESTION: table["in_question"],
        PlotStatus.KEPT: table["kept"],
        PlotStatus.SUSPECT: table["suspect"] == 1,
    }
    table["status"] = np.select(
        list(reasons.values()), [each.value for each in reasons], PlotStatus.SOUND.value
    )
    table["residual"] = table["value"] - table["fitted"]
    table["field"] = table["field"].where(table["field"] >= 0)
    return table.drop(columns=["left_out", "slip", "in_question", "kept", "suspect", "lean", "unit_answered"])


def cell_table(records: pd.DataFrame, plots: pd.DataFrame, unused: Collection[int]) -> pd.DataFrame:
    renamed = {
        "trial": "trial_id",
        "line": "line_id",
        "site": "location",
        "standard_error": "se",
        "plots": "n_plots",
    }
    cells = records.rename(columns=renamed)[[*renamed.values(), "year", "is_check", "mean"]]
    return cells.assign(
        env=cells["trial_id"].map(plots.groupby("trial_id")["env"].first()),
        line=cells["line_id"].map(plots.groupby("line_id")["line"].first()),
        check_mean=cells["mean"].where(cells["is_check"]).groupby(cells["trial_id"]).transform("mean"),
        used=~cells["trial_id"].isin(unused),
    )


def trial_table(
    trials: Sequence[TrialInfo],
    unused: Mapping[int, str],
    fits: Mapping[int, TrialFit],
    plots: pd.DataFrame,
    cells: pd.DataFrame,
) -> pd.DataFrame:
    ids = pd.Index([each.id for each in trials], name="trial_id")
    described = [(each.name, each.year, each.location, each.stage) for each in trials]
    table = pd.DataFrame(described, ids, ["env", "year", "location", "stage"]).astype({"year": "Int64"})
    used = plots[plots["used"]].groupby("trial_id")
    table["n_lines"] = used["line_id"].nunique().reindex(ids, fill_value=0)
    table["n_plots"] = used.size().reindex(ids, fill_value=0)
    table["mean"] = used["value"].mean()
    error = pd.Series({each: fit.error_variance**0.5 for each, fit in fits.items()})
    table["cv"] = 100 * error / table["mean"].where(table["mean"] > 0)
    table["heritability"] = pd.Series({each: fit.heritability for each, fit in fits.items()})
    table["lsd"] = pd.Series({each: fit.lsd for each, fit in fits.items()})
    table["used"] = ~ids.isin(unused)
    table["why_not_used"] = [unused.get(each, "") for each in ids]
    shown = {each: fit.differences_shown for each, fit in fits.items() if fit.error_freedom}
    table["differences_shown"] = pd.Series(shown, dtype="boolean")
    table["check_mean"] = cells.groupby("trial_id")["check_mean"].first()
    doubted = plots["status"].isin([PlotStatus.SUSPECT, PlotStatus.HELD_OUT])
    table["suspects"] = doubted.groupby(plots["trial_id"]).sum()
    table["unit_factor"] = (
        plots["unit_factor"].where(plots["unit_factor"] != 1).groupby(plots["trial_id"]).first()
    )
    table["corrected_for"] = [_corrections(fits[each]) if each in fits else "" for each in ids]
    return table


def line_table(cells: pd.DataFrame, series: SeriesFit | None, direction: int) -> pd.DataFrame:
    cells = cells[cells["used"]].assign(site=sites_of)
    table = cells.groupby("line_id").agg(
        line=("line", "first"),
        is_check=("is_check", "any"),
        n_plots=("n_plots", "sum"),
        n_envs=("trial_id", "size"),
        n_sites=("site", "nunique"),
        n_years=("year", "nunique"),
        first_year=("year", "min"),
    )
    # Trials that name no year were still grown in one.
    table["n_years"] = table["n_years"].clip(lower=1)
    table[_ESTIMATES] = (
        np.column_stack([series.blues, series.blue_errors, series.blups, series.reliabilities])
        if series
        else np.nan
    )
    compared = cells[["mean", "is_check"]].assign(trial=cells["trial_id"], line=cells["line_id"])
    table["percent_of_checks"] = comparisons.percent_of_checks(compared)
    merit = table["blup"].fillna(table["blue"])
    table["rank"] = merit.rank(method="min", ascending=direction < 0).astype(int)
    return table.reset_index().sort_values(["rank", "line"]).set_index("line").astype({"first_year": "Int64"})


def _corrections(fit: TrialFit) -> str:
    return ", ".join(dict.fromkeys(_TERMS.get(term, "field trend") for term in fit.terms))
