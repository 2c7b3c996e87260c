"""From a design's harvest to the next stage's cohort."""

from collections.abc import Iterable, Sequence
from itertools import islice

from recommender.errors import UserError
from recommender.prediction.means import FEWEST_LINES
from recommender.prediction.predicting import PredictionSettings
from storage.formats.words import some
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import FIRST_YEAR, cohort_with_id, list_cohorts, load_cohort, year_in
from workflows.core.jobs import Work, run_here
from workflows.core.workspace import Workspace
from workflows.importing.inventory import list_imports
from workflows.planting.design import TrialDesign
from workflows.planting.stored import designs_of, harvests_of, out_of_date
from workflows.prediction.destinations import CohortChoice
from workflows.prediction.predicting import prediction_work
from workflows.prediction.records import plot_data
from workflows.prediction.writing import not_in_use, write_outcome
from workflows.selections import lists
from workflows.selections.state import State
from workflows.shortlist import stages

_SOURCE = "Analysed from the harvest"
"""The name of a filling among the imports."""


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
    analysed, too_few = _traits_to_analyse(workspace, designs, traits)
    carried = ""
    if not carried_to(workspace, state):
        done = stages.carry(workspace, state.selection, next_stage(workspace, state, designs))
        carried = done.removesuffix(stages.AWAITING_RESULTS).strip()
    notes = [too_few, out_of_date(workspace, state, designs)]
    return carried, _analysis(workspace, designs, analysed, carried_to(workspace, state), notes)


def fill_waiting(workspace: Workspace, cohort_ids: Iterable[int]) -> list[str]:
    """Give the harvests of these cohorts' designs to the cohorts that their lines have been carried into.

    Nobody has asked for this, so it changes no values but those of an earlier filling, and none under a
    selection. Returns what was done, and what was not.
    """
    said, seen = [], set[CohortInfo]()
    for state in (state for each in set(cohort_ids) for state in lists.selections_of(workspace, each)):
        designs = [each for each in designs_of(workspace, state) if harvests_of(workspace, each)]
        if not designs:
            continue
        if changed := stages.out_of_date(workspace, load_cohort(workspace, state.selection.cohort_id), state):
            said.append(f"No cohort is filled, since the list has changed. {changed}")
        cohorts = [each for each in carried_to(workspace, state) if each not in seen]
        seen.update(cohorts)
        waiting = [each for each in cohorts if _waits(workspace, each)]
        if others := [each.name for each in cohorts if each not in waiting]:
            said.append(
                f"Cohort {some(others)} has a selection or other values, so it stays as it is until you fill "
                "it (the page Next trial, or the command harvest)."
            )
        if waiting:
            try:
                traits, too_few = _traits_to_analyse(workspace, designs, ())
                said += run_here(_analysis(workspace, designs, traits, waiting, [too_few]))
            except UserError as error:
                said.append(f"Cohort {some(each.name for each in waiting)} is not filled yet. {error}")
    return said


def _waits(workspace: Workspace, cohort: CohortInfo) -> bool:
    fillings = {each.id for each in list_imports(workspace) if each.file_name == _SOURCE}
    sources = {each.import_id for each in load_cohort(workspace, cohort.id).value_versions}
    return sources <= fillings and not lists.selections_of(workspace, cohort.id)


def _traits_to_analyse(
    workspace: Workspace, designs: Sequence[TrialDesign], named: Sequence[str]
) -> tuple[list[str], str]:
    """And a sentence on those that too few lines have."""
    harvested = harvested_traits(workspace, designs)
    if not harvested:
        raise UserError("The design's plots have no values yet. Import the harvest file first.")
    held = plot_data(workspace)
    wanted = held.find_traits(named) if named else harvested
    scant = [t for t in wanted if held.layout["line_id"][held.values[t].notna()].nunique() < FEWEST_LINES]
    too_few = f"Measured on fewer than {FEWEST_LINES} lines, and so not analysed: {some(scant)}."
    if len(scant) == len(wanted):
        raise UserError(too_few)
    return [trait for trait in wanted if trait not in scant], too_few if scant else ""


def _analysis(
    workspace: Workspace,
    designs: Sequence[TrialDesign],
    traits: Sequence[str],
    cohorts: Sequence[CohortInfo],
    notes: Sequence[str],
) -> Work[list[str]]:
    year = min(each.year for each in designs)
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
                written = write_outcome(workspace, outcome, outcome.scope, "both", source=_SOURCE)
                said += [written.sentence, not_in_use(workspace, written)[1], *outcome.warnings]
        return list(filter(None, dict.fromkeys([*said, *notes])))

    return Work([task for work in works for task in work.tasks], write)
