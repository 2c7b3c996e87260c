"""Which cohort predicted values are for, and so which lines and years they may rest on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from recommender.errors import UserError
from storage.formats import words
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_named, list_cohorts, load_cohort
from workflows.catalogue.markers import genotyped_lines
from workflows.catalogue.trials import trial_data
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.prediction.loading import Scope, check_lines
from workflows.prediction.records import PlotData
from workflows.trials.choosing import find_name

Members = Literal["latest", "first-year", "untested", "all"]


@dataclass(frozen=True)
class CohortChoice:
    cohort: str
    members: Members = "latest"
    """Who a new cohort holds: the lines of the last year's trials, those of them that are in their first
    year, those with markers only, or all."""
    must_be_new: bool = False
    trials: Sequence[str] = ()
    """By name. Only their lines are taken; all trials up to their year are still learnt from."""
    stage: str | None = None
    """Only the lines of trials at this stage are taken."""


def likely_cohorts(workspace: Workspace, held: PlotData) -> dict[str, CohortChoice]:
    """The likely places for the values, by label, the likeliest first."""
    layout, cohorts = held.measured, list_cohorts(workspace)[::-1]
    tested, genotyped = set(layout["line_id"]), genotyped_lines(workspace).keys()
    served, gathered = {}, set()
    for cohort in cohorts:
        data = load_cohort(workspace, cohort.id)
        gathered.update(candidates := data.line_ids[~data.is_check].tolist())
        too_early = layout["year"].gt(cohort.year).all() and cohort.year >= FIRST_YEAR
        if not (too_early or (tested.isdisjoint(candidates) and genotyped.isdisjoint(candidates))):
            served[cohort.name] = CohortChoice(cohort.name)
    year = f" {held.years[-1]}" if held.years else ""
    entries = layout[~layout["is_check"]]
    latest = set(entries["line_id"][entries["year"] == held.years[-1]] if year else entries["line_id"])
    new = {f"New: the lines in the{year} trials": CohortChoice(f"Trials{year}")}
    if 0 < len(first := latest & _first_tested_in(layout, layout["year"].max())) < len(latest):
        new[f"New: {counted(len(first), 'first-year line')} of{year}"] = CohortChoice(
            f"First year{year}", "first-year"
        )
    for stage, last in layout["year"].groupby(_stages(workspace, held)).max().items():
        name = f"{stage} {last:.0f}" if pd.notna(last) else str(stage)
        new[f"New: the lines at stage {name}"] = CohortChoice(name, stage=str(stage))
    if untested := len(genotyped - tested):
        new[f"New: {counted(untested, 'untested line')} with markers"] = CohortChoice(
            f"Untested{year}", "untested"
        )
    new["New: all lines"] = CohortChoice(f"All lines{year}", "all")
    new = {label: each for label, each in new.items() if not cohort_named(cohorts, each.cohort)}
    # Where most of the latest lines are in no cohort, a new season has come.
    return served | new if 2 * len(latest & gathered) > len(latest) else new | served


def scope_of(workspace: Workspace, held: PlotData, choice: CohortChoice, years: Collection[int]) -> Scope:
    if not choice.cohort.strip():
        raise UserError("Give the new cohort a name.")
    existing = cohort_named(list_cohorts(workspace), choice.cohort)
    if not existing:
        return _new_scope(workspace, held, choice, years)
    members = frozenset(load_cohort(workspace, existing.id).line_ids.tolist())
    picked = choice.trials or choice.stage or choice.members == "first-year"
    if choice.must_be_new or (picked and _new_scope(workspace, held, choice, years).members != members):
        raise UserError(f"There is a cohort {existing.name} already. Choose it as it is, or another name.")
    return Scope(existing.name, existing.id, members, existing.year if existing.year >= FIRST_YEAR else None)


def _new_scope(workspace: Workspace, held: PlotData, choice: CohortChoice, years: Collection[int]) -> Scope:
    name, picked = choice.cohort.strip(), bool(choice.trials or choice.stage)
    if picked and choice.members in ("untested", "all"):
        raise UserError(f"Trials or a stage choose the lines, and so does {choice.members}. Leave one out.")
    layout = _chosen_plots(workspace, held, choice, years)
    last = int(layout["year"].max()) if layout["year"].notna().any() else None
    checks, genotyped = check_lines(workspace, last), genotyped_lines(workspace).keys()
    tested = frozenset(layout["line_id"].tolist())
    if choice.members == "all":
        return Scope(name, None, tested.union(genotyped), last)
    if choice.members == "untested":
        if not genotyped - tested - checks:
            raise UserError(
                "Every line with markers has plots, so there are no untested lines for a new cohort."
            )
        members = [*(genotyped - tested), *(checks & (tested | genotyped))]
        return Scope(name, None, frozenset(members), last and last + 1)

    sown = layout[layout["year"] == last] if last and not choice.trials else layout
    tested = frozenset(sown["line_id"].tolist())
    if choice.members == "first-year":
        first = _first_tested_in(held.measured, last) if last else tested
        if not tested & first - checks:
            raise UserError(f"No line of these trials was first tested in {last}. Choose other lines.")
        tested &= first | checks
    stages = _stages(workspace, held)[sown.index].unique()
    stage = stages[0] if picked and len(stages) == 1 and pd.notna(stages[0]) else None
    return Scope(name, None, tested, last, stage)


def _chosen_plots(
    workspace: Workspace, held: PlotData, choice: CohortChoice, years: Collection[int]
) -> pd.DataFrame:
    layout = held.measured
    layout = layout[layout["year"].isin(years) | (not years)]
    for what, wanted, labels in (
        ("stage", [choice.stage] if choice.stage else [], _stages(workspace, held)),
        ("name", choice.trials, layout["env"]),
    ):
        labels = labels[layout.index]
        known = sorted(labels.dropna().unique())
        found = [find_name(each, known) for each in wanted]
        if None in found:
            remedy = f"Choose from: {words.some(known, 40)}." if known else "Name the trials instead."
            raise UserError(f"No measured trial has the {what} {wanted[found.index(None)]}. {remedy}")
        layout = layout[labels.isin(found) | (not wanted)]
    return layout


def _stages(workspace: Workspace, held: PlotData) -> "pd.Series[str]":
    """For each plot, its trial's."""
    trials = [] if held.uploaded else trial_data(workspace).trials.values()
    return held.layout["env"].map({each.name: each.stage for each in trials})


def _first_tested_in(layout: pd.DataFrame, year: float) -> frozenset[int]:
    first = layout.groupby("line_id")["year"].min()
    return frozenset(first.index[first == year].tolist())
