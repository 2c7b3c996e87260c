"""Storing a file of plots, and joining a Field Book export to its layout."""

import numpy as np
import pandas as pd

from recommender.errors import UserError
from storage.formats.contents import PlotsTable
from storage.formats.plots.headers import short_name
from storage.formats.words import some
from storage.queries import plots
from storage.queries.lines import Listing
from storage.queries.traits import Basis
from workflows.core.wording import counted
from workflows.importing.job import ImportJob, Unchanged
from workflows.importing.values import file_columns, list_columns


def store(job: ImportJob, table: PlotsTable) -> None:
    layout = pd.DataFrame(table.labels, dtype="str").replace("", np.nan).assign(**table.numbers)
    layout["name"] = layout["name"].mask(layout.duplicated(["env", "name"], keep=False))
    if job.options.year is not None and layout["year"].isna().all():
        layout = layout.assign(year=job.options.year, env=layout["env"] + f"_{job.options.year}")
    layout["is_check"] = np.array(table.checks) | np.isin(table.lines, list(job.options.checks))
    earlier = plots.read_layouts(job.connection, job.programme_id)
    layout[["line_id", "listing_id"]] = (
        _list_lines(job, table, layout["year"]) if table.names_lines else np.nan
    )
    _follow_earlier_files(job, table, layout, earlier)

    columns, _ = list_columns(job, file_columns(table.traits, table.layout, Basis.OBSERVED))
    traits = {column.label: table.traits[column.heading] for column in columns}
    job.unless_repeated(
        pd.util.hash_pandas_object(layout.drop(columns="listing_id")).to_numpy().tobytes(),
        repr(table.origins),
        *traits,
        *(values.tobytes() for values in traits.values()),
    )
    if not traits and layout["name"].isna().all() and layout["plot"].isna().all():
        raise Unchanged("It holds no measurements, and no plot ids for later ones to join.")
    plots.add_plots(job.connection, job.import_id, layout, {each: traits[each.label] for each in columns})
    _report(job, layout, list(traits), earlier)


def _list_lines(job: ImportJob, table: PlotsTable, years: "pd.Series[float]") -> list[tuple[int, int]]:
    """Each plot's line and listing. A line is listed once a year, with what that year's rows say of it."""
    keys = list(
        zip(table.lines, job.find_lines(table.lines), years.fillna(0).astype(int).tolist(), strict=True)
    )
    facts: dict[tuple[str, int, int], dict[str, str]] = {
        key: {} for key in sorted(keys, key=lambda key: key[2])
    }
    for role, cells in table.origins.items():
        for key, cell in zip(keys, cells, strict=True):
            if cell:
                facts[key][role] = cell
    said = (Listing(name, line, each, year=year or None) for (name, line, year), each in facts.items())
    listings = dict(zip(facts, job.add_listings(said), strict=True))
    job.conclude_listings()
    return [(listings[key].line_id, listings[key].id) for key in keys]


def _follow_earlier_files(
    job: ImportJob, table: PlotsTable, layout: pd.DataFrame, earlier: pd.DataFrame
) -> None:
    """A plot that an earlier file described by the same id gets its environment, and its line if need be."""
    described = earlier.dropna(subset="name").drop_duplicates("name", keep="last").set_index("name")
    same = described.reindex(layout["name"]).set_axis(layout.index)
    found = same["env"].notna()
    if not table.names_lines:
        if not found.all():
            raise UserError(
                f"{job.report.file} names plots but no lines, and no layout has the plots "
                f"{some(np.array(table.lines)[~found], 3)}. Import it together with its layout file."
            )
        layout[["line_id", "listing_id"]] = same[["line_id", "listing_id"]]
    else:
        # Every trial has a plot 101, so plain numbers identify nothing.
        found &= (same["line_id"] == layout["line_id"]) & ~layout["name"].str.isdigit()
    if found.any() and not table.names_environments:
        layout.loc[found, ["env", "year"]] = same.loc[found, ["env", "year"]]
        if same["env"][found].nunique() == 1:
            layout["env"] = same["env"][found].iloc[0]
        job.report.matched.append(f"{counted(int(found.sum()), 'plot')} to their layout, by plot id.")
    elif not table.names_environments:
        taken = some(layout["env"].unique())
        job.report.assumed.append(f"No column names an environment, so the plots were put in {taken}.")


def _report(job: ImportJob, layout: pd.DataFrame, traits: list[str], earlier: pd.DataFrame) -> None:
    report, envs = job.report, layout["env"].unique()
    report.read.append(
        f"{counted(len(layout), 'plot')} of {counted(layout['line_id'].nunique(), 'line')} in "
        f"{counted(len(envs), 'environment')}: {some(envs)}."
    )
    report.read.append(
        f"Traits: {some(map(short_name, traits), 12)}." if traits else "A layout, with no measurements yet."
    )
    if placed := int(layout[["row", "col"]].notna().all(axis=1).sum()):
        report.read.append(f"{counted(placed, 'plot')} with a row and a column.")
    if checks := layout["line_id"][layout["is_check"]].nunique():
        report.read.append(f"{counted(checks, 'check')}.")
    if shared := sorted({*envs} & {*earlier["env"]}):
        known = plots.read_layouts(job.connection, job.programme_id)["identity"].nunique()
        new = known - earlier["identity"].nunique()
        report.changed.append(
            f"{some(shared)} had plots already. Of this file's, {new:,} are new and {len(layout) - new:,} "
            "are the same plots: their new values stand, and blanks leave the old ones."
        )
