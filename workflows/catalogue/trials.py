"""A programme's trials, plots and observations as they stand, with what the breeder has left out."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.arrays import Floats
from storage.database import Connection
from storage.formats.plots.records import DAY, Observations
from storage.queries import plots, trials
from storage.queries.plots import ListedPlots, ListedTrait
from storage.queries.trials import TrialInfo
from workflows.core.cache import cached
from workflows.core.workspace import Workspace


@dataclass(frozen=True, eq=False)
class TrialData:
    """The tables share one index, the plots' lasting ids. Shared between callers: do not change it."""

    trials: dict[int, TrialInfo]
    layout: pd.DataFrame
    """trial_id, env (the trial's name), year, location, line_id, is_check, import_id (the latest that lists
    the plot), name (its id in files), set, rep, block, plot, row and col."""
    measured: pd.DataFrame
    """A column for each trait, by its label, as if nothing had been left out."""
    values: pd.DataFrame
    """The same without what has been left out."""
    left_out: pd.DataFrame
    """True where all of a plot's observations have been left out, whether or not its trial has."""
    trials_left_out: dict[str, set[int]]
    traits: dict[str, int]
    """The trait's id for each label."""
    observations: dict[str, pd.DataFrame]
    """By label, with every repeated measure: plot_id, value, time, import_id, rule and left_out."""


@cached
def trial_data(workspace: Workspace, up_to_year: int | None = None) -> TrialData:
    """A trial without a year counts in every year."""
    with workspace.read() as connection:
        return read_trial_data(connection, workspace.programme.id, up_to_year)


def read_trial_data(connection: Connection, programme_id: int, up_to_year: int | None = None) -> TrialData:
    listed = plots.read_listed_plots(connection, programme_id)
    known = {
        trial.id: trial
        for trial in trials.list_trials(connection, programme_id)
        if up_to_year is None or (trial.year or up_to_year) <= up_to_year
    }
    layout = _layout(listed.rows[listed.rows["trial_id"].isin(known)], known)
    whole = trials.read_trials_left_out(connection, programme_id)
    single = trials.read_observations_left_out(connection, programme_id)
    traits = {each.label: each.trait_id for each in listed.traits}
    observations = {label: found for label, found in _standing(listed, layout.index).items() if len(found)}
    measured, values, left_out, dropped = {}, {}, {}, {}
    for label, found in observations.items():
        unwanted = [(each.plot_id, each.value) for each in single if each.label == label]
        found["left_out"] = bool(unwanted) and pd.MultiIndex.from_frame(found[["plot_id", "value"]]).isin(
            unwanted
        )
        measured[label] = _one_a_plot(found, layout.index)
        kept = _one_a_plot(found[~found["left_out"]], layout.index) if unwanted else measured[label]
        left_out[label] = np.isnan(kept) & ~np.isnan(measured[label])
        dropped[label] = {each.trial_id for each in whole if each.label == label} & known.keys()
        values[label] = np.where(layout["trial_id"].isin(dropped[label]), np.nan, kept)
    return TrialData(
        {trial_id: known[trial_id] for trial_id in layout["trial_id"].unique().tolist()},
        layout,
        pd.DataFrame(measured, layout.index),
        pd.DataFrame(values, layout.index),
        pd.DataFrame(left_out, layout.index),
        dropped,
        {label: traits[label] for label in observations},
        observations,
    )


def _layout(rows: pd.DataFrame, known: dict[int, TrialInfo]) -> pd.DataFrame:
    """Of all that imports say of a plot the latest stands, and blanks replace nothing."""
    rows = rows.drop(columns=["position", "trial_listing_id", "outside_id"])
    layout = rows.set_index("plot_id")
    if not layout.index.is_unique:
        by_plot = rows.assign(line_id=rows["line_id"].replace(0, np.nan)).groupby("plot_id", sort=False)
        layout = by_plot.last().assign(is_check=by_plot["is_check"].any()).astype({"line_id": int})
    described = pd.DataFrame(
        [(each.name, each.year, each.location) for each in known.values()],
        list(known),
        ["env", "year", "location"],
    )
    return layout.join(described.astype({"env": "str", "year": float, "location": "str"}), on="trial_id")


def _standing(listed: ListedPlots, plot_ids: pd.Index) -> dict[str, pd.DataFrame]:
    plot_of = listed.rows["plot_id"].to_numpy()
    wanted = np.isin(plot_of, plot_ids)
    by_label = defaultdict(list)
    for each in listed.traits:
        by_label[each.label].append(_as_table(each, plot_of)[wanted[each.observations.plots]])
    standing = {}
    for label, tables in by_label.items():
        found = pd.concat(tables, ignore_index=True)
        again = found["plot_id"].duplicated(keep=False)
        if len(tables) > 1 and again.any():
            found = found.loc[found.index[~again].union(_not_replaced(found[again]))]
        times = pd.to_datetime(found["time"], unit="s")
        standing[label] = found.assign(time=times, rule=found["rule"].astype("category")).reset_index(
            drop=True
        )
    return standing


def _as_table(listed: ListedTrait, plot_of: Floats) -> pd.DataFrame:
    found = listed.observations
    columns = {"plot_id": plot_of[found.plots], "value": found.values}
    times = np.nan if found.times is None else found.times
    return pd.DataFrame(columns).assign(time=times, import_id=listed.import_id, rule=found.rule)


def _not_replaced(found: pd.DataFrame) -> pd.Index:
    """A later file's values replace a plot's earlier ones, unless they are known to be of other days."""
    standing = found[:0]
    for _, later in found.groupby("import_id"):
        # Field Book's table export repeats, without its time, the last of the values in its database export.
        timed = standing[standing["time"].notna()]
        said, known = (pd.MultiIndex.from_frame(each[["plot_id", "value"]]) for each in (later, timed))
        later = later[later["time"].notna() | ~said.isin(known)]
        days = (later["time"] // DAY).groupby(later["plot_id"])
        first, last = (standing["plot_id"].map(edge) for edge in (days.min(), days.max()))
        day = standing["time"] // DAY
        stays = ~standing["plot_id"].isin(later["plot_id"]) | (day < first) | (day > last)
        standing = pd.concat([standing[stays], later])
    return standing.index


def _one_a_plot(found: pd.DataFrame, plot_ids: pd.Index) -> Floats:
    """By the rule of the latest file that measured each plot."""
    rows, values = plot_ids.get_indexer(pd.Index(found["plot_id"])), found["value"].to_numpy()
    times = (found["time"] - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    column = np.full(len(plot_ids), np.nan)
    for rule in found["rule"].unique():
        ruled = rows[~found["plot_id"].duplicated(keep="last") & (found["rule"] == rule)]
        column[ruled] = Observations(rows, values, times, rule).column(len(column))[ruled]
    return column
