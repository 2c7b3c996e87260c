"""From a design's harvest to the next stage's cohort."""

from collections.abc import Sequence
from itertools import islice

from recommender.errors import UserError
from recommender.prediction.predicting import PredictionSettings
from storage.formats.words import some
from storage.queries.carries import read_carried
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_with_id, list_cohorts, year_in
from workflows.core.jobs import Work
from workflows.core.workspace import Workspace
from workflows.planting.design import TrialDesign, plots_by_line
from workflows.prediction.destinations import CohortChoice
from workflows.prediction.predicting import prediction_work
from workflows.prediction.records import plot_data
from workflows.prediction.writing import WrittenValues, write_outcome
from workflows.selections.state import State
from workflows.shortlist import stages


def harvested_traits(workspace: Workspace, designs: Sequence[TrialDesign]) -> list[str]:
    """Those that differ between the designs' plots, yield first."""
    held = plot_data(workspace)
    own = held.values[held.layout["env"].isin([field.env for each in designs for field in each.fields])]
    return [trait for trait in held.best_traits if own[trait].nunique() > 1]


def carried_to(workspace: Workspace, state: State, designs: Sequence[TrialDesign]) -> list[CohortInfo]:
    """The cohorts that the designs' lines have been carried into."""
    sown, known = plots_by_line(field for each in designs for field in each.fields), list_cohorts(workspace)
    with workspace.read() as connection:
        carried = read_carried(connection, state.selection.cohort_id)
    ids = dict.fromkeys(each.cohort_id for each in carried if each.name in sown and not each.is_check)
    return [cohort_with_id(known, each) for each in ids]


def next_stage(workspace: Workspace, state: State, designs: Sequence[TrialDesign]) -> stages.NextStage:
    """Where the lines go unless they have been carried: the usual cohort, in the year of the trial."""
    usual = stages.suggest(workspace, cohort_with_id(list_cohorts(workspace), state.selection.cohort_id))
    named, year = year_in(usual.cohort), max(each.year for each in designs)
    name = usual.cohort.replace(str(named), str(year)) if named and named < year else usual.cohort
    return stages.NextStage(name, usual.stage)


def filling_work(
    workspace: Workspace, state: State, designs: Sequence[TrialDesign], traits: Sequence[str] = ()
) -> tuple[str, Work[list[WrittenValues]]]:
    """Carry the list on, unless that has been done. Returns what was done, and the work that follows.

    It analyses the plots, and puts the lines' values on show in each cohort that they went to.
    """
    harvested = harvested_traits(workspace, designs)
    if not harvested:
        raise UserError("The design's plots have no values yet. Import the harvest file first.")
    traits = plot_data(workspace).find_traits(traits) if traits else harvested
    carried = ""
    if not carried_to(workspace, state, designs):
        done = stages.carry(workspace, state.selection, next_stage(workspace, state, designs))
        carried = done.removesuffix(stages.AWAITING_RESULTS).strip()
    year, cohorts = min(each.year for each in designs), carried_to(workspace, state, designs)
    if not cohorts:
        raise UserError("None of the design's lines is in the list any longer, so no cohort has them.")
    if early := [each.name for each in cohorts if FIRST_YEAR <= each.year < year]:
        raise UserError(f"Cohort {some(early)} learns from no trial of {year}. Change its year to that.")
    works = [
        prediction_work(workspace, traits, PredictionSettings(), into=CohortChoice(each.name))
        for each in cohorts
    ]

    def write(results: list[object]) -> list[WrittenValues]:
        parts = iter(results)
        outcomes = [work.assemble(list(islice(parts, len(work.tasks)))) for work in works]
        return [
            write_outcome(workspace, each, each.scope, "both", use=True) for each in outcomes if each.scope
        ]

    return carried, Work([task for work in works for task in work.tasks], write)
