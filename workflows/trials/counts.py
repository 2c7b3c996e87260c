"""How much testing stands behind each line."""

from typing import NamedTuple

import pandas as pd

from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import FIRST_YEAR
from workflows.catalogue.trials import trial_data
from workflows.core.cache import cached
from workflows.core.wording import counted
from workflows.core.workspace import Workspace


class PlotCount(NamedTuple):
    plots: int
    sites: int
    years: int

    @property
    def text(self) -> str:
        years = f" in {self.years} years" if self.years > 1 else ""
        return f"{counted(self.plots, 'plot')} at {counted(self.sites, 'site')}{years}"


def last_year_for(cohort: CohortInfo) -> int | None:
    """The last year of trials that a cohort is judged on. None where it has no calendar year."""
    return cohort.year if cohort.year >= FIRST_YEAR else None


def sites_of(rows: pd.DataFrame) -> "pd.Series[str]":
    """From `env`, `year` and `location`. A trial that names no location goes by its name, less its year."""
    trials = rows.drop_duplicates("env")
    names = {
        env: env.replace(f"{year:.0f}", "").strip(" _-./")
        for env, year in zip(trials["env"], trials["year"], strict=True)
    }
    return rows["location"].where(rows["location"].notna(), rows["env"].map(names))


@cached
def plot_counts(
    workspace: Workspace, up_to_year: int | None = None, trait: str | None = None
) -> dict[int, PlotCount]:
    """By line id, the plots with a value of that trait, or of any. What has been left out does not count."""
    held = trial_data(workspace, up_to_year)
    values = held.values if trait is None else held.values.filter([trait])
    counts = (
        held.layout[values.notna().any(axis=1)]
        .assign(site=sites_of)
        .groupby("line_id")
        .agg(plots=("trial_id", "size"), sites=("site", "nunique"), years=("year", "nunique"))
        # Trials that name no year were still grown in one.
        .clip(lower=1)
    )
    return dict(zip(counts.index.tolist(), map(PlotCount._make, counts.to_numpy().tolist()), strict=True))
