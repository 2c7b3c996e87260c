"""Simulated series of trials with the truth behind them, and the analysis of a table of plots."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.trials.series import gather
from recommender.trials.single import fit_trial, pooled

OPTIONAL = ["family", "set", "rep", "block", "row", "col", "year", "location"]


@dataclass(frozen=True)
class SeriesPlan:
    """Spreads are standard deviations, in those of a plot's error."""

    lines: int = 30
    checks: int = 0
    check_plots: int = 1
    """In each replicate."""
    reps: int = 2
    sites: int = 1
    years: int = 1
    block_size: int = 0
    genetic: float = 1.0
    interaction: float = 0.4
    """Each of line x site, line x year and line x trial, where there is more than one site or year."""
    soil: float = 0.0
    """Of the field trend. With one, plots have rows and columns."""
    kept: float = 1.0
    """The share of a year's lines, the best, that are tested again. New lines take the others' places."""
    insight: float = 0.0
    """How far they are chosen on their true values, as by markers, and not on that year's results."""
    gain: float = 0.0
    weather: float = 0.0
    """The non-genetic trend a year."""


def simulate_series(plan, seed, merits=None):
    """The plots, with `line` a number and the checks first, and each line's true value.

    `merits`, of variance one, take the place of unrelated lines' values.
    """
    rng, size = np.random.default_rng(seed), plan.checks + plan.lines * plan.years
    truth = plan.genetic * (rng.normal(size=size) if merits is None else merits)
    by_site = plan.interaction * (plan.sites > 1) * rng.normal(size=(plan.sites, size))
    entries, unused, tables = np.arange(0), plan.checks, []
    for year in range(plan.years):
        new = np.arange(unused, unused := unused + plan.lines - len(entries))
        truth[new] += plan.gain * year
        entries = np.append(entries, new)
        merit = truth + plan.interaction * (plan.years > 1) * rng.normal(size=size) + plan.weather * year
        merit += 3 * rng.normal()
        for site in range(plan.sites):
            own = plan.interaction * (plan.sites * plan.years > 1) * rng.normal(size=size)
            trial = _sow(plan, entries, 50 + merit + by_site[site] + own + 3 * rng.normal(), rng)
            tables.append(trial.assign(env=f"S{site} {2020 + year}", location=f"S{site}", year=2020 + year))
        seen = pd.concat(tables[-plan.sites :]).groupby("line")["value"].mean()[entries]
        seen = (1 - plan.insight) * seen + plan.insight * truth[entries]
        entries = seen.nlargest(round(plan.kept * plan.lines)).index.to_numpy()
    plots = pd.concat(tables, ignore_index=True)
    return plots.assign(is_check=plots["line"] < plan.checks), truth[:unused]


def _sow(plan, entries, merit, rng):
    sown = np.append(entries, np.repeat(np.arange(plan.checks), plan.check_plots))
    line = np.concatenate([rng.permutation(sown) for _ in range(plan.reps)])
    rep, place = np.divmod(np.arange(len(line)), len(sown))
    plots = pd.DataFrame({"line": line, "rep": rep + 1})
    ground = 0.5 * rng.normal(size=plan.reps)[rep]
    if plan.block_size:
        plots["block"] = place // plan.block_size + 1
        ground += 0.7 * rng.normal(size=(plan.reps, len(sown)))[rep, plots["block"] - 1]
    if plan.soil:
        row, col = np.divmod(np.arange(len(line)), round(len(line) ** 0.5))
        plots["row"], plots["col"] = row + 1, col + 1
        ground += plan.soil * _soil(row, col, rng)
    return plots.assign(value=merit[line] + ground + rng.normal(size=len(line)))


def _soil(row, col, rng):
    """A slope, patches that fade over a few plots or many, and stripes along rows and columns."""
    size = max(row.max(), col.max()) + 1
    apart = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    down, across = (np.linalg.cholesky(rng.uniform(0.6, 0.95) ** apart) for _ in range(2))
    patches = (down @ rng.normal(size=(size, size)) @ across.T)[row, col]
    stripes = rng.normal(size=size)[row] + rng.normal(size=size)[col]
    return 0.85 * patches + 0.25 * stripes + (rng.normal() * row + rng.normal() * col) / size


def fit_trials(plots, spatial=True, pool=False):
    """Each trial's fit, and the records of the second stage."""
    plots = plots.assign(**{name: np.nan for name in OPTIONAL if name not in plots})
    trials = [trial for _, trial in plots.groupby("env")] if "env" in plots else [plots]
    fits = [fit_trial(trial, spatial=spatial) for trial in trials]
    if pool:
        fits = [fit_trial(trial, spatial=spatial, given=pooled(fits)) for trial in trials]
    records = gather(fits, *([trial[name].iloc[0] for trial in trials] for name in ("location", "year")))
    checks = plots["line"][plots["is_check"] > 0] if "is_check" in plots else []
    return fits, records.assign(is_check=records["line"].isin(checks))


def read_textbook(shared, name):
    """A published trial's plots, and its lines' names."""
    path = next((shared / "trials" / "textbook").glob(f"{name}.txt*"))
    headers = {"gen": "line", "yield": "value", "loc": "location", "county": "location", "iblock": "block"}
    plots = pd.read_csv(path, sep="\t").rename(columns=headers).dropna(subset="value")
    plots["line"], names = pd.factorize(plots["line"], sort=True)
    if "location" in plots:
        plots["env"] = plots["location"] + (" " + plots["year"].astype(str) if "year" in plots else "")
    return plots, names


def plot_file(plots, path):
    """Simulated plots as a file to import, with the trait named yield."""
    named = plots.assign(line=plots["line"].map("L{:03}".format), is_check=plots["is_check"] * 1)
    named.rename(columns={"value": "yield"}).to_csv(path, index=False)
    return path
