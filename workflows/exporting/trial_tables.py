"""The table of lines by trials or by years, as screens show it, and the workbook that holds it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from storage.formats.out.tables import Table
from storage.formats.out.workbook import Worksheet, workbook_bytes
from workflows.core.workspace import Workspace
from workflows.exporting.tables import labelled
from workflows.trials.analysis import trial_results_of
from workflows.trials.results import TrialResults

LEGEND = (
    "Mean: over the trials, adjusted for which of them the line was in. % of checks: in the trials that had "
    "both. BLUP: the mean, drawn towards the average as far as it is uncertain. Ranks go by it. "
    "Reliability: the square of the BLUP's accuracy. LSD: the least significant difference, at 5%. "
    "Over several trials it allows for lines ranking differently in them, and is an average: it is larger "
    "for lines that were in few."
)
_SUMMARY = {
    "rank": ("Rank", 0),
    "blue": ("Mean", None),
    "percent_of_checks": ("% of checks", 1),
    "blup": ("BLUP", None),
    "reliability": ("Reliability", 2),
    "n_plots": ("Plots", 0),
}
_TRIAL_FIGURES = {
    "mean": ("Mean", None),
    "check_mean": ("Checks' mean", None),
    "cv": ("CV (%)", 1),
    "lsd": ("LSD (5%)", None),
    "heritability": ("Heritability", 2),
}
"""By the column of the results, the heading and the decimals, where those are not the trait's."""


@dataclass(frozen=True, eq=False)
class MeansTable:
    """The columns of the frames are numbered as `headings` are, since a trial can have any name."""

    headings: list[str]
    decimals: list[int]
    first_mean: int
    """The columns from this one on are trials or years."""
    body: pd.DataFrame
    """By line, the best first."""
    is_check: "pd.Series[bool]"
    leading: pd.DataFrame
    """True for a mean within one LSD of its trial's best, in a trial that shows differences."""
    beneath: pd.DataFrame
    """By the row's heading."""
    beneath_decimals: list[int]


def by_trial(results: TrialResults) -> MeansTable:
    trials, means = results.trials[results.trials["used"]], results.table()
    merit = means * results.trait.direction
    telling = trials["differences_shown"].fillna(False).astype(bool) & (results.trait.direction != 0)
    leading = merit >= merit.max() - trials["lsd"].where(telling)
    return _table(results, trials["env"].tolist(), means, trials, leading)


def by_year(workspace: Workspace, results: TrialResults) -> MeansTable:
    """Each year's column is what that year's trials give by themselves."""
    years = years_apart(workspace, results)
    means = pd.DataFrame({name: each.lines["blue"] for name, each in years.items()}, results.lines.index)
    figures = pd.DataFrame([each.overall for each in years.values()])
    return _table(results, list(years), means, figures, means.isna() & False)


def years_apart(workspace: Workspace, results: TrialResults) -> dict[str, TrialResults]:
    """By the year as it is headed, for those in which a trial is used."""
    trials = results.trials
    years = trials["year"].astype("string").fillna("No year")
    return {
        year: trial_results_of(
            workspace, replace(results.choice, trial_ids=tuple(sorted(trials.index[years == year].tolist())))
        )
        for year in years[trials["used"]].unique()
    }


def trials_table(results: TrialResults) -> tuple[Table, dict[str, int]]:
    """A row for each trial, used or not, and the decimals of its columns."""
    trials, related = results.trials, results.correlations()
    others = related.mask(np.eye(len(related), dtype=bool)).loc[:, trials["used"]]
    columns = {"Trial": trials["env"], "Lines": trials["n_lines"], "Plots": trials["n_plots"]}
    columns |= {heading: trials[name] for name, (heading, _) in _TRIAL_FIGURES.items()}
    columns |= {"Correlation with the others": others.mean(axis=1), "Suspect plots": trials["suspects"]}
    columns["Remark"] = pd.Series(map(_remark, trials.to_dict("records")), trials.index)
    decimals = {heading: places or results.decimals for heading, places in _TRIAL_FIGURES.values()}
    rows = pd.DataFrame(columns).astype(object).to_numpy().tolist()
    return Table(list(columns), rows), decimals | {"Correlation with the others": 2}


def trial_workbook(workspace: Workspace, results: TrialResults) -> bytes:
    """The lines over the years, then each year's by trial, then the trials, and what to know of them."""
    years = years_apart(workspace, results)
    tables = {"Over years": by_year(workspace, results)} if len(years) > 1 else {}
    tables |= {year: by_trial(each) for year, each in years.items()}
    sheets = {name: _sheet(workspace, table) for name, table in tables.items()}
    trials, decimals = trials_table(results)
    notes = [
        f"{workspace.programme.label}: {results.title}.",
        LEGEND,
        *(question.text for question in results.questions),
        *results.data_notes,
        *results.accuracy_notes,
    ]
    sheets["Trials"] = Worksheet(labelled(workspace, trials), decimals)
    sheets["Notes"] = Worksheet(Table(["Notes"], [[note] for note in notes]))
    return workbook_bytes(sheets)


def _remark(trial: Mapping[Hashable, Any]) -> str:
    remarks = [] if trial["used"] else [f"not used: {trial['why_not_used']}"]
    if trial["unit_factor"] == trial["unit_factor"]:
        remarks.append(f"multiplied by {trial['unit_factor']:g}")
    if trial["differences_shown"] is False:
        remarks.append("no genetic differences shown")
    elif trial["n_plots"] and trial["n_plots"] == trial["n_lines"]:
        remarks.append("no line is repeated")
    return "; ".join(remarks)


def _table(
    results: TrialResults, names: list[str], means: pd.DataFrame, figures: pd.DataFrame, leading: pd.DataFrame
) -> MeansTable:
    """`means` and `leading` have a column for each name, and `figures` a row."""
    summary = results.lines[list(_SUMMARY)].dropna(axis=1, how="all")
    described = [*(_SUMMARY[name] for name in summary.columns), *((name, None) for name in names)]
    columns = pd.RangeIndex(len(described))
    own = columns[summary.shape[1] :]
    known = figures.reindex(columns=list(_TRIAL_FIGURES)).astype(float).set_axis(own)
    if "blue" in summary:
        known.loc[summary.columns.tolist().index("blue")] = pd.Series(results.overall)
    known = known.dropna(axis=1, how="all")
    beneath = [_TRIAL_FIGURES[name] for name in known.columns]
    return MeansTable(
        headings=[heading for heading, _ in described],
        decimals=[results.decimals if places is None else places for _, places in described],
        first_mean=summary.shape[1],
        body=pd.DataFrame(
            np.hstack([summary.to_numpy(float), means.to_numpy(float)]), summary.index, columns
        ),
        is_check=results.lines["is_check"],
        leading=leading.set_axis(own, axis=1).reindex(columns=columns, fill_value=False),
        beneath=known.T.set_axis([name for name, _ in beneath]).reindex(columns=columns),
        beneath_decimals=[places or results.decimals for _, places in beneath],
    )


def _sheet(workspace: Workspace, table: MeansTable) -> Worksheet:
    lines = zip(table.body.index, table.is_check, table.body.to_numpy().tolist(), strict=True)
    rows: list[list[object]] = [[name, "check" * is_check, *values] for name, is_check, values in lines]
    figures = zip(table.beneath.index, table.beneath.to_numpy(), table.beneath_decimals, strict=True)
    return Worksheet(
        labelled(workspace, Table(["Line", "Check", *table.headings], rows)),
        dict(zip(table.headings, table.decimals, strict=True)),
        beneath=[[name, "", *values.round(places).tolist()] for name, values, places in figures],
    )
