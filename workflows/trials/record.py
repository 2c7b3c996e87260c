"""A line's record: all that the programme knew of it in a year."""

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import pandas as pd

from recommender.errors import UserError
from storage.queries import cohorts
from storage.queries.cohort_data import Origin
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import list_cohorts
from workflows.catalogue.pedigree import Ancestor, load_pedigree, parents_of
from workflows.catalogue.trials import trial_data
from workflows.core.workspace import Workspace
from workflows.selections import lists
from workflows.selections.state import UNREVIEWED, Standing
from workflows.trials.analysis import trial_results_of
from workflows.trials.choosing import choice_of_years, traits_in_order
from workflows.trials.counts import PlotCount, last_year_for, plot_counts
from workflows.trials.results import TrialResults

_GENERATIONS = 3


class PastDecision(NamedTuple):
    cohort: CohortInfo
    selection: Selection
    standing: Standing


@dataclass(frozen=True, eq=False)
class LineRecord:
    name: str
    line_id: int
    year: int | None
    """Nothing in the record is from a later one."""
    count: PlotCount | None
    tested: list[int]
    """The ids of the lines whose trials tell of it: its own or, while it has no plots, its sibs'."""
    traits: list[str]
    """Those measured on their plots."""
    ancestors: list[Ancestor]
    """The line first, and then those of its ancestors whose parents are known."""
    sibs: list[str]
    decisions: list[PastDecision]
    """Oldest first."""


def line_record(
    workspace: Workspace, name: str, cohort: CohortInfo | None = None, *, later: bool = False
) -> LineRecord:
    """Seen from a cohort, it ends with that cohort's year, unless what came `later` is asked for.

    The cohort's own decisions are never in it, so that colleagues still decide each for themselves.
    """
    year = last_year_for(cohort) if cohort and not later else None
    pedigree, held = load_pedigree(workspace, year), trial_data(workspace, year)
    if (line_id := pedigree.line_ids.get(name)) is None:
        raise UserError(f"The programme no longer has a line named {name}.")
    own, *earlier = takewhile(lambda each: each.generation < _GENERATIONS, pedigree.ancestors(name))
    origin = pedigree.origins.get(name, Origin())
    sibs = sorted(each for each, its in pedigree.origins.items() if each != name and _are_sibs(origin, its))
    sown = held.layout["line_id"][held.measured.notna().any(axis=1)]
    tested = [line_id] if (sown == line_id).any() else [pedigree.line_ids[each] for each in sibs]
    measured = held.measured[held.layout["line_id"].isin(tested)].notna().any()
    others = [each for each in list_cohorts(workspace) if not cohort or each.id != cohort.id]
    if cohort and not later:
        others = [each for each in others if (each.year, each.id) < (cohort.year, cohort.id)]
    return LineRecord(
        name=name,
        line_id=line_id,
        year=year,
        count=plot_counts(workspace, year).get(line_id),
        tested=tested,
        traits=[trait for trait in traits_in_order(held) if measured[trait]],
        ancestors=[own, *(each for each in earlier if each.female or each.male)],
        sibs=sibs,
        decisions=_decisions(workspace, line_id, others),
    )


def yearly_results(workspace: Workspace, record: LineRecord, trait: str) -> dict[int | None, TrialResults]:
    """Of each year that tells of the line, the latest first. A year is analysed without the others."""
    held = trial_data(workspace, record.year)
    own = held.layout[held.layout["line_id"].isin(record.tested) & held.measured[trait].notna()]
    years = {held.trials[each].year for each in own["trial_id"].tolist()}
    return {
        year: trial_results_of(workspace, choice_of_years(held, trait, [year]))
        for year in sorted(years, key=lambda year: -(year or 0))
    }


def results_by_trial(record: LineRecord, results: TrialResults) -> pd.DataFrame:
    """The line's rows of `results.cells`, with each trial's `lsd`, `n_lines` and `why_not_used`, and the
    line's `rank` there and `difference` from the checks."""
    cells = results.cells
    ranks = cells.groupby("trial_id")["mean"].rank(method="min", ascending=results.trait.direction < 0)
    own = cells.assign(rank=ranks, difference=cells["mean"] - cells["check_mean"])
    return own[own["line_id"] == record.line_id].join(
        results.trials[["lsd", "n_lines", "why_not_used"]], on="trial_id"
    )


def _are_sibs(one: Origin, other: Origin) -> bool:
    """A family's name may be given again to another cross."""
    if not one.family or one.family != other.family:
        return False
    parents = [set(filter(None, parents_of(each))) for each in (one, other)]
    return parents[0] <= parents[1] or parents[1] <= parents[0]


def _decisions(workspace: Workspace, line_id: int, known: list[CohortInfo]) -> list[PastDecision]:
    with workspace.read() as connection:
        entries = [(each, cohorts.entry_ids(connection, each.id).get(line_id)) for each in known]
    return [
        PastDecision(cohort, state.selection, state.of(entry))
        for cohort, entry in entries
        if entry
        for state in lists.selections_of(workspace, cohort.id)
        if state.of(entry) != UNREVIEWED
    ]
