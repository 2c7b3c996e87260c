"""From a design's harvest to the next stage's cohort."""

from collections.abc import Sequence
from itertools import islice

from recommender.errors import UserError
from recommender.prediction.means import FEWEST_LINES
from recommender.prediction.predicting import PredictionSettings
from storage.formats.words import some
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_with_id, list_cohorts, load_cohort, year_in
from workflows.core.jobs import Work
from workflows.core.workspace import Workspace
from workflows.planting.design import TrialDesign
from workflows.prediction.destinations import CohortChoice
from workflows.prediction.predicting import prediction_work
from workflows.prediction.records import plot_data
from workflows.prediction.writing import not_in_use, write_outcome
from workflows.selections import lists
from workflows.selections.state import State
from workflows.shortlist import stages


def harvested_traits(workspace: Workspace, designs: Sequence[TrialDesign]) -> list[str]:
    """Those that differ between the designs' plots, yield first."""
    held = plot_data(workspace)
    own = held.values[held.layout["env"].isin([field.env for each in designs for field in each.fields])]
    return [trait for trait in held.best_traits if own[trait].nunique() > 1]


def carried_to(workspace: Workspace, state: State) -> list[CohortInfo]:
    """The cohorts that the list has been carried into. There are none if it has changed since."""
    if stages.out_of_date(workspace, load_cohort(workspace, state.selection.cohort_id), state):
        return []
    states = lists.selections_of(workspace, state.selection.cohort_id)
    with workspace.read() as connection:
        ids = dict.fromkeys(each.cohort_id for each in stages.carried_before(connection, state, states))
    return [cohort_with_id(list_cohorts(workspace), each) for each in ids]


def next_stage(workspace: Workspace, state: State, designs: Sequence[TrialDesign]) -> stages.NextStage:
    """Where the lines go unless they have been carried: the usual cohort, in the year of the trial."""
    usual = stages.suggest(workspace, cohort_with_id(list_cohorts(workspace), state.selection.cohort_id))
    named, year = year_in(usual.cohort), max(each.year for each in designs)
    name = usual.cohort.replace(str(named), str(year)) if named and named < year else usual.cohort
    return stages.NextStage(name, usual.stage)


def filling_work(
    workspace: Workspace, state: State, designs: Sequence[TrialDesign], traits: Sequence[str] = ()
) -> tuple[str, Work[list[str]]]:
    """Carry the list on, unless that has been done. Returns what was done, and the work that follows.

    That analyses the plots, gives each cohort that the lines went to their values, and says so.
    """
    harvested = harvested_traits(workspace, designs)
    if not harvested:
        raise UserError("The design's plots have no values yet. Import the harvest file first.")
    held = plot_data(workspace)
    wanted = held.find_traits(traits) if traits else harvested
    scant = [t for t in wanted if held.layout["line_id"][held.values[t].notna()].nunique() < FEWEST_LINES]
    too_few = f"Measured on fewer than {FEWEST_LINES} lines, and so not analysed: {some(scant)}." * bool(
        scant
    )
    if not (traits := [trait for trait in wanted if trait not in scant]):
        raise UserError(too_few)
    carried = ""
    if not carried_to(workspace, state):
        done = stages.carry(workspace, state.selection, next_stage(workspace, state, designs))
        carried = done.removesuffix(stages.AWAITING_RESULTS).strip()
    year, cohorts = min(each.year for each in designs), carried_to(workspace, state)
    if early := [each.name for each in cohorts if FIRST_YEAR <= each.year < year]:
        raise UserError(f"Cohort {some(early)} learns from no trial of {year}. Change its year to that.")
    works = [
        prediction_work(workspace, traits, PredictionSettings(), into=CohortChoice(each.name))
        for each in cohorts
    ]

    def write(results: list[object]) -> list[str]:
        parts, said = iter(results), []
        for work in works:
            outcome = work.assemble(list(islice(parts, len(work.tasks))))
            if outcome.scope:
                written = write_outcome(workspace, outcome, outcome.scope, "both")
                said += [written.sentence, not_in_use(workspace, written)[1], *outcome.warnings]
        return list(filter(None, dict.fromkeys([*said, too_few])))

    return carried, Work([task for work in works for task in work.tasks], write)
