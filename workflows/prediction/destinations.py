"""Which cohort predicted values are for, and so which lines and years they may rest on."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from recommender.errors import UserError
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_named, list_cohorts, load_cohort
from workflows.catalogue.markers import genotyped_lines
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.prediction.loading import Scope, check_lines, plot_data

Members = Literal["latest", "untested", "all"]


@dataclass(frozen=True)
class CohortChoice:
    cohort: str
    members: Members = "latest"
    """Who a new cohort holds: the lines of the last year's trials, those with markers only, or all."""
    must_be_new: bool = False


def likely_cohorts(workspace: Workspace) -> dict[str, CohortChoice]:
    """The likely places for the values, by label, the likeliest first."""
    held, cohorts = plot_data(workspace), list_cohorts(workspace)[::-1]
    tested, genotyped = set(held.layout["line_id"]), genotyped_lines(workspace).keys()
    served, gathered = {}, set()
    for cohort in cohorts:
        data = load_cohort(workspace, cohort.id)
        gathered.update(candidates := data.line_ids[~data.is_check].tolist())
        too_early = held.layout["year"].gt(cohort.year).all() and cohort.year >= FIRST_YEAR
        if not (too_early or (tested.isdisjoint(candidates) and genotyped.isdisjoint(candidates))):
            served[cohort.name] = CohortChoice(cohort.name)
    year = f" {held.years[-1]}" if held.years else ""
    entries = held.layout[~held.layout["is_check"]]
    latest = set(entries["line_id"][entries["year"] == held.years[-1]] if year else entries["line_id"])
    new = {f"New: the lines in the{year} trials": CohortChoice(f"Trials{year}")}
    if untested := len(genotyped - tested):
        new[f"New: {counted(untested, 'untested line')} with markers"] = CohortChoice(
            f"Untested{year}", "untested"
        )
    new["New: all lines"] = CohortChoice(f"All lines{year}", "all")
    new = {label: each for label, each in new.items() if not cohort_named(cohorts, each.cohort)}
    # Where most of the latest lines are in no cohort, a new season has come.
    return served | new if 2 * len(latest & gathered) > len(latest) else new | served


def scope_of(workspace: Workspace, choice: CohortChoice, years: Collection[int]) -> Scope:
    if existing := cohort_named(list_cohorts(workspace), choice.cohort):
        if choice.must_be_new:
            raise UserError(
                f"There is a cohort {existing.name} already. Choose it from the list, or another name."
            )
        members = load_cohort(workspace, existing.id).line_ids.tolist()
        year = existing.year if existing.year >= FIRST_YEAR else None
        return Scope(existing.name, existing.id, frozenset(members), year)
    if not choice.cohort.strip():
        raise UserError("Give the new cohort a name.")
    layout = plot_data(workspace).layout
    layout = layout[layout["year"].isin(years) | (not years)]
    last = int(layout["year"].max()) if layout["year"].notna().any() else None
    sown = layout[layout["year"] == last] if choice.members == "latest" and last else layout
    tested, genotyped = frozenset(sown["line_id"].tolist()), genotyped_lines(workspace).keys()
    if choice.members != "untested":
        return Scope(
            choice.cohort.strip(), None, tested.union(genotyped if choice.members == "all" else ()), last
        )
    checks = check_lines(workspace, last)
    if not genotyped - tested - checks:
        raise UserError("Every line with markers has plots, so there are no untested lines for a new cohort.")
    members = [*(genotyped - tested), *(checks & (tested | genotyped))]
    return Scope(choice.cohort.strip(), None, frozenset(members), last and last + 1)
